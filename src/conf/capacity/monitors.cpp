#include "conf/capacity/monitors.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <map>

#include "base/error.h"
#include "base/words.h"
#include "conf/capacity/keys.h"

namespace yardage {
namespace {

constexpr std::string_view kPoliciesKey = "yarn.resourcemanager.scheduler.monitor.policies";
constexpr std::string_view kPrefix = "yarn.resourcemanager.monitor.capacity.preemption.";

// Remembers the settings that were read, so that any other can be reported.
class PreemptionReader {
 public:
  explicit PreemptionReader(const Properties& properties) : properties_(properties) {}

  PreemptionSettings read(Notes& notes) {
    PreemptionSettings settings;
    time("monitoring_interval", 1, settings.interval_ms);
    time("max_wait_before_kill", 0, settings.wait_ms);
    fraction("total_preemption_per_round", settings.round_share);
    fraction("max_ignored_over_capacity", settings.tolerance);
    fraction("natural_termination_factor", settings.pace);
    flag("observe_only", settings.observe_only);
    flag("additional_res_balance_based_on_reserved_containers", settings.counts_reserved);
    flag("conservative-drf", settings.conservative);
    flag("preemption-to-balance-queue-after-satisfied.enabled", settings.balances);
    time("preemption-to-balance-queue-after-satisfied.max-wait-before-kill", 0, settings.balance_wait_ms);
    flag("intra-queue-preemption.enabled", settings.within_queues);
    flag("intra-queue-preemption.conservative-drf", settings.conservative_within);
    fraction("intra-queue-preemption.minimum-threshold", settings.least_use);
    fraction("intra-queue-preemption.max-allowable-limit", settings.queue_share);
    settings.user_limit_first = user_limit_first();
    warn(settings, notes);
    return settings;
  }

 private:
  std::string key(std::string_view name) {
    known_.push_back(name);
    return std::format("{}{}", kPrefix, name);
  }
  void flag(std::string_view name, bool& value) { value = properties_.get_bool(key(name), value); }
  void time(std::string_view name, TimeMs least, TimeMs& value) {
    value = properties_.get_between(key(name), value, least, kMaxTimeMs);
  }

  template <typename Number>
  void fraction(std::string_view name, Number& value) {
    const std::string full = key(name);
    if (!properties_.contains(full)) return;
    value = properties_.get_float(full, 0);
    if (value < 0)
      throw InputError(properties_.place(full), std::format("{} is negative", full), "Give a fraction such as 0.2");
    // Some of these have 64 bits in Hadoop.
    const std::string digits = properties_.get_trimmed(full, "");
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
  }

  bool user_limit_first() {
    const std::string full = key("intra-queue-preemption.preemption-order-policy");
    const std::string order = lower_case(properties_.get(full).value_or("userlimit_first"));
    if (order == "userlimit_first" || order == "priority_first") return order == "userlimit_first";
    throw InputError(properties_.place(full), std::format("{} is \"{}\"", full, order),
                     "Write userlimit_first or priority_first");
  }

  void warn(const PreemptionSettings& settings, Notes& notes) {
    if (const std::string full = key("select_based_on_reserved_containers"); properties_.get_bool(full, false)) {
      notes.warnings.push_back(
          std::format("{}: not modelled, so victims are not chosen by the nodes that are reserved.", full));
    }
    if (settings.balances && settings.balance_wait_ms > 2 * settings.wait_ms + settings.interval_ms) {
      notes.warnings.push_back(std::format(
          "Preemption to balance queues kills nothing: it waits {} ms, and Hadoop forgets a victim after twice "
          "max_wait_before_kill. Lower its max-wait-before-kill to {} or less.",
          settings.balance_wait_ms, 2 * settings.wait_ms));
    }
    for (const std::string& full : properties_.keys_with_prefix(kPrefix)) {
      const std::string_view name = std::string_view(full).substr(kPrefix.size());
      if (std::ranges::contains(known_, name)) continue;
      const std::string_view meant = closest_spelling(name, known_);
      notes.warnings.push_back(std::format("{}: Hadoop 3.5 has no setting {}, and ignores it.{}",
                                           properties_.place(full), full,
                                           meant.empty() ? "" : std::format(" Did you mean {}?", meant)));
    }
  }

  const Properties& properties_;
  std::vector<std::string_view> known_;
};

void warn_of_shared_names(const CapacitySettings& settings, Notes& notes) {
  if (!settings.preemption->within_queues && !settings.preemption->balances) return;
  std::map<std::string_view, int> uses;
  for (const QueueSettings& queue : settings.queues) ++uses[queue.name];
  std::vector<std::string> paths;
  for (const QueueSettings& queue : settings.queues) {
    if (queue.leaf && uses[queue.name] > 1) paths.push_back(queue.path);
  }
  if (paths.empty()) return;
  notes.warnings.push_back(std::format(
      "With balancing or preemption within queues, Hadoop gives up any round that would take from a leaf whose name "
      "another queue has too. Rename {}.",
      list_some(paths)));
}

}  // namespace

void read_monitors(const Properties& properties, CapacitySettings& settings, Notes& notes) {
  if (!properties.get_bool(kMonitorsKey, false)) {
    if (!properties.keys_with_prefix(kPrefix).empty() && !properties.contains(kMonitorsKey)) {
      notes.warnings.push_back(std::format("The preemption settings have no effect unless {} is true.", kMonitorsKey));
    }
    return;
  }
  std::vector<std::string> policies = properties.get_list(kPoliciesKey);
  if (!properties.contains(kPoliciesKey)) policies = {".ProportionalCapacityPreemptionPolicy"};
  for (const std::string& policy : policies) {
    if (policy.ends_with(".ProportionalCapacityPreemptionPolicy")) {
      settings.preemption = PreemptionReader(properties).read(notes);
      warn_of_shared_names(settings, notes);
    } else if (policy.ends_with(".QueueManagementDynamicEditPolicy")) {
      settings.queue_management_ms = properties.get_between(
          "yarn.resourcemanager.monitor.capacity.queue-management.monitoring-interval", 1500, 1, kMaxTimeMs);
    } else if (policy.ends_with(".AutoCreatedQueueDeletionPolicy")) {
      settings.queue_expiry_ms =
          kSecondMs * properties.get_between(capacity_key("auto-queue-creation-v2.queue-expiration-time"), 300, 1,
                                             kMaxTimeMs / kSecondMs);
    } else if (!policy.empty()) {
      notes.warnings.push_back(
          std::format("{} names {}, which is not modelled and does not run.", kPoliciesKey, policy));
    }
  }
}

}  // namespace yardage
