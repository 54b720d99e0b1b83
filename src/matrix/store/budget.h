#pragma once

#include <atomic>
#include <cstdint>

namespace yardage::matrix {

// Shares out the memory that a run may use. The fifth that is left is for the program itself and its allocator.
class Budget {
 public:
  explicit Budget(std::int64_t bytes) : bytes_(bytes) {}

  std::int64_t total_bytes() const { return bytes_; }
  // For all threads' blocks in hand, combiners and buffers.
  std::int64_t working_bytes() const { return bytes_ / 10 * 3; }
  std::int64_t broadcast_bytes() const { return bytes_ / 10; }

  // For stores, which spill what they may not hold.
  bool try_hold(std::int64_t bytes) {
    if ((held_ += bytes) <= bytes_ / 10 * 4) return true;
    release(bytes);
    return false;
  }
  void release(std::int64_t bytes) { held_ -= bytes; }

  std::atomic<std::int64_t> spilled_bytes = 0;

 private:
  std::int64_t bytes_;
  std::atomic<std::int64_t> held_ = 0;
};

}  // namespace yardage::matrix
