#pragma once

#include "sim/engine.h"

namespace yardage {

// Each runs the engine until every job has ended or nothing can move.

// Nodes are offered at their heartbeats, and masters act at theirs.
void run_with_heartbeats(Engine& engine, Scheduler& scheduler, const Layout& layout,
                         const SimulationSettings& settings);
// After each change, nodes are offered until none is wanted, and no time passes meanwhile.
void run_without_overheads(Engine& engine, Scheduler& scheduler, const Layout& layout,
                           const SimulationSettings& settings);

}  // namespace yardage
