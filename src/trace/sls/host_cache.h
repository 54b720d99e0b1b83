#pragma once

#include <ankerl/unordered_dense.h>

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "model/workload_builder.h"

namespace yardage {

// Stands before WorkloadBuilder::host. A trace streaming by keeps the builder's table out of the processor's caches,
// where a look-up costs three misses in a row. Here it costs one, and those of a whole job overlap.
class HostCache {
 public:
  explicit HostCache(WorkloadBuilder& builder) : builder_(builder) {}

  // Valid until the next call.
  std::span<const HostId> ids_of(std::span<const std::string_view> paths) {
    if (slots_.empty() && !paths.empty()) slots_.resize(kSlots);
    ids_.clear();
    for (const std::string_view path : paths) {
      const auto slot = static_cast<HostId>(ankerl::unordered_dense::hash<std::string_view>()(path) % kSlots);
      __builtin_prefetch(&slots_[slot]);
      ids_.push_back(slot);
    }
    for (std::size_t at = 0; at < paths.size(); ++at) ids_[at] = look_up(paths[at], slots_[ids_[at]]);
    return ids_;
  }

 private:
  static constexpr std::size_t kSlots = 1 << 16;

  struct alignas(64) Slot {
    HostId id = 0;
    std::uint8_t length = 0;  // 0 while unused; no path is empty.
    std::array<char, 59> path{};
  };

  HostId look_up(std::string_view path, Slot& slot) {
    if (std::string_view(slot.path.data(), slot.length) == path) return slot.id;
    const HostId id = builder_.host(path);
    if (path.size() <= slot.path.size()) {
      slot.id = id;
      slot.length = static_cast<std::uint8_t>(path.copy(slot.path.data(), path.size()));
    }
    return id;
  }

  WorkloadBuilder& builder_;
  std::vector<Slot> slots_;
  std::vector<HostId> ids_;
};

}  // namespace yardage
