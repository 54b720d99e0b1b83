#pragma once

#include <optional>

#include "estimate/program.h"
#include "model/history.h"

namespace yardage {

struct EstimatorSettings {
  std::optional<TimeMs> step_ms;  // By default 5 s, or more for a pipeline that would then have too many steps.
  ProgramWeights weights;
  std::int64_t least_runs = 2;
};

struct EstimateOptions {
  EstimateMethod method = EstimateMethod::kProgram;
  double cover = 1;  // The share of runs that kCover must fit.
  bool back_test = true;
};

// What the pipeline's next run needs. Throws InputError if there are too few runs, or too many steps.
Estimate estimate_needs(const History& history, const EstimatorSettings& settings, const EstimateOptions& options = {},
                        const Progress& progress = {});

}  // namespace yardage
