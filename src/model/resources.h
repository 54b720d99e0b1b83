#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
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

// An amount of each of the first N resource types. Schedulers count no more types than they compare.
template <std::size_t N>
struct Amounts {
  std::array<std::int64_t, N> amounts{};

  static constexpr Amounts of(std::int64_t memory_mb, std::int64_t vcores) { return {{memory_mb, vcores}}; }
  static constexpr Amounts filled(std::int64_t amount) {
    Amounts result;
    result.amounts.fill(amount);
    return result;
  }
  // Drops types beyond N, and fills those that `other` lacks with zero.
  template <std::size_t M>
  static constexpr Amounts from(const Amounts<M>& other) {
    Amounts result;
    std::copy_n(other.amounts.begin(), std::min(N, M), result.amounts.begin());
    return result;
  }

  constexpr std::int64_t memory_mb() const { return amounts[kMemory]; }
  constexpr std::int64_t vcores() const { return amounts[kVcores]; }
  constexpr std::int64_t& operator[](std::size_t type) { return amounts[type]; }
  constexpr std::int64_t operator[](std::size_t type) const { return amounts[type]; }

  constexpr Amounts& operator+=(const Amounts& other) {
    for (std::size_t type = 0; type < N; ++type) amounts[type] += other[type];
    return *this;
  }
  constexpr Amounts& operator-=(const Amounts& other) {
    for (std::size_t type = 0; type < N; ++type) amounts[type] -= other[type];
    return *this;
  }
  friend constexpr Amounts operator+(Amounts left, const Amounts& right) { return left += right; }
  friend constexpr Amounts operator-(Amounts left, const Amounts& right) { return left -= right; }
  friend constexpr Amounts operator*(Amounts left, std::int64_t count) {
    for (std::int64_t& amount : left.amounts) amount *= count;
    return left;
  }
  friend constexpr auto operator<=>(const Amounts&, const Amounts&) = default;
  friend constexpr bool operator==(const Amounts& left, const Amounts& right) {
    bool same = true;
    for (std::size_t type = 0; type < N; ++type) same &= left[type] == right[type];
    return same;
  }

  // True if no amount is larger than that in `room`.
  constexpr bool fits_in(const Amounts& room) const {
    bool fits = true;
    for (std::size_t type = 0; type < N; ++type) fits &= amounts[type] <= room[type];
    return fits;
  }
};

template <std::size_t N>
constexpr Amounts<N> min_each(Amounts<N> left, const std::type_identity_t<Amounts<N>>& right) {
  for (std::size_t type = 0; type < N; ++type) left[type] = std::min(left[type], right[type]);
  return left;
}

template <std::size_t N>
constexpr Amounts<N> max_each(Amounts<N> left, const std::type_identity_t<Amounts<N>>& right) {
  for (std::size_t type = 0; type < N; ++type) left[type] = std::max(left[type], right[type]);
  return left;
}

// Places beyond the known types hold zero.
using Resources = Amounts<kMaxResourceTypes>;

// Such as "2048 MB, 2 vcores, 1 yarn.io/gpu". Extra types with no amount are left out.
std::string describe(const Resources& resources, const ResourceNames& names);

}  // namespace yardage
