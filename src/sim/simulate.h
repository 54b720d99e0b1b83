#pragma once

#include <functional>
#include <iosfwd>
#include <memory>

#include "base/progress.h"
#include "conf/scenario.h"
#include "model/run.h"
#include "model/workload.h"
#include "sched/scheduler.h"

namespace yardage {

struct SimulationOptions {
  RowSink* rows = nullptr;         // Takes container and timeline rows, if set.
  std::ostream* record = nullptr;  // Takes the scheduler's calls and answers, if set. See docs/call-log.md.
  Progress progress;
  std::function<std::unique_ptr<Scheduler>(const Scenario&, const Topology&)> scheduler = make_scheduler;
};

// Replays a workload in virtual time, on the calling thread. The same arguments always give the same result.
RunResult simulate(const Workload& workload, const Scenario& scenario, const SimulationOptions& options = {});

}  // namespace yardage
