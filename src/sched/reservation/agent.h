#pragma once

#include "sched/reservation/plan.h"

namespace yardage {

// Checks a request, finds times for its stages as Hadoop's planning agents do, and commits them to the plan.
OrRefusal<Skyline> plan_reservation(Plan& plan, const Reservation& request, const Load& largest_container,
                                    TimeMs now_ms);

}  // namespace yardage
