#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "base/time.h"

namespace yardage {

struct Scenario;

inline constexpr std::string_view kReservationSystemKey = "yarn.resourcemanager.reservation-system.enable";
inline constexpr std::string_view kMaxPeriodicityKey = "yarn.resourcemanager.reservation-system.max-periodicity";
// After a plan's own name, that of the queue for its jobs with no reservation.
inline constexpr std::string_view kDefaultQueueSuffix = "-default";

// Of one reservable queue.
struct PlanSettings {
  bool tries_aligned = true;  // AlignedPlannerWithGreedy, or else GreedyReservationAgent.
  bool limits_users = true;   // CapacityOverTimePolicy, or else NoOverCommitPolicy.
  float most_at_once = 1;     // These two are the shares of the plan that one user may reserve.
  float most_on_average = 1;
  TimeMs window_ms = kDayMs;    // Over which that average is taken.
  bool moves_on_expiry = true;  // Or else jobs that outlast their reservation are killed.
};

struct ReservationSettings {
  bool enabled = false;
  TimeMs step_ms = kSecondMs;  // Of the plans and their follower.
  TimeMs longest_period_ms = kDayMs;
  bool favours_early = true;
  std::int32_t smoothness = 10;
  std::map<std::string, PlanSettings, std::less<>> plans;  // By path.
};

// Comes after the scheduler's own settings. Throws InputError for an agent or a policy that is not Hadoop's.
ReservationSettings read_reservation_settings(const Scenario& scenario);

}  // namespace yardage
