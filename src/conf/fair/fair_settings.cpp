#include "conf/fair/fair_settings.h"

#include <algorithm>

#include "base/error.h"
#include "base/words.h"
#include "conf/fair/key_audit.h"
#include "conf/fair/keys.h"
#include "conf/keys.h"
#include "conf/resource_types.h"
#include "conf/scenario.h"

namespace yardage {
namespace {

FairPolicy read_policy(const Properties& properties, const std::string& key, FairPolicy fallback) {
  if (!properties.contains(key)) return fallback;
  const std::string text = properties.get_trimmed(key, "");
  const auto is = [&](std::string_view name, std::string_view class_name) {
    return lower_case(text) == name ||
           text == std::format("org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.policies.{}Policy",
                               class_name);
  };
  if (is("fair", "FairShare")) return FairPolicy::kFair;
  if (is("fifo", "Fifo")) return FairPolicy::kFifo;
  if (is("drf", "DominantResourceFairness")) return FairPolicy::kDominant;
  throw InputError(properties.place(key), std::format("there is no scheduling policy \"{}\"", text),
                   "Write fair, drf or fifo");
}

// Given in seconds.
TimeMs read_timeout_ms(const Properties& properties, const std::string& key, TimeMs fallback_ms) {
  if (!properties.contains(key)) return fallback_ms;
  return std::clamp<TimeMs>(properties.get_long(key, 0), -kMaxTimeMs, kMaxTimeMs) * kSecondMs;
}

float read_threshold(const Properties& properties, const std::string& key, float fallback) {
  return properties.contains(key) ? std::clamp(properties.get_float(key, 0), 0.0F, 1.0F) : fallback;
}

class QueueReader {
 public:
  QueueReader(const Properties& properties, const YarnSettings& yarn, FairSettings& settings, Notes& notes)
      : properties_(properties), names_(yarn.resource_names), settings_(settings), notes_(notes) {}

  void read() {
    FairQueueSettings& defaults = settings_.defaults;
    const std::string policy_key = fair_key("defaultQueueSchedulingPolicy");
    defaults.policy = read_policy(properties_, policy_key, defaults.policy);
    if (defaults.policy == FairPolicy::kFifo) {
      throw InputError(properties_.place(policy_key), "the default scheduling policy cannot be fifo",
                       "Give that policy to each leaf");
    }
    defaults.maximum = amount(fair_key("queueMaxResourcesDefault")).value_or(defaults.maximum);
    defaults.max_running_apps = properties_.get_int(fair_key("queueMaxAppsDefault"), kNoAppLimit);
    defaults.master_share =
        std::min(properties_.get_float(fair_key("queueMaxAMShareDefault"), defaults.master_share), 1.0F);

    FairQueueSettings root = defaults;
    root.submitters = root.administrators = "*";
    root.min_share_timeout_ms = read_timeout_ms(properties_, fair_key("defaultMinSharePreemptionTimeout"), kNever);
    root.fair_share_timeout_ms =
        read_timeout_ms(properties_, fair_key("defaultFairSharePreemptionTimeout"),
                        read_timeout_ms(properties_, fair_key("fairSharePreemptionTimeout"), kNever));
    root.fair_share_threshold =
        read_threshold(properties_, fair_key("defaultFairSharePreemptionThreshold"), root.fair_share_threshold);
    if (!settings_.has_allocation_file) {
      // Hadoop's mark for "not set" is then taken for the value.
      root.min_share_timeout_ms = root.fair_share_timeout_ms = -1;
      root.fair_share_threshold = -1;
    }
    read_queue("root", root, 0);
  }

 private:
  std::optional<FairAmount> amount(const std::string& key, std::int64_t missing = kUnbounded) const {
    if (!properties_.contains(key)) return std::nullopt;
    const FairAmount read = read_fair_amount(properties_, key, names_, missing);
    if (read.absolute.vcores() < 0) {
      notes_.warnings.push_back(std::format(
          "{}: {} names no vcores, so Hadoop 3.5 allows none beyond minResources, and rejects jobs that need more.",
          properties_.place(key), key.substr(kFairPrefix.size())));
    }
    return read;
  }

