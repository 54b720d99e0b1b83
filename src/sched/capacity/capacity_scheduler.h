#pragma once

#include <memory>

#include "sched/scheduler.h"

namespace yardage {

// Hadoop 3.5's CapacityScheduler, with asynchronous scheduling off.
std::unique_ptr<Scheduler> make_capacity_scheduler(const Scenario& scenario, const Topology& topology);

}  // namespace yardage
