#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace yardage {

inline constexpr std::size_t kMaxResourceTypes = 8;
inline constexpr std::size_t kMemory = 0;
inline constexpr std::size_t kVcores = 1;
// The most of one resource that a node or a request may state. Sums over the largest cluster still fit 64 bits.
inline constexpr std::int64_t kMaxAmount = std::int64_t{1} << 42;

// What each place of a Resources means. Memory and vcores always come first.
using ResourceNames = std::vector<std::string>;
inline ResourceNames basic_resource_names() { return {"memory-mb", "vcores"}; }

// An amount of each resource type. Places beyond the known types hold zero.
struct Resources {
  std::array<std::int64_t, kMaxResourceTypes> amounts{};

  static constexpr Resources of(std::int64_t memory_mb, std::int64_t vcores) { return {{memory_mb, vcores}}; }

  constexpr std::int64_t memory_mb() const { return amounts[kMemory]; }
  constexpr std::int64_t vcores() const { return amounts[kVcores]; }
  constexpr std::int64_t& operator[](std::size_t type) { return amounts[type]; }
  constexpr std::int64_t operator[](std::size_t type) const { return amounts[type]; }

  constexpr Resources& operator+=(const Resources& other) {
    for (std::size_t type = 0; type < kMaxResourceTypes; ++type) amounts[type] += other[type];
    return *this;
  }
  constexpr Resources& operator-=(const Resources& other) {
    for (std::size_t type = 0; type < kMaxResourceTypes; ++type) amounts[type] -= other[type];
    return *this;
  }
  friend constexpr Resources operator+(Resources left, const Resources& right) { return left += right; }
  friend constexpr Resources operator-(Resources left, const Resources& right) { return left -= right; }
  friend constexpr Resources operator*(Resources left, std::int64_t count) {
    for (std::int64_t& amount : left.amounts) amount *= count;
    return left;
  }
  friend constexpr auto operator<=>(const Resources&, const Resources&) = default;

  // True if no amount is larger than that in `room`.
  constexpr bool fits_in(const Resources& room) const {
    for (std::size_t type = 0; type < kMaxResourceTypes; ++type) {
      if (amounts[type] > room[type]) return false;
    }
    return true;
  }
};

constexpr Resources min_each(Resources left, const Resources& right) {
  for (std::size_t type = 0; type < kMaxResourceTypes; ++type) left[type] = std::min(left[type], right[type]);
  return left;
}

constexpr Resources max_each(Resources left, const Resources& right) {
  for (std::size_t type = 0; type < kMaxResourceTypes; ++type) left[type] = std::max(left[type], right[type]);
  return left;
}

// Such as "2048 MB, 2 vcores, 1 yarn.io/gpu". Extra types with no amount are left out.
std::string describe(const Resources& resources, const ResourceNames& names);

}  // namespace yardage
