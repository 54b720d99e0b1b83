#pragma once

#include <filesystem>

#include "base/progress.h"
#include "model/workload.h"

namespace yardage {

class Reading;

// The JSON traces of Hadoop's Scheduler Load Simulator.
void read_sls(Reading& reading);
Notes write_sls(const Workload& workload, const std::filesystem::path& path, const Progress& progress);

}  // namespace yardage
