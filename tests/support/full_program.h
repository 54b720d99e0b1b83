#pragma once

#include <interfaces/highs_c_api.h>

#include <cmath>
#include <memory>
#include <numeric>

#include "base/random.h"
#include "estimate/program.h"

namespace yardage::test {

// Runs of one shape in a few phases, each stretched, scaled and roughened in its own way.
inline RunTable seeded_runs(std::uint64_t seed, std::size_t runs, std::size_t steps) {
  Random random(seed, "runs");
  std::vector<double> phases(random.between(2, 8));
  for (double& level : phases) level = static_cast<double>(random.between(5, 300));
  RunTable table(runs, std::vector<double>(steps));
  for (std::vector<double>& run : table) {
    const double length = static_cast<double>(steps) * (&run == &table.front() ? 1 : 1 - 0.25 * random.uniform());
    const double scale = random.log_normal(0, 0.15);
    for (std::size_t step = 0; static_cast<double>(step) < length; ++step) {
      const auto phase = static_cast<std::size_t>(static_cast<double>(step * phases.size()) / length);
      run[step] = std::max(std::round(phases[phase] * scale * random.normal(1, 0.1)), 1.0);
    }
  }
  return table;
}

// The optimum of the estimator's program as Hadoop writes it, with three variables and rows for every run and step.
inline double full_program_optimum(const RunTable& runs, const ProgramWeights& weights) {
  constexpr double kInfinity = 1e30;
  const auto count = static_cast<double>(runs.size());
  std::vector<double> costs(runs.front().size());
  std::vector<double> lowers;
  std::vector<HighsInt> starts;
  std::vector<HighsInt> columns;
  std::vector<double> entries;
  // A new variable that is at least `lower` less `sign` times the step's reservation, plus any `carried`.
  const auto add = [&](double cost, double lower, HighsInt step, double sign, HighsInt carried = -1) {
    const auto variable = static_cast<HighsInt>(costs.size());
    costs.push_back(cost);
    lowers.push_back(lower);
    starts.push_back(static_cast<HighsInt>(columns.size()));
    for (const auto& [column, entry] : {std::pair(variable, 1.0), {step, sign}, {carried, -1.0}}) {
      if (column < 0) continue;
      columns.push_back(column);
      entries.push_back(entry);
    }
    return variable;
  };
  for (const std::vector<double>& run : runs) {
    const double work = std::reduce(run.begin(), run.end());
    for (HighsInt step = 0, debt = -1; step < std::ssize(run); ++step) {
      add(weights.alpha / count, -run[step], step, -1);
      add(work > 0 ? weights.beta / count / work : 0, run[step], step, 1);
      debt = add(step + 1 == std::ssize(run) ? (1 - weights.alpha) / count : 0, run[step], step, 1, debt);
    }
  }
  const std::unique_ptr<void, decltype(&Highs_destroy)> highs(Highs_create(), Highs_destroy);
  Highs_setBoolOptionValue(highs.get(), "output_flag", 0);
  Highs_setIntOptionValue(highs.get(), "threads", 1);
  Highs_setDoubleOptionValue(highs.get(), "dual_feasibility_tolerance", 1e-10);
  const std::vector<double> zeros(costs.size());
  const std::vector<double> unbounded(costs.size(), kInfinity);
  Highs_passLp(highs.get(), static_cast<HighsInt>(costs.size()), static_cast<HighsInt>(lowers.size()),
               static_cast<HighsInt>(columns.size()), kHighsMatrixFormatRowwise, kHighsObjSenseMinimize, 0,
               costs.data(), zeros.data(), unbounded.data(), lowers.data(), unbounded.data(), starts.data(),
               columns.data(), entries.data());
  Highs_run(highs.get());
  check(Highs_getModelStatus(highs.get()) == kHighsModelStatusOptimal, "the full program has an optimum");
  return Highs_getObjectiveValue(highs.get());
}

}  // namespace yardage::test
