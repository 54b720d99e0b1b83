#pragma once

#include <string_view>

#include "conf/properties.h"
#include "conf/scenario.h"
#include "model/notes.h"
#include "model/resources.h"

namespace yardage {

// The largest container that the queue at `path` allows. It may pass its parent's, `inherited`, but not the cluster's.
Resources read_queue_maximum_allocation(const Properties& properties, const YarnSettings& yarn, std::string_view path,
                                        const Resources& inherited, Notes& notes);

}  // namespace yardage
