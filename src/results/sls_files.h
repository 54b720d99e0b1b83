#pragma once

#include <filesystem>

#include "base/progress.h"
#include "results/sls_series.h"

namespace yardage {

// Throws InputError if writing to `folder` would replace anything but what SLS writes there.
void check_sls_folder(const std::filesystem::path& folder);

// Writes jobruntime.csv and, given `series`, realtimetrack.json and metrics/. Other files in the folder stay. None of
// the three is put in place until all are whole.
void write_sls_files(const std::filesystem::path& folder, const Workload& workload, const RunResult& run,
                     const SlsSeries* series, const Progress& progress);

}  // namespace yardage
