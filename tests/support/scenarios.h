#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "conf/assemble.h"
#include "conf/assumed_queues.h"

namespace yardage::test {

// Assembles a scenario, and gives the workload's queues the names that they have in it.
inline Scenario scenario_for(Workload& workload, GivenSettings given, std::optional<NodeList> nodes,
                             std::uint64_t seed = 1) {
  QueueRenames renames;
  Scenario scenario = assemble_scenario(std::move(given), std::move(nodes), workload, seed, renames);
  rename_queues(renames, workload);
  return scenario;
}

}  // namespace yardage::test
