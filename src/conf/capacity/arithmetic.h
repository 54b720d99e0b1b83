#pragma once

#include <algorithm>
#include <span>

#include "model/calculator.h"

namespace yardage {

// Calculator for whole Resources, with the choice of calculator left to run time. Under the default one, comparisons
// go by memory but vcores are carried along, as they are in Hadoop.
class Arithmetic {
 public:
  Arithmetic(bool dominant, const Resources& cluster) : dominant_(dominant), all_(cluster, {}) {}

  bool dominant() const { return dominant_; }
  const Resources& cluster() const { return all_.cluster(); }

  bool less(const Resources& left, const Resources& right) const {
    if (!dominant_) return left.memory_mb() < right.memory_mb();
    // A type that the cluster lacks does not count, unless it lacks them all.
    bool differ = cluster() == Resources{};
    for (std::size_t type = 0; type < kMaxResourceTypes; ++type)
      differ |= cluster()[type] != 0 && left[type] != right[type];
    return differ && all_.less(left, right);
  }
  bool positive(const Resources& value) const { return less({}, value); }

  // These pick one of the two whole, and the first on a tie.
  Resources lesser(const Resources& first, const Resources& second) const {
    return less(second, first) ? second : first;
  }
  Resources greater(const Resources& first, const Resources& second) const {
    return less(first, second) ? second : first;
  }

  bool fits(const Resources& part, const Resources& room) const {
    return dominant_ ? part.fits_in(room) : part.memory_mb() <= room.memory_mb();
  }

  // Whether there is none of some type that counts, among the first `types`.
  bool lacks_any(const Resources& amounts, std::size_t types) const {
    return std::ranges::any_of(std::span(amounts.amounts).first(dominant_ ? types : 1),
                               [](std::int64_t amount) { return amount <= 0; });
  }

  // The ratio of the two dominant shares. It is not finite where `whole` is zero.
  float divide(const Resources& part, const Resources& whole) const {
    return dominant_ ? all_.share_ratio(part, whole)
                     : Calculator<1>::ratio(Amounts<1>::from(part), Amounts<1>::from(whole));
  }

  static Resources scale(const Resources& value, double factor) {
    return Calculator<kMaxResourceTypes>::scale(value, factor);
  }

 private:
  bool dominant_;
  Calculator<kMaxResourceTypes> all_;
};

}  // namespace yardage
