#include "estimate/program.h"

#include <interfaces/highs_c_api.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <ranges>
#include <set>

namespace yardage {
namespace {

constexpr double kInfinity = 1e30;
constexpr double kNegligible = 1e-7;  // Of a container for a step.

std::vector<double> shape_weights(const RunTable& runs, double beta) {
  std::vector<double> weights;
  for (const std::vector<double>& run : runs) {
    const double work = std::reduce(run.begin(), run.end());
    weights.push_back(work > 0 ? beta / (static_cast<double>(runs.size()) * work) : 0);
  }
  return weights;
}

// Its columns are, in order: each step's sum of what is reserved above the floor from there on; each run's final debt;
// and the pieces of each step's cost, between the values that runs have there.
class Program {
 public:
  Program(const RunTable& runs, const ProgramWeights& weights, const Progress& progress)
      : runs_(runs), steps_(static_cast<HighsInt>(runs.front().size())), progress_(progress), floor_(steps_) {
    Highs_setBoolOptionValue(highs_.get(), "output_flag", 0);
    Highs_setStringOptionValue(highs_.get(), "presolve", "off");
    Highs_setIntOptionValue(highs_.get(), "threads", 1);
    Highs_setDoubleOptionValue(highs_.get(), "dual_feasibility_tolerance", 1e-10);
    const auto interrupt = [](int /*kind*/, const char* /*message*/, const HighsCallbackDataOut* /*state*/,
                              HighsCallbackDataIn* answer, void* program) {
      answer->user_interrupt = static_cast<Program*>(program)->progress_.stop.stop_requested() ? 1 : 0;
    };
    Highs_setCallback(highs_.get(), interrupt, this);
    Highs_startCallback(highs_.get(), kHighsCallbackSimplexInterrupt);
    build(weights);
  }

  std::vector<double> solve() {
    std::vector<double> values(costs_.size());
    while (add_violated_rows(values)) {
      Highs_run(highs_.get());
      progress_.update(0);
      check(Highs_getModelStatus(highs_.get()) == kHighsModelStatusOptimal, "the estimator's program has an optimum");
      Highs_getSolution(highs_.get(), values.data(), nullptr, nullptr, nullptr);
    }
    std::vector<double> reserved = floor_;
    for (HighsInt step = 0; step < steps_; ++step) {
      reserved[step] += std::max(values[step] - (step + 1 < steps_ ? values[step + 1] : 0), 0.0);
    }
    return reserved;
  }

 private:
  void add_column(double cost, double most, std::initializer_list<std::pair<HighsInt, double>> entries) {
    costs_.push_back(cost);
    uppers_.push_back(most);
    starts_.push_back(static_cast<HighsInt>(rows_.size()));
    for (const auto& [row, value] : entries) {
      if (row < 0) continue;
      rows_.push_back(row);
      entries_.push_back(value);
    }
  }

  // More is never worse for a debt, so a piece that lowers the cost is always taken, and becomes part of the floor.
  void add_pieces(HighsInt step, const std::vector<double>& shape, double waste) {
    std::vector<std::pair<double, double>> levels;
    for (const auto [run, weight] : std::views::zip(runs_, shape)) levels.emplace_back(run[step], weight);
    std::ranges::sort(levels);
    double slope = -std::reduce(shape.begin(), shape.end());
    for (double below = 0; const auto& [level, weight] : levels) {
      if (slope <= 0) {
        floor_[step] = level;
      } else if (level > below) {
        add_column(slope, level - below, {{step, -1}});
      }
      slope += waste + weight;
      below = level;
    }
  }

