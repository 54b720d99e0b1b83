#pragma once

#include "model/history.h"

namespace yardage {

// The estimate as stages that follow one another from time zero. It recurs if the pipeline has a period that it fits
// in, and is then stretched to cover runs that begin as late as they have. It has no queue yet.
Reservation reservation_for(const Estimate& estimate, bool recurs, Notes& notes);

}  // namespace yardage
