#pragma once

#include "conf/properties.h"
#include "model/notes.h"
#include "model/workload.h"

namespace yardage {

// Adds the Capacity Scheduler properties for a site that has no queue configuration: a leaf for each queue that the
// trace names, with equal shares and no limit on growth. Properties that are already set stay, and the rest fit round
// them. Jobs whose queue name Hadoop could not find or would not accept are pointed at their leaf's full path.
void assume_queues(Workload& workload, Properties& properties, Notes& notes);

}  // namespace yardage
