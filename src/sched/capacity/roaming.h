#pragma once

#include "sched/scheduler.h"

namespace yardage::capacity {

// Models asynchronous scheduling and multi-node placement, under which a grant is not tied to its node's heartbeat.
// Hadoop's choices then hang on threads, so this gives their effect and not each decision.
std::unique_ptr<Scheduler> make_roaming(std::unique_ptr<Scheduler> inner, const Scenario& scenario,
                                        const Topology& topology);

}  // namespace yardage::capacity