  Resources absolute(const std::string& key, std::int64_t missing, const Resources& fallback) {
    const std::optional<FairAmount> given = amount(key, missing);
    if (given && given->fractions) {
      notes_.warnings.push_back(std::format("{}: Hadoop 3.5 ignores {} when it is a percentage.",
                                            properties_.place(key), key.substr(kFairPrefix.size())));
    }
    return given && !given->fractions ? given->absolute : fallback;
  }

  void read_own(const std::string& path, FairQueueSettings& queue) {
    const auto key = [&](std::string_view setting) { return fair_key(path, setting); };
    queue.policy = read_policy(properties_, key("schedulingPolicy"), queue.policy);
    queue.weight = properties_.get_float(key("weight"), 1);
    queue.minimum = absolute(key("minResources"), 0, {});
    queue.maximum = amount(key("maxResources")).value_or(settings_.defaults.maximum);
    queue.child_maximum = amount(key("maxChildResources"));
    queue.largest_container = absolute(key("maxContainerAllocation"), kUnbounded, queue.largest_container);
    queue.max_running_apps = properties_.get_int(key("maxRunningApps"), queue.max_running_apps);
    queue.master_share = std::min(properties_.get_float(key("maxAMShare"), queue.master_share), 1.0F);
    queue.submitters = properties_.get(key("aclSubmitApps")).value_or(queue.submitters);
    queue.administrators = properties_.get(key("aclAdministerApps")).value_or(queue.administrators);
    queue.preemptable &= lower_case(properties_.get_trimmed(key("allowPreemptionFrom"), "true")) == "true";
    queue.min_share_timeout_ms =
        read_timeout_ms(properties_, key("minSharePreemptionTimeout"), queue.min_share_timeout_ms);
    queue.fair_share_timeout_ms =
        read_timeout_ms(properties_, key("fairSharePreemptionTimeout"), queue.fair_share_timeout_ms);
    queue.fair_share_threshold =
        read_threshold(properties_, key("fairSharePreemptionThreshold"), queue.fair_share_threshold);
  }

  void read_queue(const std::string& path, FairQueueSettings queue, std::size_t depth) {
    read_own(path, queue);
    const std::string list_key = fair_key(path, "queues");
    std::vector<std::string> children = properties_.get_list(list_key);
    queue.reservable = depth > 0 && children.empty() && properties_.get_bool(fair_key(path, "reservation"), false);
    if (queue.reservable) children = {path.substr(path.rfind('.') + 1) + std::string(kDefaultQueueSuffix)};
    queue.leaf = depth > 0 && children.empty() && properties_.get_trimmed(fair_key(path, "type"), "") != "parent";
    if (!settings_.queues.emplace(path, queue).second) return;
    for (const std::string& name : children) {
      check_queue_limits(properties_.place(list_key), settings_.queues.size() + 1, depth + 1);
      if (name.empty() || name.contains('.')) {
        throw InputError(properties_.place(list_key), std::format("\"{}\" is not a queue's name", name),
                         "List names with no full stop");
      }
      const std::string child = std::format("{}.{}", path, name);
      read_queue(child, settings_.unlisted_under(queue), depth + 1);
      warn_if_not_created(queue, child);
    }
    settings_.listed.push_back(path);
  }

  void warn_if_not_created(const FairQueueSettings& parent, const std::string& path) {
    const FairQueueSettings& queue = settings_.queues.at(path);
    const bool fifo_parent = !queue.leaf && queue.policy == FairPolicy::kFifo;
    if (!fifo_parent && (allows_child(parent.policy, queue.policy) || parent.policy == FairPolicy::kFifo)) return;
    notes_.warnings.push_back(std::format(
        "{}: Hadoop does not create {} and rejects its jobs, since {}.",
        properties_.place(fair_key(path, "schedulingPolicy")), path,
        fifo_parent ? "only a leaf can have the policy fifo" : "the policy drf needs drf in every queue above"));
  }

