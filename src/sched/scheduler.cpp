#include "sched/scheduler.h"

#include <utility>

#include "sched/capacity/capacity_scheduler.h"
#include "sched/fair/fair_scheduler.h"
#include "sched/fifo/fifo_scheduler.h"

namespace yardage {

std::unique_ptr<Scheduler> make_scheduler(const Scenario& scenario, const Topology& topology) {
  switch (scenario.scheduler) {
    case SchedulerKind::kCapacity:
      return make_capacity_scheduler(scenario, topology);
    case SchedulerKind::kFair:
      return make_fair_scheduler(scenario, topology);
    case SchedulerKind::kFifo:
      return make_fifo_scheduler(scenario, topology);
  }
  std::unreachable();
}

}  // namespace yardage
