#pragma once

#include "sched/scheduler.h"

namespace yardage {

// Models opportunistic containers, which pass by the queues. One starts as soon as some node has room that nothing is
// running in, and is killed, newest first, when a guaranteed container needs that room.
std::unique_ptr<Scheduler> add_opportunistic(std::unique_ptr<Scheduler> inner, const Topology& topology);

}  // namespace yardage
