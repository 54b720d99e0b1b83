#include "sched/fair/division.h"

#include <algorithm>

namespace yardage::fair {
namespace {

constexpr int kHalvings = 25;

}  // namespace

void divide(std::int64_t total, std::span<Claim> claims) {
  const auto flexible = [](const Claim& claim) { return claim.weight > 0 && claim.maximum > 0; };
  __int128_t most = 0;
  for (Claim& claim : claims) {
    claim.share = flexible(claim) || claim.maximum <= 0 ? 0 : claim.minimum;
    total = std::max<std::int64_t>(total - claim.share, 0);
    if (flexible(claim)) most += __int128_t{claim.maximum} * claim.copies;
  }
  const __int128_t goal = std::min<__int128_t>(total, most);

  // Gives out `rate` for each unit of weight, and returns the sum.
  const auto give = [&](double rate) {
    __int128_t sum = 0;
    for (Claim& claim : claims) {
      if (!flexible(claim)) continue;
      claim.share = static_cast<std::int64_t>(
          std::clamp(claim.weight * rate, static_cast<double>(claim.minimum), static_cast<double>(claim.maximum)));
      sum += __int128_t{claim.share} * claim.copies;
    }
    return sum;
  };
  double low = 0;
  double high = 1;
  while (give(high) < goal) high *= 2;
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle = (low + high) / 2;
    const __int128_t given = give(middle);
    if (given == goal) return;
    (given < goal ? low : high) = middle;
  }
  give(high);
}

}  // namespace yardage::fair
