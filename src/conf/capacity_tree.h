#pragma once

#include <cstddef>
#include <vector>

#include "conf/capacity_settings.h"
#include "conf/properties.h"
#include "model/notes.h"

namespace yardage {

inline constexpr std::size_t kMaxQueueDepth = 64;  // Levels below the root.
inline constexpr std::size_t kMaxQueueCount = 100'000;

// The queues, depth first, with their names, links and shares of the cluster. Other fields keep their defaults.
std::vector<QueueSettings> read_queue_tree(const Properties& properties, Notes& notes);

}  // namespace yardage
