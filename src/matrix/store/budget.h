#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace yardage::matrix {

// Shares out the memory that a run may use, less the program's own. The fifth that is left is the allocator's slack.
class Budget {
 public:
  explicit Budget(std::int64_t bytes) : total_bytes_(bytes), bytes_(std::max(bytes - kProgramBytes, bytes / 2)) {}

  std::int64_t total_bytes() const { return total_bytes_; }
  // For all threads' blocks in hand, combiners and buffers.
  std::int64_t working_bytes() const { return bytes_ / 10 * 3; }
  std::int64_t broadcast_bytes() const { return bytes_ / 10; }

  // For stores, which spill what they may not hold.
  bool try_hold(std::int64_t bytes) {
    if (held_.fetch_add(bytes) + bytes <= bytes_ / 10 * 4) return true;
    release(bytes);
    return false;
  }
  void release(std::int64_t bytes) { held_ -= bytes; }

  std::atomic<std::int64_t> spilled_bytes = 0;

 private:
  static constexpr std::int64_t kProgramBytes = 48 << 20;

  std::int64_t total_bytes_;
  std::int64_t bytes_;
  std::atomic<std::int64_t> held_ = 0;
};

}  // namespace yardage::matrix
