#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/progress.h"
#include "model/workload.h"

namespace yardage {

enum class TimeUnit : std::uint8_t { kAuto, kSeconds, kMilliseconds };

struct ReadOptions {
  bool skip_invalid = false;
  TimeUnit wtf_submit_unit = TimeUnit::kAuto;
  double wtf_memory_unit_mb = 1;
  TimeUnit synth_task_time_unit = TimeUnit::kAuto;
  std::map<std::string, MasterKind, std::less<>> master_names;  // A site's own, from yarn.sls.am.type.*.
  TimeMs estimator_interval_ms = 5 * kSecondMs;                 // How long a sample of the estimator's own log lasts.
  Progress progress;
};

}  // namespace yardage
