#pragma once

#include <memory>

#include "sched/scheduler.h"

namespace yardage {

// Hadoop 3.5's FairScheduler, with continuous scheduling off.
std::unique_ptr<Scheduler> make_fair_scheduler(const Scenario& scenario, const Topology& topology);

}  // namespace yardage
