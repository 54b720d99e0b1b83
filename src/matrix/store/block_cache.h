#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "matrix/block/block.h"
#include "matrix/block/grid.h"

namespace yardage::matrix {

// Blocks that threads share. Beyond its size it forgets the oldest.
class BlockCache {
 public:
  using Name = std::pair<std::int32_t, Key>;

  explicit BlockCache(std::int64_t most_bytes) : most_bytes_(most_bytes) {}

  std::optional<Block> find(const Name& name) {
    const std::scoped_lock lock(mutex_);
    const auto found = blocks_.find(name);
    return found == blocks_.end() ? std::nullopt : std::optional(found->second);
  }

  void add(const Name& name, const Block& block) {
    constexpr std::int64_t kEntryBytes = 128;
    const std::scoped_lock lock(mutex_);
    if (!blocks_.try_emplace(name, block).second) return;
    order_.push_back(name);
    for (bytes_ += block.bytes() + kEntryBytes; bytes_ > most_bytes_ && order_.size() > 1; order_.pop_front()) {
      bytes_ -= blocks_.extract(order_.front()).mapped().bytes() + kEntryBytes;
    }
  }

 private:
  std::int64_t most_bytes_;
  std::int64_t bytes_ = 0;
  std::mutex mutex_;
  std::map<Name, Block> blocks_;
  std::deque<Name> order_;
};

}  // namespace yardage::matrix
