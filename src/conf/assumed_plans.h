#pragma once

#include <span>

#include "conf/scenario.h"

namespace yardage {

// Turns on what reservations need and the user has left unset: the reservation system, and their queues' plans.
// `scenario` was made from `properties`. Returns whether anything was set.
bool assume_plans(std::span<const Reservation> reservations, const Scenario& scenario, Properties& properties,
                  Notes& notes);

}  // namespace yardage
