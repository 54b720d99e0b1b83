#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "conf/properties.h"
#include "model/resources.h"

namespace yardage {

// More than any cluster has, and far enough below 2^63 to be added to.
inline constexpr std::int64_t kUnbounded = std::int64_t{1} << 60;

// An amount in an allocation file: so much of each type, or a share of the cluster's.
struct FairAmount {
  Resources absolute = Resources::filled(kUnbounded);
  std::optional<std::array<double, kMaxResourceTypes>> fractions;

  Resources of(const Resources& cluster) const;
};

// Takes "2048 mb, 4 vcores", "memory-mb=2048, vcores=4", "50%", "50% memory, 25% cpu" and "memory-mb=50%, vcores=25%".
// In a list of names and numbers, a type that is left out gets `missing`. For vcores, Hadoop cuts "unbounded"
// to 32 bits, which makes it -1.
FairAmount read_fair_amount(const Properties& properties, std::string_view key, const ResourceNames& names,
                            std::int64_t missing = kUnbounded);

}  // namespace yardage
