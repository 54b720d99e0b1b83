#pragma once

#include <cstddef>
#include <cstdint>
#include <format>
#include <limits>
#include <string_view>

#include "base/error.h"
#include "base/words.h"

namespace yardage {

inline constexpr std::int32_t kNoAppLimit = std::numeric_limits<std::int32_t>::max();
inline constexpr std::size_t kMaxQueueDepth = 64;  // Levels below the root.
inline constexpr std::size_t kMaxQueueCount = 100'000;

// For the queue that brings the count to `count`.
inline void check_queue_limits(std::string_view place, std::size_t count, std::size_t depth) {
  if (depth > kMaxQueueDepth) {
    throw InputError(place, std::format("queues nest more than {} levels deep", kMaxQueueDepth), "Flatten the tree");
  }
  if (count > kMaxQueueCount) {
    throw InputError(place, std::format("there are more than {}", count_of(kMaxQueueCount, "queue")),
                     "Leave out those that the workload does not use");
  }
}

}  // namespace yardage
