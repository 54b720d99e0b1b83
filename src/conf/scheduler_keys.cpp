#include "conf/scheduler_keys.h"

#include <array>
#include <utility>

#include "conf/capacity/keys.h"
#include "conf/fair/keys.h"

namespace yardage {

std::optional<SchedulerKind> owner_of(std::string_view key) {
  constexpr auto kOwners = std::to_array<std::pair<std::string_view, SchedulerKind>>({
      {"yarn.scheduler.capacity.", SchedulerKind::kCapacity},
      {"yarn.resourcemanager.monitor.capacity.", SchedulerKind::kCapacity},
      {"yarn.resourcemanager.scheduler.monitor.", SchedulerKind::kCapacity},
      {"yarn.scheduler.fair.", SchedulerKind::kFair},
      {kFairPrefix, SchedulerKind::kFair},
  });
  for (const auto& [prefix, owner] : kOwners) {
    if (key.starts_with(prefix)) return owner;
  }
  return std::nullopt;
}

std::string full_key(std::string_view typed, SchedulerKind scheduler) {
  if (!is_short_key(typed)) return std::string(typed);
  return scheduler == SchedulerKind::kFair ? fair_key(typed) : capacity_key(typed);
}

}  // namespace yardage
