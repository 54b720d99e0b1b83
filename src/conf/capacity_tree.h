#pragma once

#include <cstddef>
#include <vector>

#include "conf/capacity_settings.h"
#include "conf/properties.h"
#include "conf/queue_limits.h"
#include "model/notes.h"

namespace yardage {

// The queues, depth first, with their names, links and shares of the cluster. Other fields keep their defaults.
std::vector<QueueSettings> read_queue_tree(const Properties& properties, Notes& notes);

}  // namespace yardage
