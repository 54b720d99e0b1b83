#pragma once

#include <vector>

#include "conf/fleet_settings.h"

// The grammar of yardage.events, which docs/faults.md gives.
namespace yardage {

// A scenario does not know its workload's dates. So this rewrites each event that begins with a date to begin with its
// time after `origin_ms`.
void count_events_from(TimeMs origin_ms, Properties& properties);

// The earliest first. Throws InputError for one that cannot be read, or that names a node or rack which the cluster
// lacks.
std::vector<ClusterEvent> read_events(const Properties& properties, const Cluster& cluster);

}  // namespace yardage
