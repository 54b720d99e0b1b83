#pragma once

#include <cstdint>

#include "model/workload.h"

namespace yardage::bench {

struct LoopResult {
  std::int64_t containers = 0;
  TimeMs makespan_ms = 0;
};

// The least that any simulator must do, as a yardstick: one FIFO queue, no policy, no masters' logic and no output.
// Containers start and end at node heartbeats, and idle heartbeats are skipped. Jobs are in order of submission.
LoopResult run_plain_loop(const Workload& workload);

}  // namespace yardage::bench
