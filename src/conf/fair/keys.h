#pragma once

#include <array>
#include <format>
#include <string>
#include <string_view>

namespace yardage {

// The properties that stand for an allocation file are named after its elements.
inline constexpr std::string_view kFairPrefix = "yardage.fair.";

inline std::string fair_key(std::string_view setting) { return std::format("{}{}", kFairPrefix, setting); }
inline std::string fair_key(std::string_view path, std::string_view setting) {
  return std::format("{}{}.{}", kFairPrefix, path, setting);
}

inline constexpr auto kFairDefaultElements = std::to_array<std::string_view>({
    "defaultFairSharePreemptionThreshold",
    "defaultFairSharePreemptionTimeout",
    "defaultMinSharePreemptionTimeout",
    "defaultQueueSchedulingPolicy",
    "fairSharePreemptionTimeout",
    "queueMaxAMShareDefault",
    "queueMaxAppsDefault",
    "queueMaxResourcesDefault",
    "reservation-agent",
    "reservation-policy",
    "userMaxAppsDefault",
});

inline constexpr auto kFairQueueElements = std::to_array<std::string_view>({
    "aclAdministerApps",
    "aclSubmitApps",
    "allowPreemptionFrom",
    "fairSharePreemptionThreshold",
    "fairSharePreemptionTimeout",
    "maxAMShare",
    "maxChildResources",
    "maxContainerAllocation",
    "maxResources",
    "maxRunningApps",
    "minResources",
    "minSharePreemptionTimeout",
    "reservation",
    "schedulingPolicy",
    "weight",
});

}  // namespace yardage
