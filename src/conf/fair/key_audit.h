#pragma once

#include "conf/fair/fair_settings.h"

namespace yardage {

// Warns of each Fair Scheduler key that the run will not obey. Throws InputError for a yardage.fair.* key that stands
// for nothing, since only a slip can have made it.
void audit_fair_keys(const Properties& properties, const FairSettings& settings, Notes& notes);

}  // namespace yardage
