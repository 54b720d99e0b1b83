#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "conf/capacity/mapping_rules.h"
#include "conf/capacity/monitors.h"
#include "conf/groups.h"
#include "conf/queue_limits.h"
#include "model/notes.h"
#include "model/resources.h"
#include "model/run.h"

namespace yardage {

class Properties;
struct YarnSettings;

enum class AppOrdering : std::uint8_t { kFifo, kFair, kFairBySize };

// What a queue's keys ask for in one partition. Floats hold exactly Hadoop's values.
struct Claim {
  float percent = 0;  // Of its parent. It is 0 beside a weight or absolute resources.
  std::optional<float> weight;
  bool absolute = false;
  float maximum = 1;          // As a fraction of its parent's.
  float master_share = 0.1F;  // maximum-am-resource-percent
  Resources least;            // Absolute resources; zero where none are given.
  Resources most;

  float capacity() const { return percent / 100; }
};

// By label. The default partition, whose label is empty, is always there.
using Claims = std::map<std::string, Claim, std::less<>>;

// How a queue comes to exist, or how its children do.
enum class Creation : std::uint8_t {
  kListed,
  kManaged,     // auto-create-child-queue
  kFlexible,    // auto-queue-creation-v2
  kUnreserved,  // In a plan, for the jobs with no reservation.
  kReserved,    // In a plan, for one reservation at a time.
};

// One queue of capacity-scheduler.xml, with defaults and inheritance applied. Floats hold exactly Hadoop's values.
struct QueueSettings {
  std::string name;  // "nightly"
  std::string path;  // "root.etl.nightly"
  QueueId parent = kNoQueue;
  std::vector<QueueId> children;  // In the order listed, which breaks ties. Empty for a leaf.
  bool leaf = false;              // A parent that creates its children may have none.

  Creation origin = Creation::kListed;
  Creation creates = Creation::kListed;
  bool strict = false;  // It refuses a managed leaf that it has no capacity for, and never takes capacity back.
  Claims claims;
  bool reservable = false;  // A plan: it is written as a leaf, but is the parent of the two kinds of queue above.

  bool running = true;
  std::int32_t priority = 0;
  bool serves_by_priority = false;  // Its children's priorities count: the priority-utilization policy.
  std::int32_t max_parallel_apps = kNoAppLimit;
  Resources maximum_allocation;
  std::set<std::string, std::less<>> accessible_labels = {"*"};
  std::string default_label;     // default-node-label-expression
  std::int64_t lifetime_s = -1;  // What a job that asks for none gets. Zero or less is no limit.
  std::int64_t maximum_lifetime_s = -1;
  bool lifetime_given = false;  // Here or above.
  bool preemption_disabled = false;
  bool intra_queue_preemption_disabled = false;

  // The rest is for leaves.
  float user_limit_percent = 100;
  float user_limit_factor = 1;  // -1 lets one user reach the queue's maximum.
  std::int32_t stated_max_applications = -1;
  std::int32_t default_app_priority = 0;
  AppOrdering ordering = AppOrdering::kFifo;
  std::map<std::string, float, std::less<>> user_weights;

  bool absolute() const { return claims.at("").absolute; }
  bool in_plan() const { return origin == Creation::kUnreserved || origin == Creation::kReserved; }
  TimeMs lifetime_ms() const {
    return lifetime_s > 0 && lifetime_s < kMaxTimeMs / kSecondMs ? lifetime_s * kSecondMs : kNever;
  }
  bool may_use(std::string_view label) const {
    return label.empty() || accessible_labels.contains("*") || accessible_labels.contains(label);
  }
};

struct CapacitySettings {
  std::vector<QueueSettings> queues;  // Those that are listed, by QueueId.
  bool dominant_resources = false;    // DominantResourceCalculator, or else memory alone.
  std::int32_t max_applications = 10000;
  std::int32_t max_applications_per_queue = -1;  // global-queue-max-application
  std::int32_t max_parallel_apps_per_user = kNoAppLimit;
  std::map<std::string, std::int32_t, std::less<>> max_parallel_apps_of_user;

  std::vector<MappingRule> mapping_rules;
  bool mappings_override = false;  // They apply even to a job that names a queue.
  Groups groups;

  std::string master_label;     // For a master that asks for none.
  bool masters_borrow = false;  // They may run on the idle nodes of a label that is not exclusive.
  bool user_metrics = false;    // Keeping them makes Hadoop read the user limit more often.

  // The periods of the monitors that run, or else kNever.
  TimeMs queue_management_ms = kNever;
  TimeMs queue_expiry_ms = kNever;
  std::optional<PreemptionSettings> preemption;
  bool has_monitors() const { return preemption || queue_management_ms != kNever || queue_expiry_ms != kNever; }

  std::int32_t node_locality_delay = 40;
  std::int32_t rack_locality_additional_delay = -1;
  bool rack_locality_full_reset = true;
  bool reservations_continue_looking = true;
  bool multiple_assignments = true;
  std::int32_t max_assignments = 100;  // Per heartbeat; -1 for no limit.
  std::int32_t max_off_switch_assignments = 1;

  bool asynchronous = false;  // Hadoop's default is true from 3.5 on, and false in the versions that most sites run.
  TimeMs asynchronous_interval_ms = 5;
  bool multi_node = false;
  bool roams() const { return asynchronous || multi_node; }
};

// Throws InputError where Hadoop would refuse to start. Settings that affect scheduling but are not modelled are named
// in `notes`.
CapacitySettings read_capacity_settings(const Properties& properties, const YarnSettings& yarn, Notes& notes);

}  // namespace yardage
