#include "conf/assumed_plans.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "base/words.h"
#include "conf/capacity/catalog.h"
#include "conf/capacity/keys.h"
#include "conf/fair/fair_settings.h"
#include "conf/fair/keys.h"
#include "conf/keys.h"

namespace yardage {

bool assume_plans(std::span<const Reservation> reservations, const Scenario& scenario, Properties& properties,
                  Notes& notes) {
  if (reservations.empty()) return false;
  std::vector<std::string> keys;
  const auto turn_on = [&](const std::string& key) {
    if (assume(properties, key, "true")) keys.push_back(key);
  };
  turn_on(std::string(kReservationSystemKey));
  if (scenario.capacity) {
    const Catalog catalog(scenario);
    for (const Reservation& reservation : reservations) {
      const QueueEntry* queue = catalog.find(reservation.queue);
      if (queue != nullptr && queue->leaf && queue->origin == Creation::kListed)
        turn_on(capacity_key(queue->path, "reservable"));
    }
  } else if (scenario.fair) {
    std::set<std::string> created;
    for (const Reservation& reservation : reservations) {
      const std::string path = under_root(reservation.queue);
      const auto queue = scenario.fair->queues.find(path);
      const bool creates = !properties.contains(fair_key("root", "queues")) && std::ranges::count(path, '.') == 1;
      if (creates) created.insert(path.substr(path.find('.') + 1));
      if (creates || (queue != scenario.fair->queues.end() && queue->second.leaf))
        turn_on(fair_key(path, "reservation"));
    }
    if (!created.empty()) {
      assume(properties, fair_key("root", "queues"),
             created | std::views::join_with(',') | std::ranges::to<std::string>());
      assume(properties, std::string(kFairPrefix) + "defaultQueueSchedulingPolicy", "drf");
      notes.assumptions.emplace_back("With no queues declared, the reservations' are, and the policy is drf.");
    }
  }
  if (!keys.empty()) {
    notes.assumptions.push_back(std::format("For the reservations, these are true: {}.", list_some(keys)));
  }
  return !keys.empty();
}

}  // namespace yardage
