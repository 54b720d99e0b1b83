#pragma once

#include <cstdint>
#include <span>

namespace yardage::fair {

// `copies` siblings with the same claim on one resource type.
struct Claim {
  float weight = 1;
  std::int64_t minimum = 0;
  std::int64_t maximum = 0;
  std::int64_t copies = 1;
  std::int64_t share = 0;  // The answer, for each copy.
};

// Divides `total` by weight, within each claim's bounds. The search stops where Hadoop's does, so shares may add up to
// a little more than the total.
void divide(std::int64_t total, std::span<Claim> claims);

}  // namespace yardage::fair
