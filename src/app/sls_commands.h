#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "app/convert.h"
#include "app/simulate.h"

// What Hadoop's slsrun.sh and rumen2sls.sh do.
namespace yardage {

struct SlsOptions {
  std::filesystem::path output_dir;
  std::vector<std::string> tracked_jobs;
  bool print_simulation = false;
  std::string output_prefix = "sls";
};

struct SlsRun {
  Summary summary;
  std::string listing;  // Of the nodes and jobs, if it was asked for.
};

// Simulates with SLS's habits: its masters, its preemption monitor, and skipping a job that cannot be read.
SlsRun run_as_sls(SimulateOptions options, const SlsOptions& sls, const Progress& reading, const Progress& running);

// Writes PREFIX-jobs.json and PREFIX-nodes.json, and replaces neither.
Conversion convert_rumen(const std::filesystem::path& trace, const SlsOptions& sls, const Progress& progress);

}  // namespace yardage
