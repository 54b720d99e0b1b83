#pragma once

#include <optional>

#include "conf/node_list.h"
#include "conf/properties.h"
#include "model/cluster.h"
#include "model/notes.h"
#include "model/workload.h"

namespace yardage {

// The cluster of a run: `given` if there is one, else the trace's own, else one sized from the load. Amounts that
// nothing states come from `properties`, or are assumed and noted.
Cluster choose_cluster(const std::optional<NodeList>& given, const Workload& workload, const Properties& properties,
                       Notes& notes);

}  // namespace yardage
