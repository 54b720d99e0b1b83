#include "conf/plan_settings.h"

#include <format>

#include "base/error.h"
#include "conf/capacity/keys.h"
#include "conf/capacity/settings.h"
#include "conf/fair/fair_settings.h"
#include "conf/fair/keys.h"
#include "conf/scenario.h"

namespace yardage {
namespace {

constexpr std::string_view kPackage = "org.apache.hadoop.yarn.server.resourcemanager.reservation.";

bool names_usual_class(const Properties& properties, const std::string& key, std::string_view usual,
                       std::string_view other) {
  const std::string name = properties.get_trimmed(key, std::format("{}{}", kPackage, usual));
  for (const std::string_view known : {usual, other}) {
    if (name == std::format("{}{}", kPackage, known)) return known == usual;
  }
  throw InputError(properties.place(key), std::format("{} is {}, a class that is not modelled", key, name),
                   std::format("Write {0}{1} or {0}{2}", kPackage, usual, other));
}

PlanSettings read_classes(const Properties& properties, const std::string& prefix) {
  return {.tries_aligned = names_usual_class(properties, prefix + "reservation-agent",
                                             "planning.AlignedPlannerWithGreedy", "planning.GreedyReservationAgent"),
          .limits_users = names_usual_class(properties, prefix + "reservation-policy", "CapacityOverTimePolicy",
                                            "NoOverCommitPolicy")};
}

PlanSettings read_capacity_plan(const Properties& properties, std::string_view path) {
  PlanSettings plan = read_classes(properties, capacity_key(path, ""));
  plan.most_at_once = properties.get_float(capacity_key(path, "instantaneous-max-capacity"), 100) / 100;
  plan.most_on_average = properties.get_float(capacity_key(path, "average-capacity"), 100) / 100;
  plan.window_ms = properties.get_between(capacity_key(path, "reservation-window"), plan.window_ms, 1, kMaxTimeMs);
  plan.moves_on_expiry = properties.get_bool(capacity_key(path, "reservation-move-on-expiry"), true);
  return plan;
}

}  // namespace

ReservationSettings read_reservation_settings(const Scenario& scenario) {
  const Properties& properties = scenario.properties;
  const auto key = [](std::string_view name) {
    return std::format("yarn.resourcemanager.reservation-system.{}", name);
  };
  ReservationSettings settings;
  settings.enabled = properties.get_bool(kReservationSystemKey, false);
  settings.step_ms = properties.get_between(key("planfollower.time-step"), settings.step_ms, 1, kDayMs);
  settings.longest_period_ms = properties.get_between(kMaxPeriodicityKey, settings.longest_period_ms, 1, 366 * kDayMs);
  settings.favours_early = properties.get_bool(key("favor-early-allocation"), true);
  settings.smoothness =
      static_cast<std::int32_t>(properties.get_between(key("smoothness-factor"), settings.smoothness, 1, 10'000));
  if (scenario.capacity) {
    for (const QueueSettings& queue : scenario.capacity->queues) {
      if (queue.reservable) settings.plans[queue.path] = read_capacity_plan(properties, queue.path);
    }
  } else if (scenario.fair) {
    for (const auto& [path, queue] : scenario.fair->queues) {
      if (queue.reservable) settings.plans[path] = read_classes(properties, std::string(kFairPrefix));
    }
  }
  return settings;
}

}  // namespace yardage
