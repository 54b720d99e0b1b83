#pragma once

#include <cstddef>

namespace yardage {

inline constexpr std::size_t kCacheLineBytes = 64;

// Starts loading the first `lines` cache lines at an address, which need not be valid. A large run's live jobs do not
// fit in the cache, and a miss costs as much as a whole scheduling decision.
inline void prefetch(const void* address, std::size_t lines = 1) {
  for (std::size_t line = 0; line < lines; ++line) {
    __builtin_prefetch(static_cast<const char*>(address) + line * kCacheLineBytes);
  }
}

}  // namespace yardage
