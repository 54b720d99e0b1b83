#pragma once

#include <memory>

#include "sched/scheduler.h"

namespace yardage {

// Hadoop's FifoScheduler: one queue with no limits, in which memory alone decides what fits.
std::unique_ptr<Scheduler> make_fifo_scheduler(const Scenario& scenario, const Topology& topology);

}  // namespace yardage
