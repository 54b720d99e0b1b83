#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <tuple>

#include "conf/fair/fair_settings.h"
#include "model/calculator.h"

namespace yardage::fair {

// A queue's or an application's place among its siblings: the smallest is served first.
template <std::size_t N>
struct Rank {
  int tier = 0;
  std::array<double, std::max<std::size_t>(N, 3)> terms{};  // One that is not a number ties with any other.
  TimeMs start_ms = 0;
  std::string_view name;

  friend bool operator<(const Rank& left, const Rank& right) {
    if (left.tier != right.tier) return left.tier < right.tier;
    for (std::size_t term = 0; term < left.terms.size(); ++term) {
      if (left.terms[term] < right.terms[term]) return true;
      if (left.terms[term] > right.terms[term]) return false;
    }
    return std::tie(left.start_ms, left.name) < std::tie(right.start_ms, right.name);
  }
};

// What a policy looks at, in a queue and in an application alike.
template <std::size_t N>
struct Claimant {
  Rank<N> rank;
  Amounts<N> used;
  Amounts<N> demand;  // As of the last update, like `share`.
  Amounts<N> share;
  Amounts<N> minimum;
  float weight = 1;
};

// Hadoop's subtraction, which stops memory and vcores at zero but lets other types go below.
template <std::size_t N>
Amounts<N> less_down_to_zero(Amounts<N> left, const Amounts<N>& right) {
  left -= right;
  for (const std::size_t type : {kMemory, kVcores}) left[type] = std::max<std::int64_t>(left[type], 0);
  return left;
}

// The arithmetic of the three policies, at Hadoop's precision.
template <std::size_t N>
class Policies {
 public:
  using Vec = Amounts<N>;

  explicit Policies(const Vec& cluster) : calculator_(cluster, {}) {}

  const Vec& cluster() const { return calculator_.cluster(); }

  void rank(FairPolicy policy, Claimant<N>& claimant) const {
    if (policy == FairPolicy::kFair) rank_by_memory(claimant);
    if (policy == FairPolicy::kDominant) rank_by_dominant_share(claimant);
  }

  bool less(FairPolicy policy, const Vec& left, const Vec& right) const {
    return policy == FairPolicy::kDominant ? calculator_.less(left, right) : left.memory_mb() < right.memory_mb();
  }
  // Unlike `less`, this looks at dominant shares alone.
  bool below(FairPolicy policy, const Vec& used, const Vec& share) const {
    return policy == FairPolicy::kDominant ? dominant_share(used) < dominant_share(share)
                                           : used.memory_mb() < share.memory_mb();
  }

 private:
  static void rank_by_memory(Claimant<N>& claimant) {
    const auto used = static_cast<double>(claimant.used.memory_mb());
    const auto promised = static_cast<double>(std::min(claimant.minimum.memory_mb(), claimant.demand.memory_mb()));
    const bool needy = used < promised;
    const bool weighs = claimant.weight > 0;
    claimant.rank.tier = (claimant.demand.memory_mb() == 0 ? 2 : 0) + (needy ? 0 : 1);
    claimant.rank.terms = {needy ? used / promised : 0, weighs ? -1.0 : -claimant.weight,
                           weighs ? used / claimant.weight : used};
  }

  void rank_by_dominant_share(Claimant<N>& claimant) const {
    using Real = std::conditional_t<N == 2, double, float>;
    std::array<Real, N> shares{};
    std::array<std::size_t, N> falling{};
    for (std::size_t type = 0; type < N; ++type) {
      if (cluster()[type] > 0)
        shares[type] = static_cast<Real>(claimant.used[type]) / static_cast<Real>(cluster()[type]);
      std::size_t place = type;
      for (; place > 0 && shares[falling[place - 1]] < shares[type]; --place) falling[place] = falling[place - 1];
      falling[place] = type;
    }
    const bool needy = claimant.used[falling[0]] < claimant.minimum[falling[0]];
    claimant.rank.tier = needy ? 0 : 1;
    for (std::size_t term = 0; const std::size_t type : falling) {
      claimant.rank.terms[term++] =
          needy ? static_cast<Real>(claimant.used[type]) / static_cast<Real>(claimant.minimum[type])
                : shares[type] / claimant.weight;
    }
  }

  double dominant_share(const Vec& amount) const {
    double largest = 0;
    for (std::size_t type = 0; type < N; ++type) {
      if (cluster()[type] > 0)
        largest = std::max(largest, static_cast<double>(amount[type]) / static_cast<double>(cluster()[type]));
    }
    return largest;
  }

  Calculator<N> calculator_;
};

}  // namespace yardage::fair
