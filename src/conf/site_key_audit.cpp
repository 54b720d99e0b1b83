#include "conf/site_key_audit.h"

#include <algorithm>
#include <array>
#include <format>

#include "base/error.h"
#include "base/words.h"
#include "conf/capacity/monitors.h"
#include "conf/keys.h"
#include "conf/scheduler_keys.h"

namespace yardage {
namespace {

constexpr auto kSiteKeys = std::to_array<std::string_view>({
    key::kContainerMemory,
    key::kIncrementMemory,
    key::kMasterMemory,
    key::kMaximumMemory,
    key::kMaximumVcores,
    key::kMinimumMemory,
    key::kMinimumVcores,
    key::kOpportunistic,
    key::kResourceTypes,
    key::kSchedulerClass,
    kMonitorsKey,
    kMaxPeriodicityKey,
    kReservationSystemKey,
    "hadoop.user.group.static.mapping.overrides",
    "mapreduce.job.reduce.slowstart.completedmaps",
    "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms",
    "yarn.cluster.max-application-priority",
    "yarn.node-labels.enabled",
    "yarn.nodemanager.resource.cpu-vcores",
    "yarn.nodemanager.resource.memory-mb",
    "yarn.resourcemanager.application-timeouts.monitor.interval-ms",
    "yarn.resourcemanager.monitor.capacity.queue-management.monitoring-interval",
    "yarn.resourcemanager.node-labels.am.allow-non-exclusive-allocation",
    "yarn.resourcemanager.node-labels.am.default-node-label-expression",
    "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms",
    "yarn.resourcemanager.scheduler.monitor.policies",
    "yarn.scheduler.increment-allocation-vcores",
    "yarn.scheduler.queue-placement-rules",
    "yarn.scheduler.reservation-threshold.increment-multiple",
    "yarn.sls.am.container.vcores",
    "yarn.sls.am.heartbeat.interval.ms",
    "yarn.sls.container.vcores",
    "yarn.sls.metrics.record.interval.ms",
    "yarn.sls.metrics.switch",
    "yarn.sls.nm.heartbeat.interval.ms",
    "yarn.sls.nm.memory.mb",
    "yarn.sls.nm.vcores",
});

// Under these, Hadoop has no keys but those above.
constexpr auto kClosedPrefixes = std::to_array<std::string_view>({
    "yarn.resourcemanager.scheduler.monitor.",
    "yarn.scheduler.increment-allocation-",
    "yarn.scheduler.maximum-allocation-",
    "yarn.scheduler.minimum-allocation-",
});

// Elsewhere a site has hundreds of keys that are not about scheduling, and some are only a few letters from these.
constexpr std::size_t kMostEditsOfSlip = 2;

bool is_switch(std::string_view key) {
  constexpr auto kEndings = std::to_array<std::string_view>({"enable", "enabled", "preemption", "assignmultiple"});
  return std::ranges::any_of(kEndings, [&](std::string_view ending) { return key.ends_with(ending); });
}

}  // namespace

std::string suggest_site_key(std::string_view key) {
  const std::string_view meant = closest_spelling(key, kSiteKeys);
  return meant.empty() ? "" : std::format(" Did you mean {}?", meant);
}

void warn_of_slips(const Properties& all, Notes& notes) {
  for (const std::string& key : all.keys_with_prefix("")) {
    const bool kept = bears_on_scheduling(key);
    if (kept && is_switch(key) && !key.starts_with("yardage.") && all.get_bool(key, true) != all.get_bool(key, false)) {
      notes.warnings.push_back(
          std::format("{}: {} is neither true nor false, so Hadoop takes its default.", all.place(key), key));
    }
    // A -D that is not kept has its own warning, and the Capacity Scheduler's many keys have theirs.
    if ((!kept && is_option(all.place(key))) || key.starts_with("yarn.scheduler.capacity.") ||
        std::ranges::contains(kSiteKeys, key))
      continue;
    const bool closed =
        std::ranges::any_of(kClosedPrefixes, [&](std::string_view prefix) { return key.starts_with(prefix); });
    if (closed || !closest_spelling(key, kSiteKeys, kMostEditsOfSlip).empty()) {
      notes.ignore(key, std::format("{}: Hadoop 3.5 has no setting {}, and ignores it.{}", all.place(key), key,
                                    suggest_site_key(key)));
    }
  }
}

void warn_of_other_schedulers_keys(const Properties& all, Notes& notes) {
  for (const std::string& key : all.keys_with_prefix("")) {
    const std::optional<SchedulerKind> owner = owner_of(key);
    if (!owner || !is_option(all.place(key)) || owner == read_scheduler_kind(all)) continue;
    notes.ignore(
        key, std::format("{} {} has no effect without --scheduler {}.", all.place(key), key, scheduler_name(*owner)));
  }
}

void require_read(const Notes& notes, const std::string& key) {
  const auto ignored = notes.ignored_keys.find(key);
  if (ignored != notes.ignored_keys.end()) throw InputError(key, "nothing reads it", ignored->second);
}

}  // namespace yardage
