#include "conf/assumed_plans.h"

#include <format>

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
    for (const Reservation& reservation : reservations) {
      const auto queue = scenario.fair->queues.find(under_root(reservation.queue));
      if (queue != scenario.fair->queues.end() && queue->second.leaf) turn_on(fair_key(queue->first, "reservation"));
    }
  }
  if (!keys.empty()) {
    notes.assumptions.push_back(std::format("For the reservations, these are true: {}.", list_some(keys)));
  }
  return !keys.empty();
}

}  // namespace yardage
