#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/time.h"
#include "conf/properties.h"
#include "model/cluster.h"
#include "model/costs.h"

namespace yardage {

inline constexpr std::string_view kEventsKey = "yardage.events";
inline constexpr std::string_view kNodePriceKey = "yardage.cost.node-hour";
inline constexpr std::string_view kRateKey = "yardage.scheduler.allocations-per-second";

// Something that happens to the cluster during a run. docs/faults.md has the grammar.
struct ClusterEvent {
  std::string text;
  TimeMs time_ms = 0;
  bool repeats = false;  // At every multiple of its time.

  // Either nodes leave: those named, or some that the seed picks.
  std::vector<NodeId> nodes;
  std::int64_t count = 0;
  double share = 0;
  TimeMs notice_ms = 0;        // They take no new container, and go once they are empty or this has passed.
  TimeMs absence_ms = kNever;  // From when they have gone until they are back.

  // Or settings change.
  std::vector<std::pair<std::string, std::string>> settings;
};

// After Dataproc's policy.
struct Autoscaling {
  std::int64_t least_nodes = 0;
  std::int64_t most_nodes = 0;
  TimeMs cool_down_ms = 2 * kMinuteMs;
  TimeMs boot_ms = 2 * kMinuteMs;
  TimeMs drain_ms = kHourMs;
  double up_factor = 1;
  double down_factor = 1;
  double least_share = 0;  // A smaller change than this share of the nodes is not made.
};

struct FleetSettings {
  std::vector<ClusterEvent> events;
  std::optional<Autoscaling> autoscaling;
  Costs costs;

  bool changes() const { return !events.empty() || autoscaling; }
};

// Throws InputError for an event that cannot be read, or that names a node or rack which the cluster lacks.
FleetSettings read_fleet_settings(const Properties& properties, const Cluster& cluster);
// Refuses anything but a number from `least` to `most`.
double read_number(const Properties& properties, std::string_view key, double fallback, double least, double most);

// The cluster, and after its nodes as many like the last as autoscaling may add.
Cluster with_spare_nodes(const Cluster& cluster, const FleetSettings& settings);

}  // namespace yardage
