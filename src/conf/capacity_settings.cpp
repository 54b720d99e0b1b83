#include "conf/capacity_settings.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <optional>

#include "base/error.h"
#include "base/words.h"
#include "conf/capacity_allocation.h"
#include "conf/capacity_keys.h"
#include "conf/capacity_tree.h"
#include "conf/properties.h"
#include "conf/scenario.h"

namespace yardage {
namespace {

// Java's cast, which saturates where that of C++ is undefined.
std::int32_t java_int(float number) {
  if (std::isnan(number)) return 0;
  return static_cast<std::int32_t>(std::clamp<double>(number, std::numeric_limits<std::int32_t>::min(), kNoAppLimit));
}

// A leaf's own value, or else the one for all queues. Parents have no say.
float read_leaf_float(const Properties& properties, const QueueSettings& leaf, std::string_view setting, float usual) {
  return properties.get_float(capacity_key(leaf.path, setting), properties.get_float(capacity_key(setting), usual));
}

// For one queue or user, Hadoop takes decimal digits only, with no space around them.
std::int32_t read_parallel_limit(const Properties& properties, const std::string& key, std::int32_t fallback) {
  const std::optional<std::string> value = properties.get(key);
  if (!value) return fallback;
  const char* const last = value->data() + value->size();
  std::int32_t limit = 0;
  const auto [end, error] = std::from_chars(value->data() + (value->starts_with('+') ? 1 : 0), last, limit);
  if (error == std::errc() && end == last) return limit;
  throw InputError(properties.place(key), std::format("{} is \"{}\"", key, *value),
                   "Give a whole number, with no white space around it");
}

bool read_running(const Properties& properties, const QueueSettings& queue, const QueueSettings& parent) {
  const std::string key = capacity_key(queue.path, "state");
  const std::optional<std::string> value = properties.get(key);
  if (!value) return parent.running;
  const std::string state = lower_case(*value);
  if (state != "running" && state != "stopped") {
    throw InputError(properties.place(key), std::format("{} is \"{}\"", key, *value),
                     "Write RUNNING or STOPPED, with no white space around it");
  }
  if (state == "running" && !parent.running) {
    throw InputError(properties.place(key), std::format("{} is RUNNING, but its parent is STOPPED", queue.path),
                     std::format("Stop it too, or start {}", parent.path));
  }
  return state == "running";
}

bool read_serves_by_priority(const Properties& properties, const QueueSettings& queue, bool inherited) {
  const std::string key = capacity_key(queue.path, "ordering-policy");
  if (!properties.contains(key)) return inherited;
  const std::string policy = properties.get_trimmed(key, "");
  if (policy == "utilization" || policy == "priority-utilization") return policy != "utilization";
  throw InputError(properties.place(key),
                   std::format("{} is \"{}\", but {} is a parent queue", key, policy, queue.path),
                   "Write utilization or priority-utilization; fifo and fair are for leaves");
}

AppOrdering read_app_ordering(const Properties& properties, const QueueSettings& leaf) {
  const std::string key = capacity_key(leaf.path, "ordering-policy");
  const std::string policy = properties.get_trimmed(key, "fifo");
  const auto is = [&](std::string_view name, std::string_view class_name) {
    return policy == name ||
           policy == std::format("org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.{}", class_name);
  };
  // With no partitions and no recovered applications, these three give one order.
  if (is("fifo", "FifoOrderingPolicy") || is("fifo-with-partitions", "FifoOrderingPolicyWithExclusivePartitions") ||
      is("fifo-for-pending-apps", "FifoOrderingPolicyForPendingApps")) {
    return AppOrdering::kFifo;
  }
  if (is("fair", "FairOrderingPolicy")) {
    // Not trimmed, unlike Hadoop's other switches.
    const std::string by_size = properties.get(key + ".fair.enable-size-based-weight").value_or("");
    return lower_case(by_size) == "true" ? AppOrdering::kFairBySize : AppOrdering::kFair;
  }
  throw InputError(properties.place(key), std::format("{} is \"{}\", but {} is a leaf queue", key, policy, leaf.path),
                   "Write fifo or fair");
}

std::string weight_key(const QueueSettings& queue, std::string_view user) {
  return capacity_key(queue.path, std::format("user-settings.{}.weight", user));
}

void check_user_weights(const Properties& properties, const CapacitySettings& settings, const QueueSettings& leaf) {
  const float percent = std::min(leaf.user_limit_percent, 100.0F);
  const float most = percent == 0 ? std::numeric_limits<float>::infinity() : 100 / percent;
  for (const auto& [user, weight] : leaf.user_weights) {
    if (weight >= 0 && weight <= most) continue;
    const QueueSettings* source = &leaf;
    while (!properties.contains(weight_key(*source, user))) source = &settings.queues[source->parent];
    throw InputError(properties.place(weight_key(*source, user)),
                     std::format("{} has a weight of {} in {}, where weights run from 0 to 100 / {} = {}", user, weight,
                                 leaf.path, percent, most),
                     "Change the weight, or lower that queue's minimum-user-limit-percent");
  }
}

std::int32_t read_max_applications(const Properties& properties, const CapacitySettings& settings,
                                   const QueueSettings& leaf) {
  const std::int32_t own = properties.get_int(capacity_key(leaf.path, "maximum-applications"), -1);
  const std::int32_t for_each = properties.get_int(capacity_key("global-queue-max-application"), -1);
  if (own >= 0) return own;
  if (for_each > 0) return std::min(for_each, settings.max_applications);
  return std::max(own, java_int(static_cast<float>(settings.max_applications) * leaf.absolute_capacity));
}

void read_leaf(const Properties& properties, const CapacitySettings& settings, QueueSettings& leaf) {
  leaf.user_limit_percent = read_leaf_float(properties, leaf, "minimum-user-limit-percent", leaf.user_limit_percent);
  leaf.user_limit_factor = read_leaf_float(properties, leaf, "user-limit-factor", leaf.user_limit_factor);
  leaf.master_share = read_leaf_float(properties, leaf, "maximum-am-resource-percent", leaf.master_share);
  leaf.default_app_priority = properties.get_int(capacity_key(leaf.path, "default-application-priority"), 0);
  // To Hadoop such a queue is a parent, so its policy is one for queues.
  if (!creates_children(properties, leaf.path)) leaf.ordering = read_app_ordering(properties, leaf);
  check_user_weights(properties, settings, leaf);

  leaf.max_applications = leaf.max_applications_per_user = read_max_applications(properties, settings, leaf);
  if (leaf.user_limit_factor == -1) return;
  const float per_user =
      static_cast<float>(leaf.max_applications) * (leaf.user_limit_percent / 100) * leaf.user_limit_factor;
  leaf.max_applications_per_user = std::min(leaf.max_applications, java_int(per_user));
}

// What parents and leaves both have.
void read_queue(const Properties& properties, const YarnSettings& yarn, const QueueSettings& parent,
                QueueSettings& queue, Notes& notes) {
  queue.running = read_running(properties, queue, parent);
  queue.priority = properties.get_int(capacity_key(queue.path, "priority"), 0);
  queue.max_parallel_apps = read_parallel_limit(properties, capacity_key(queue.path, "max-parallel-apps"),
                                                properties.get_int(capacity_key("max-parallel-apps"), kNoAppLimit));
  queue.maximum_allocation =
      read_queue_maximum_allocation(properties, yarn, queue.path, parent.maximum_allocation, notes);
  queue.leaf = queue.children.empty();
  queue.user_weights = parent.user_weights;
  for (const std::string& user : properties.names_between(capacity_key(queue.path, "user-settings."), ".weight")) {
    queue.user_weights[user] = properties.get_float(weight_key(queue, user), 1);
  }
}

// The nearest setting on the way up from the queue.
bool read_inherited_flag(const Properties& properties, std::string_view path, std::string_view setting) {
  const std::size_t dot = path.rfind('.');
  const bool above = dot != std::string_view::npos && read_inherited_flag(properties, path.substr(0, dot), setting);
  return properties.get_bool(capacity_key(path, setting), above);
}

void read_preemption(const Properties& properties, QueueSettings& queue) {
  queue.preemption_disabled = !properties.get_bool("yarn.resourcemanager.scheduler.monitor.enable", false) ||
                              read_inherited_flag(properties, queue.path, "disable_preemption");
  queue.intra_queue_preemption_disabled =
      queue.preemption_disabled ||
      !properties.get_bool("yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled", false) ||
      read_inherited_flag(properties, queue.path, "intra-queue-preemption.disable_preemption");
}

void read_parent(const Properties& properties, const QueueSettings& parent, QueueSettings& queue) {
  queue.serves_by_priority = read_serves_by_priority(properties, queue, parent.serves_by_priority);
  if (const std::string key = capacity_key(queue.path, "reservable"); properties.get_bool(key, false)) {
    throw InputError(properties.place(key), std::format("{} is reservable, but has children", queue.path),
                     "Make only leaves reservable");
  }
}

bool read_dominant_resources(const Properties& properties, const YarnSettings& yarn) {
  constexpr std::string_view kDefault = "org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator";
  constexpr std::string_view kDominant = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";
  const std::string key = capacity_key("resource-calculator");
  const std::string name = properties.get_trimmed(key, kDefault);
  if (name == kDominant) return true;
  if (name != kDefault) {
    throw InputError(properties.place(key), std::format("{} is \"{}\", which is not one of Hadoop's", key, name),
                     std::format("Write {} or {}", kDefault, kDominant));
  }
  if (yarn.resource_names.size() > 2) {
    throw InputError(
        properties.place(properties.contains(key) ? key : "yarn.resource-types"),
        std::format("Hadoop refuses the resource type {} with the default calculator, which counts only memory",
                    yarn.resource_names[2]),
        std::format("Set {} to {}", key, kDominant));
  }
  return false;
}

void read_application_limits(const Properties& properties, CapacitySettings& settings) {
  settings.max_applications = properties.get_int(capacity_key("maximum-applications"), settings.max_applications);
  settings.max_parallel_apps_per_user = properties.get_int(capacity_key("user.max-parallel-apps"), kNoAppLimit);
  for (const std::string& user : properties.names_between(capacity_key("user."), ".max-parallel-apps")) {
    settings.max_parallel_apps_of_user[user] =
        read_parallel_limit(properties, capacity_key("user." + user, "max-parallel-apps"), kNoAppLimit);
  }
}

void read_heartbeat_settings(const Properties& properties, CapacitySettings& settings) {
  const auto number = [&](std::string_view name, std::int32_t& value) {
    value = properties.get_int(capacity_key(name), value);
  };
  const auto flag = [&](std::string_view name, bool& value) { value = properties.get_bool(capacity_key(name), value); };
  number("node-locality-delay", settings.node_locality_delay);
  number("rack-locality-additional-delay", settings.rack_locality_additional_delay);
  flag("rack-locality-full-reset", settings.rack_locality_full_reset);
  flag("reservations-continue-look-all-nodes", settings.reservations_continue_looking);
  flag("per-node-heartbeat.multiple-assignments-enabled", settings.multiple_assignments);
  number("per-node-heartbeat.maximum-container-assignments", settings.max_assignments);
  number("per-node-heartbeat.maximum-offswitch-assignments", settings.max_off_switch_assignments);
  settings.max_off_switch_assignments = std::max(settings.max_off_switch_assignments, 1);

  flag("schedule-asynchronously.enable", settings.asynchronous);
  number("schedule-asynchronously.maximum-threads", settings.asynchronous_threads);
  settings.asynchronous_interval_ms = properties.get_long(
      capacity_key("schedule-asynchronously.scheduling-interval-ms"), settings.asynchronous_interval_ms);
  flag("multi-node-placement-enabled", settings.multi_node);
  const std::string policy = capacity_key("multi-node-sorting.policy");
  const std::string named = std::format("{}.{}", policy, properties.get_trimmed(policy, ""));
  settings.multi_node_policy = properties.get_trimmed(named + ".class", "");
  settings.multi_node_sorting_interval_ms =
      properties.get_long(named + ".sorting-interval.ms", settings.multi_node_sorting_interval_ms);
}

}  // namespace

CapacitySettings read_capacity_settings(const Properties& properties, const YarnSettings& yarn, Notes& notes) {
  if (const std::string key = capacity_key("legacy-queue-mode.enabled"); !properties.get_bool(key, true)) {
    throw InputError(properties.place(key), std::format("{} is false, a mode that is not modelled yet", key),
                     std::format("Pass -D {}=true, with percentages or weights", key));
  }
  CapacitySettings settings;
  settings.dominant_resources = read_dominant_resources(properties, yarn);
  read_application_limits(properties, settings);
  read_heartbeat_settings(properties, settings);

  settings.queues = read_queue_tree(properties, notes);
  const QueueSettings above_root{.maximum_allocation = yarn.maximum_allocation};
  for (QueueSettings& queue : settings.queues) {
    const QueueSettings& parent = queue.parent == kNoQueue ? above_root : settings.queues[queue.parent];
    read_queue(properties, yarn, parent, queue, notes);
    read_preemption(properties, queue);
    if (queue.children.empty()) {
      read_leaf(properties, settings, queue);
    } else {
      read_parent(properties, parent, queue);
    }
  }
  warn_of_ignored_capacity_keys(properties, settings.queues, notes);
  return settings;
}

}  // namespace yardage
