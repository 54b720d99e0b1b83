#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/progress.h"
#include "conf/properties.h"
#include "model/workload.h"

namespace yardage {

struct WorkloadOptions {
  std::vector<std::filesystem::path> traces;
  std::string format;          // One of trace_format_names(); empty to recognise each trace by its content.
  bool skip_invalid = false;   // Leave out and count invalid jobs instead of stopping at the first.
  bool allow_no_jobs = false;  // For inspect, which also describes a topology file on its own.
};

std::vector<std::string> trace_format_names();

// The `yardage.*` keys that load_workload reads.
std::vector<std::string> workload_setting_keys();

// Reads the traces and merges them into one workload.
Workload load_workload(const WorkloadOptions& options, const Properties& properties, const Progress& progress);

}  // namespace yardage
