#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "conf/queue_limits.h"
#include "model/notes.h"
#include "model/resources.h"
#include "model/run.h"

namespace yardage {

class Properties;
struct YarnSettings;

enum class AppOrdering : std::uint8_t { kFifo, kFair, kFairBySize };

// One queue of capacity-scheduler.xml, with defaults and inheritance applied. Floats hold exactly Hadoop's values.
struct QueueSettings {
  std::string name;  // "nightly"
  std::string path;  // "root.etl.nightly"
  QueueId parent = kNoQueue;
  std::vector<QueueId> children;  // In the order listed, which breaks ties. Empty for a leaf.
  bool leaf = false;              // A parent that creates its children may have none.

  float absolute_capacity = 1;  // Shares of the cluster, from 0 to 1.
  float absolute_maximum = 1;
  bool running = true;
  std::int32_t priority = 0;
  bool serves_by_priority = false;  // Its children's priorities count: the priority-utilization policy.
  std::int32_t max_parallel_apps = kNoAppLimit;
  Resources maximum_allocation;
  std::set<std::string, std::less<>> accessible_labels = {"*"};
  std::string default_label;    // default-node-label-expression
  TimeMs lifetime_ms = kNever;  // What a job that asks for none gets.
  bool preemption_disabled = true;
  bool intra_queue_preemption_disabled = true;  // Also where `preemption_disabled` holds.

  // The rest is for leaves.
  float user_limit_percent = 100;
  float user_limit_factor = 1;  // -1 lets one user reach the queue's maximum.
  float master_share = 0.1F;    // maximum-am-resource-percent
  std::int32_t max_applications = kNoAppLimit;
  std::int32_t max_applications_per_user = kNoAppLimit;
  std::int32_t default_app_priority = 0;
  AppOrdering ordering = AppOrdering::kFifo;
  std::map<std::string, float, std::less<>> user_weights;

  bool may_use(std::string_view label) const {
    return label.empty() || accessible_labels.contains("*") || accessible_labels.contains(label);
  }
};

struct CapacitySettings {
  std::vector<QueueSettings> queues;  // By QueueId.
  bool dominant_resources = false;    // DominantResourceCalculator, or else memory alone.
  std::int32_t max_applications = 10000;
  std::int32_t max_parallel_apps_per_user = kNoAppLimit;
  std::map<std::string, std::int32_t, std::less<>> max_parallel_apps_of_user;

  std::int32_t node_locality_delay = 40;
  std::int32_t rack_locality_additional_delay = -1;
  bool rack_locality_full_reset = true;
  bool reservations_continue_looking = true;
  bool multiple_assignments = true;
  std::int32_t max_assignments = 100;  // Per heartbeat; -1 for no limit.
  std::int32_t max_off_switch_assignments = 1;

  bool asynchronous = true;
  TimeMs asynchronous_interval_ms = 5;
  std::int32_t asynchronous_threads = 1;
  bool multi_node = false;
  std::string multi_node_policy;  // The class that sorts nodes for queues that name none; empty if none is named.
  TimeMs multi_node_sorting_interval_ms = 1000;
};

// Throws InputError where Hadoop would refuse to start. Settings that affect scheduling but are not modelled are named
// in `notes`.
CapacitySettings read_capacity_settings(const Properties& properties, const YarnSettings& yarn, Notes& notes);

}  // namespace yardage
