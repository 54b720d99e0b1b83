#pragma once

#include <iosfwd>
#include <memory>

#include "sched/scheduler.h"
#include "sim/layout.h"

namespace yardage {

// A scheduler that passes every call on and writes it to `log` with its answer, as docs/call-log.md describes.
// The last line is written when it is destroyed. Throws InputError for a scenario that Hadoop could not replay.
std::unique_ptr<Scheduler> record_calls(std::unique_ptr<Scheduler> scheduler, const Scenario& scenario,
                                        const Layout& layout, TimeMs begin_ms, std::ostream& log);

}  // namespace yardage
