#include "conf/capacity/queue_reader.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <limits>

#include "base/error.h"
#include "base/words.h"
#include "conf/capacity/allocation.h"
#include "conf/capacity/keys.h"

namespace yardage {
namespace {

// A leaf's own value, or else the one for all queues. Parents have no say.
float read_leaf_float(const Properties& properties, const QueueSettings& leaf, std::string_view setting, float usual) {
  return properties.get_float(capacity_key(leaf.path, setting), properties.get_float(capacity_key(setting), usual));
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
  // With no enforced partitions and no recovered applications, these three give one order.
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

std::string weight_key(std::string_view path, std::string_view user) {
  return capacity_key(path, std::format("user-settings.{}.weight", user));
}

void check_user_weights(const Properties& properties, const QueueSettings& leaf) {
  const float percent = std::min(leaf.user_limit_percent, 100.0F);
  const float most = percent == 0 ? std::numeric_limits<float>::infinity() : 100 / percent;
  for (const auto& [user, weight] : leaf.user_weights) {
    if (weight >= 0 && weight <= most) continue;
    std::string_view source = leaf.path;
    while (!properties.contains(weight_key(source, user))) source = source.substr(0, source.rfind('.'));
    throw InputError(properties.place(weight_key(source, user)),
                     std::format("{} has a weight of {} in {}, where weights run from 0 to 100 / {} = {}", user, weight,
                                 leaf.path, percent, most),
                     "Change the weight, or lower that queue's minimum-user-limit-percent");
  }
}

void read_leaf(const Properties& properties, QueueSettings& leaf) {
  leaf.user_limit_percent = read_leaf_float(properties, leaf, "minimum-user-limit-percent", leaf.user_limit_percent);
  leaf.user_limit_factor = read_leaf_float(properties, leaf, "user-limit-factor", leaf.user_limit_factor);
  leaf.default_app_priority = properties.get_int(capacity_key(leaf.path, "default-application-priority"), 0);
  leaf.stated_max_applications = properties.get_int(capacity_key(leaf.path, "maximum-applications"), -1);
  leaf.ordering = read_app_ordering(properties, leaf);
  check_user_weights(properties, leaf);
  if (leaf.may_use(leaf.default_label)) return;
  throw InputError(properties.place(capacity_key(leaf.path, "default-node-label-expression")),
                   std::format("{} may not use its default label, {}", leaf.path, leaf.default_label),
                   "Add the label to its accessible-node-labels");
}

void read_parent(const Properties& properties, const QueueSettings& parent, QueueSettings& queue) {
  queue.serves_by_priority = read_serves_by_priority(properties, queue, parent.serves_by_priority);
  queue.strict =
      properties.get_bool(capacity_key(queue.path, "auto-create-child-queue.fail-on-exceeding-parent-capacity"), false);
  if (const std::string key = capacity_key(queue.path, "reservable"); properties.get_bool(key, false)) {
    throw InputError(properties.place(key), std::format("{} is reservable, but has children", queue.path),
                     "Make only leaves reservable");
  }
}

void read_labels(const Properties& properties, const QueueSettings& parent, QueueSettings& queue) {
  const std::string key = capacity_key(queue.path, "accessible-node-labels");
  queue.accessible_labels = parent.accessible_labels;
  if (const std::optional<std::string> list = properties.get(key); list && queue.parent != kNoQueue) {
    queue.accessible_labels.clear();
    for (const std::string_view label : split_at(*list, ',')) queue.accessible_labels.emplace(trimmed(label));
    queue.accessible_labels.erase("");
    if (queue.accessible_labels.contains("*")) queue.accessible_labels = {"*"};
  }
  for (const std::string& label : queue.accessible_labels) {
    if (parent.may_use(label)) continue;
    throw InputError(properties.place(key),
                     std::format("{} may use the label {}, but its parent may not", queue.path, label),
                     std::format("Add it to the accessible-node-labels of {}, or remove it here", parent.path));
  }
  const bool inherits = std::ranges::includes(queue.accessible_labels, parent.accessible_labels);
  queue.default_label = properties.get_trimmed(capacity_key(queue.path, "default-node-label-expression"),
                                               inherits ? parent.default_label : "");
}

void read_lifetime(const Properties& properties, const QueueSettings& parent, QueueSettings& queue) {
  const std::string key = capacity_key(queue.path, "default-application-lifetime");
  const std::int64_t own_most = properties.get_long(capacity_key(queue.path, "maximum-application-lifetime"), -1);
  const std::int64_t most = queue.maximum_lifetime_s = own_most >= 0 ? own_most : parent.maximum_lifetime_s;
  std::int64_t& lifetime = queue.lifetime_s = properties.get_long(key, -1);
  queue.lifetime_given = lifetime >= 0 || parent.lifetime_given;
  if (queue.parent == kNoQueue) return;
  if (lifetime < 0 && queue.lifetime_given) lifetime = std::min(parent.lifetime_s, most);
  if (most > 0 && lifetime > most) {
    throw InputError(properties.place(key),
                     std::format("{} is {}, which is above the maximum lifetime of {}", key, lifetime, most),
                     "Lower it, or raise maximum-application-lifetime");
  }
  if (lifetime <= 0) lifetime = most;
}

void read_preemption(const Properties& properties, const QueueSettings& parent, QueueSettings& queue) {
  const auto inherited = [&](std::string_view setting, bool above) {
    return properties.get_bool(capacity_key(queue.path, setting), queue.parent != kNoQueue && above);
  };
  queue.preemption_disabled = inherited("disable_preemption", parent.preemption_disabled);
  queue.intra_queue_preemption_disabled =
      inherited("intra-queue-preemption.disable_preemption", parent.intra_queue_preemption_disabled);
}

}  // namespace

void QueueReader::read(const QueueSettings& parent, const Labels& labels, QueueSettings& queue) const {
  queue.claims = read_claims(properties, yarn, queue.path, labels, notes);
  settle_absolute_claims(properties, arithmetic, parent, queue);
  queue.running = read_running(properties, queue, parent);
  queue.priority = properties.get_int(capacity_key(queue.path, "priority"), 0);
  queue.max_parallel_apps = read_parallel_limit(properties, capacity_key(queue.path, "max-parallel-apps"),
                                                properties.get_int(capacity_key("max-parallel-apps"), kNoAppLimit));
  queue.maximum_allocation =
      read_queue_maximum_allocation(properties, yarn, queue.path, parent.maximum_allocation, notes);
  queue.user_weights = parent.user_weights;
  for (const std::string& user : properties.names_between(capacity_key(queue.path, "user-settings."), ".weight")) {
    queue.user_weights[user] = properties.get_float(weight_key(queue.path, user), 1);
  }
  read_labels(properties, parent, queue);
  read_lifetime(properties, parent, queue);
  read_preemption(properties, parent, queue);
  if (queue.leaf) {
    read_leaf(properties, queue);
  } else {
    read_parent(properties, parent, queue);
  }
}

Creation read_creation(const Properties& properties, std::string_view path) {
  if (properties.get_bool(capacity_key(path, "auto-create-child-queue.enabled"), false)) return Creation::kManaged;
  return properties.get_bool(capacity_key(path, "auto-queue-creation-v2.enabled"), false) ? Creation::kFlexible
                                                                                          : Creation::kListed;
}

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

}  // namespace yardage
