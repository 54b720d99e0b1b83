#pragma once

#include <filesystem>

#include "base/progress.h"
#include "model/job_record.h"

namespace yardage {

// What each job that ended held in a simulation, from its run folder. Throws InputError if that is damaged.
Notes scan_run_folder(const std::filesystem::path& folder, const Progress& progress, const JobSink& sink);

}  // namespace yardage
