#pragma once

#include <vector>

#include "base/progress.h"

namespace yardage {

// The containers that each run holds in each step. All runs have the same number of steps.
using RunTable = std::vector<std::vector<double>>;

// alpha weighs capacity that is reserved but unused against work that is left undone. beta keeps the shape of history.
struct ProgramWeights {
  double alpha = 0.1;
  double beta = 0.1;
};

// The linear program of Hadoop's Resource Estimator, solved exactly in the small form of docs/estimates.md.
std::vector<double> solve_program(const RunTable& runs, const ProgramWeights& weights, const Progress& progress = {});
double program_objective(const RunTable& runs, const ProgramWeights& weights, const std::vector<double>& reserved);

}  // namespace yardage