  void build(const ProgramWeights& weights) {
    const auto count = static_cast<double>(runs_.size());
    for (HighsInt step = 0; step < steps_; ++step) add_column(0, kInfinity, {{step - 1, -1}, {step, 1}});
    for (std::size_t run = 0; run < runs_.size(); ++run) add_column((1 - weights.alpha) / count, kInfinity, {});
    const std::vector<double> shape = shape_weights(runs_, weights.beta);
    for (HighsInt step = 0; step < steps_; ++step) add_pieces(step, shape, weights.alpha / count);

    const auto columns = static_cast<HighsInt>(costs_.size());
    const std::vector<double> zeros(columns);
    check(Highs_passLp(highs_.get(), columns, steps_, static_cast<HighsInt>(rows_.size()), kHighsMatrixFormatColwise,
                       kHighsObjSenseMinimize, 0, costs_.data(), zeros.data(), uppers_.data(), zeros.data(),
                       zeros.data(), starts_.data(), rows_.data(), entries_.data()) != kHighsStatusError,
          "HiGHS takes the estimator's program");
    // Reserving only the floor is optimal until a debt counts.
    std::vector<HighsInt> statuses(columns, kHighsBasisStatusLower);
    const std::vector<HighsInt> row_statuses(steps_, kHighsBasisStatusLower);
    std::fill_n(statuses.begin(), steps_, kHighsBasisStatusBasic);
    Highs_setBasis(highs_.get(), statuses.data(), row_statuses.data());
  }

  // A debt is at least the work from any step on, less what is reserved from there on. Adds the worst breach of that
  // for each run and for each step, and returns whether there was any.
  bool add_violated_rows(const std::vector<double>& values) {
    struct Breach {
      double amount = kNegligible;
      HighsInt run = -1;
      HighsInt step = 0;
      double work = 0;
    };
    std::vector<Breach> worst(steps_ + runs_.size());
    for (HighsInt run = 0; run < std::ssize(runs_); ++run) {
      double work = 0;
      for (HighsInt step = steps_; step-- > 0;) {
        work += runs_[run][step] - floor_[step];
        const double amount = work - values[step] - values[steps_ + run];
        for (const HighsInt place : {step, steps_ + run}) {
          if (amount > worst[place].amount) worst[place] = {amount, run, step, work};
        }
      }
    }
    std::vector<double> lowers;
    std::vector<HighsInt> starts;
    std::vector<HighsInt> columns;
    for (const Breach& breach : worst) {
      if (breach.run < 0 || !added_.emplace(breach.run, breach.step).second) continue;
      lowers.push_back(breach.work);
      starts.push_back(static_cast<HighsInt>(columns.size()));
      columns.insert(columns.end(), {breach.step, steps_ + breach.run});
    }
    if (lowers.empty()) return false;
    const std::vector<double> uppers(lowers.size(), kInfinity);
    const std::vector<double> ones(columns.size(), 1);
    Highs_addRows(highs_.get(), static_cast<HighsInt>(lowers.size()), lowers.data(), uppers.data(),
                  static_cast<HighsInt>(columns.size()), starts.data(), columns.data(), ones.data());
    return true;
  }

  const RunTable& runs_;
  HighsInt steps_;
  const Progress& progress_;
  std::unique_ptr<void, decltype(&Highs_destroy)> highs_{Highs_create(), Highs_destroy};
  std::vector<double> floor_;
  std::vector<double> costs_;
  std::vector<double> uppers_;
  std::vector<HighsInt> starts_;
  std::vector<HighsInt> rows_;
  std::vector<double> entries_;
  std::set<std::pair<HighsInt, HighsInt>> added_;
};

}  // namespace

std::vector<double> solve_program(const RunTable& runs, const ProgramWeights& weights, const Progress& progress) {
  if (runs.empty() || runs.front().empty()) return {};
  return Program(runs, weights, progress).solve();
}

double program_objective(const RunTable& runs, const ProgramWeights& weights, const std::vector<double>& reserved) {
  const auto count = static_cast<double>(runs.size());
  double sum = 0;
  for (const auto [run, shape] : std::views::zip(runs, shape_weights(runs, weights.beta))) {
    double debt = 0;
    for (const auto [held, given] : std::views::zip(run, reserved)) {
      sum += held < given ? weights.alpha / count * (given - held) : shape * (held - given);
      debt = std::max(debt + held - given, 0.0);
    }
    sum += (1 - weights.alpha) / count * debt;
  }
  return sum;
}

}  // namespace yardage
