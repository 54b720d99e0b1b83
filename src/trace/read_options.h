#pragma once

#include <cstdint>

#include "base/progress.h"

namespace yardage {

enum class TimeUnit : std::uint8_t { kAuto, kSeconds, kMilliseconds };

struct ReadOptions {
  bool skip_invalid = false;
  TimeUnit wtf_submit_unit = TimeUnit::kAuto;
  double wtf_memory_unit_mb = 1;
  TimeUnit synth_task_time_unit = TimeUnit::kAuto;
  Progress progress;
};

}  // namespace yardage
