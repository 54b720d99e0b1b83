#include "estimate/estimator.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <numeric>
#include <ranges>
#include <span>

#include "base/words.h"
#include "estimate/cover.h"
#include "estimate/period.h"

namespace yardage {
namespace {

constexpr TimeMs kUsualStepMs = 5 * kSecondMs;
constexpr std::int64_t kMostUsualSteps = 2880;
constexpr std::int64_t kMaxSteps = 100'000;
constexpr std::int64_t kMaxCells = 20'000'000;
constexpr std::int64_t kMostRuns = 1000;
constexpr double kTestedShare = 0.3;

using Steps = std::vector<Load>;  // The most that is held in each.

std::int64_t steps_in(const Skyline& skyline, TimeMs step_ms) { return (skyline.end_ms() + step_ms - 1) / step_ms; }

Steps in_steps(const Skyline& skyline, TimeMs step_ms) {
  Steps steps(steps_in(skyline, step_ms));
  for (const Skyline::Block& block : skyline.blocks()) {
    for (TimeMs step = block.start_ms / step_ms; step * step_ms < block.end_ms; ++step) {
      steps[step] = max_each(steps[step], block.load);
    }
  }
  return steps;
}

// Works out a reservation from some runs, by any method.
class Planner {
 public:
  Planner(std::span<const Steps> runs, const Load& container, const ProgramWeights& weights, const Progress& progress)
      : runs_(runs),
        container_(max_each(container, Load::filled(1))),
        grain_(container_),
        weights_(weights),
        progress_(progress) {
    for (const Steps& run : runs) {
      length_ = std::max(length_, run.size());
      for (const Load& load : run) {
        for (const std::size_t type : {kMemory, kVcores}) grain_[type] = std::gcd(grain_[type], load[type]);
      }
    }
  }

  Steps plan(const EstimateOptions& options, Estimate& facts) const {
    if (options.method == EstimateMethod::kProgram) return by_program(facts);
    if (options.method == EstimateMethod::kCover) return by_cover(options.cover, facts);
    return options.method == EstimateMethod::kPeak ? peak() : mean();
  }

  Steps peak() const {
    Load most;
    for (const Load& load : std::views::join(runs_)) most = max_each(most, load);
    return {length_, most, std::allocator<Load>()};
  }

  Steps mean() const {
    Load level;
    for (const std::size_t type : {kMemory, kVcores}) {
      double sum = 0;
      double steps = 0;
      for (const Load& load : std::views::join(runs_)) {
        sum += static_cast<double>(load[type]);
        ++steps;
      }
      level[type] = round_up(sum / std::max(steps, 1.0), type);
    }
    return {length_, level, std::allocator<Load>()};
  }

 private:
  // To what whole containers can add up to, forgiving the solver's last digits.
  std::int64_t round_up(double amount, std::size_t type) const {
    return static_cast<std::int64_t>(std::ceil(amount / static_cast<double>(grain_[type]) - 1e-6)) * grain_[type];
  }

  RunTable in_containers(std::size_t type) const {
    RunTable table(runs_.size(), std::vector<double>(length_));
    for (const auto [row, run] : std::views::zip(table, runs_)) {
      for (const auto [cell, load] : std::views::zip(row, run)) {
        cell = static_cast<double>(load[type]) / static_cast<double>(container_[type]);
      }
    }
    return table;
  }

  // Vcores get a program of their own where they do not follow memory.
  Steps by_program(Estimate& facts) const {
    const RunTable memory = in_containers(kMemory);
    const RunTable vcores = in_containers(kVcores);
    const std::vector<double> for_memory = solve_program(memory, weights_, progress_);
    const std::vector<double> for_vcores = vcores == memory ? for_memory : solve_program(vcores, weights_, progress_);
    facts.objective = program_objective(memory, weights_, for_memory);
    Steps steps;
    for (const auto [by_memory, by_vcores] : std::views::zip(for_memory, for_vcores)) {
      steps.push_back(Load::of(round_up(by_memory * static_cast<double>(container_.memory_mb()), kMemory),
                               round_up(by_vcores * static_cast<double>(container_.vcores()), kVcores)));
    }
    return steps;
  }

  Steps by_cover(double share, Estimate& facts) const {
    const auto count = static_cast<std::size_t>(std::ceil(share * static_cast<double>(runs_.size()) - 1e-9));
    const Cover cover = smallest_cover(in_containers(kMemory), std::max<std::size_t>(count, 1), progress_);
    if (!cover.proven) {
      facts.notes.assumptions.emplace_back(
          "There are too many choices of runs to try them all. No exchange of one run for another gives a smaller "
          "cover.");
    }
    Steps steps;
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      if (!cover.kept[run]) continue;
      steps.resize(std::max(steps.size(), runs_[run].size()));
      for (const auto [most, load] : std::views::zip(steps, runs_[run])) most = max_each(most, load);
    }
    return steps;
  }

