#pragma once

#include "model/job_record.h"
#include "model/workload.h"

namespace yardage {

// How a site turns requests into containers.
struct ContainerSizes {
  Load usual_task = Load::of(1024, 1);  // These two stand in for what a trace does not state.
  Load usual_master = Load::of(1024, 1);
  Load minimum = Load::of(1024, 1);  // Sizes are rounded up to its multiples.
};

// What a job would hold if every container were granted at once, with reduces after all of its maps.
JobRecord unhindered_record(const Workload& workload, JobId id, const ContainerSizes& sizes);

}  // namespace yardage