  const Properties& properties_;
  const ResourceNames& names_;
  FairSettings& settings_;
  Notes& notes_;
};

Resources read_increment(const Properties& properties, const ResourceNames& names) {
  Resources increment;
  for (std::size_t type = 0; type < names.size(); ++type) {
    std::string key = std::format("{}.{}.increment-allocation", key::kResourceTypes, names[type]);
    if (properties.contains(key)) {
      increment[type] = read_amount(properties, key, names[type]);
    } else if (type <= kVcores) {
      key = type == kMemory ? key::kIncrementMemory : "yarn.scheduler.increment-allocation-vcores";
      increment[type] = properties.get_int(key, type == kMemory ? 1024 : 1);
    }
    if (type <= kVcores && increment[type] <= 0) {
      throw InputError(properties.place(key), std::format("{} is {}", key, increment[type]), "Make it at least 1");
    }
  }
  return increment;
}

std::string site_key(std::string_view setting) { return std::format("yarn.scheduler.fair.{}", setting); }

FairPreemption read_preemption(const Properties& properties) {
  FairPreemption preemption;
  preemption.utilization_threshold =
      properties.get_float(site_key("preemption.cluster-utilization-threshold"), preemption.utilization_threshold);
  preemption.wait_before_kill_ms =
      properties.get_between(site_key("waitTimeBeforeKill"), preemption.wait_before_kill_ms, 0, kNoAppLimit);
  // Hadoop means to add four node heartbeats, but reads their period before it is set.
  preemption.recheck_ms =
      preemption.wait_before_kill_ms +
      properties.get_between(site_key("waitTimeBeforeNextStarvationCheck"), 10 * kSecondMs, -kMaxTimeMs, kMaxTimeMs);
  preemption.takes_masters = properties.get_bool(site_key("am.preemption"), true);
  const std::string prefix = site_key("am.preemption.");
  for (const std::string& key : properties.keys_with_prefix(prefix)) {
    preemption.takes_masters_of_queue[key.substr(prefix.size())] = properties.get_bool(key, true);
  }
  return preemption;
}

void read_site_settings(const Properties& properties, FairSettings& settings) {
  const auto flag = [&](std::string_view name, bool& value) { value = properties.get_bool(site_key(name), value); };
  const auto real = [&](std::string_view name, float& value) { value = properties.get_float(site_key(name), value); };
  flag("assignmultiple", settings.assign_multiple);
  flag("dynamic.max.assign", settings.dynamic_max_assign);
  flag("sizebasedweight", settings.size_based_weight);
  real("locality.threshold.node", settings.node_locality_threshold);
  real("locality.threshold.rack", settings.rack_locality_threshold);
  real("reservable-nodes", settings.reservable_nodes);
  settings.max_assign = properties.get_int(site_key("max.assign"), settings.max_assign);
  settings.reservation_threshold =
      properties.get_float("yarn.scheduler.reservation-threshold.increment-multiple", settings.reservation_threshold);
  if (const std::string key = site_key("update-interval-ms"); properties.get_long(key, -1) >= 0) {
    settings.update_interval_ms = properties.get_between(key, 0, 1, kMaxTimeMs);
  }
  if (properties.get_bool(site_key("preemption"), false)) settings.preemption = read_preemption(properties);
}

}  // namespace

FairQueueSettings FairSettings::unlisted_under(const FairQueueSettings& parent) const {
  FairQueueSettings queue = defaults;
  queue.maximum = parent.child_maximum.value_or(defaults.maximum);
  queue.largest_container = parent.largest_container;
  queue.preemptable = parent.preemptable;
  queue.min_share_timeout_ms = parent.min_share_timeout_ms;
  queue.fair_share_timeout_ms = parent.fair_share_timeout_ms;
  queue.fair_share_threshold = parent.fair_share_threshold;
  return queue;
}

FairSettings read_fair_settings(const Properties& properties, const YarnSettings& yarn, Notes& notes) {
  FairSettings settings{.has_allocation_file = !properties.keys_with_prefix(kFairPrefix).empty(),
                        .rules = read_fair_rules(properties),
                        .groups = Groups(properties)};
  QueueReader(properties, yarn, settings, notes).read();
  settings.max_running_apps_per_user = properties.get_int(fair_key("userMaxAppsDefault"), kNoAppLimit);
  for (const std::string& user : properties.names_between(fair_key("user."), ".maxRunningApps")) {
    settings.max_running_apps_of_user[user] = properties.get_int(fair_key("user." + user, "maxRunningApps"), 0);
  }
  settings.increment = read_increment(properties, yarn.resource_names);
  read_site_settings(properties, settings);
  audit_fair_keys(properties, settings, notes);
  return settings;
}

}  // namespace yardage