  std::span<const Steps> runs_;
  Load container_;
  Load grain_;
  std::size_t length_ = 0;
  const ProgramWeights& weights_;
  const Progress& progress_;
};

Score score(const Steps& reserved, std::span<const Steps> runs, TimeMs step_ms) {
  const auto memory_at = [](const Steps& steps, std::size_t step) {
    return step < steps.size() ? static_cast<double>(steps[step].memory_mb()) : 0;
  };
  Score result;
  double given = 0;
  double work = 0;
  double undone = 0;
  for (const Steps& run : runs) {
    double debt = 0;
    for (std::size_t step = 0; step < std::max(run.size(), reserved.size()); ++step) {
      given += memory_at(reserved, step);
      work += memory_at(run, step);
      debt = std::max(debt + memory_at(run, step) - memory_at(reserved, step), 0.0);
    }
    undone += debt;
    result.runs_in_time += debt == 0 ? 1 : 0;
  }
  result.reserved_mb_seconds = given / static_cast<double>(runs.size()) * static_cast<double>(step_ms) / kSecondMs;
  result.wasted = given > 0 ? 1 - (work - undone) / given : 0;
  result.undone = work > 0 ? undone / work : 0;
  return result;
}

// A run that failed says little of what a whole one needs, so it counts only if there are too few others.
std::vector<const PastRun*> usable_runs(const History& history, std::int64_t least, Notes& notes) {
  std::vector<const PastRun*> runs;
  runs.reserve(history.runs.size());
  for (const PastRun& run : history.runs) runs.push_back(&run);
  const std::string place = std::format("pipeline {}", history.pipeline);
  if (std::ssize(runs) < least) {
    throw InputError(place,
                     std::format("it has {}, and an estimate needs {}", count_of(std::ssize(runs), "run"), least),
                     "Add more history, or lower resourceestimator.solver.lp.minJobRuns");
  }
  const std::int64_t failed = std::ssize(runs) - std::ranges::count_if(runs, &PastRun::succeeded);
  if (failed > 0 && std::ssize(runs) - failed >= least) {
    std::erase_if(runs, [](const PastRun* run) { return !run->succeeded(); });
    notes.warnings.push_back(std::format("Left out {} in which a job failed or was killed.", count_of(failed, "run")));
  } else if (failed > 0) {
    notes.warnings.push_back(
        std::format("Too few runs succeeded, so the estimate includes {} in which a job failed or was killed. A whole "
                    "run may need more.",
                    count_of(failed, "run")));
  }
  if (std::ssize(runs) > std::max(kMostRuns, least)) {
    runs.erase(runs.begin(), runs.end() - std::max(kMostRuns, least));
    notes.assumptions.push_back(std::format("Only the latest {} are used.", count_of(std::ssize(runs), "run")));
  }
  return runs;
}

TimeMs choose_step_ms(const EstimatorSettings& settings, std::span<const Skyline> skylines, Estimate& estimate) {
  const Skyline& longest = *std::ranges::max_element(skylines, {}, &Skyline::end_ms);
  const std::string place = std::format("pipeline {}", estimate.pipeline);
  if (longest.empty()) throw InputError(place, "none of its runs held a container", "Add runs that did");
  const TimeMs step_ms = settings.step_ms.value_or(steps_in(longest, kUsualStepMs * kMostUsualSteps) * kUsualStepMs);
  if (!settings.step_ms && step_ms != kUsualStepMs) {
    estimate.notes.assumptions.push_back(std::format(
        "Its runs are long, so a step is {} s. resourceestimator.timeInterval changes that.", step_ms / kSecondMs));
  }
  if (const std::int64_t steps = steps_in(longest, step_ms);
      steps > std::min(kMaxSteps, kMaxCells / std::ssize(skylines))) {
    throw InputError(place,
                     std::format("{} of {} pass the limit of {} steps, or {} for all runs together",
                                 count_of(std::ssize(skylines), "run"), count_of(steps, "step"), with_commas(kMaxSteps),
                                 with_commas(kMaxCells)),
                     "Raise resourceestimator.timeInterval");
  }
  return step_ms;
}

Load main_container(const std::vector<const PastRun*>& runs) {
  std::map<Load, double> mb_seconds;
  for (const PastRun* run : runs) {
    for (const PastJob& job : run->jobs) mb_seconds[job.container] += job.skyline.resource_seconds(kMemory);
  }
  return std::ranges::max_element(mb_seconds, {}, [](const auto& entry) { return entry.second; })->first;
}

}  // namespace

Estimate estimate_needs(const History& history, const EstimatorSettings& settings, const EstimateOptions& options,
                        const Progress& progress) {
  Estimate estimate{.pipeline = history.pipeline, .method = options.method};
  const std::vector<const PastRun*> past = usable_runs(history, settings.least_runs, estimate.notes);
  const auto skylines = past | std::views::transform(&PastRun::skyline) | std::ranges::to<std::vector>();
  estimate.runs = std::ssize(past);
  estimate.step_ms = choose_step_ms(settings, skylines, estimate);
  estimate.container = main_container(past);
  estimate.period =
      detect_period(history.runs | std::views::transform(&PastRun::submit_ms) | std::ranges::to<std::vector>());
  std::vector<Steps> runs;
  runs.reserve(skylines.size());
  for (const Skyline& skyline : skylines) runs.push_back(in_steps(skyline, estimate.step_ms));

  Steps reserved = Planner(runs, estimate.container, settings.weights, progress).plan(options, estimate);
  for (TimeMs time_ms = 0; const Load& load : reserved) {
    estimate.skyline.add({time_ms, time_ms + estimate.step_ms, load});
    time_ms += estimate.step_ms;
  }
  estimate.runs_covered = std::ranges::count_if(runs, [&](const Steps& run) {
    return run.size() <= reserved.size() &&
           std::equal(run.begin(), run.end(), reserved.begin(), std::mem_fn(&Load::fits_in));
  });
  if (!options.back_test || runs.size() < 2) return estimate;

  const auto tested =
      std::span(runs).last(std::max<std::size_t>(std::llround(kTestedShare * static_cast<double>(runs.size())), 1));
  const auto seen = std::span(runs).first(runs.size() - tested.size());
  const Planner earlier(seen, estimate.container, settings.weights, progress);
  Estimate unheard;
  estimate.back_test = {estimate.runs - std::ssize(tested), std::ssize(tested),
                        score(earlier.plan(options, unheard), tested, estimate.step_ms),
                        score(earlier.peak(), tested, estimate.step_ms),
                        score(earlier.mean(), tested, estimate.step_ms)};
  return estimate;
}

}  // namespace yardage
