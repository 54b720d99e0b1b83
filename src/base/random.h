#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

namespace yardage {

// SplitMix64 with its own distributions, since the standard library's differ between implementations.
class Random {
 public:
  // Each purpose and entity has a stream of its own, so adding a node or a job moves no other draw.
  explicit Random(std::uint64_t seed, std::string_view purpose = {}, std::uint64_t entity = 0) : state_(seed) {
    for (const char letter : purpose) state_ = next() ^ static_cast<unsigned char>(letter);
    state_ = next() ^ entity;
    state_ = next();
  }

  std::uint64_t next() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // In [0, count), for a positive count.
  std::int64_t below(std::int64_t count) {
    return static_cast<std::int64_t>((static_cast<__uint128_t>(next()) * static_cast<std::uint64_t>(count)) >> 64);
  }
  // In [low, high].
  std::int64_t between(std::int64_t low, std::int64_t high) { return low + below(high - low + 1); }
  // In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  bool chance(double probability) { return uniform() < probability; }

  double exponential(double mean) { return -mean * std::log1p(-uniform()); }
  double normal(double mean, double deviation) {
    const double radius = std::sqrt(exponential(2));
    return mean + deviation * radius * std::cos(2 * std::numbers::pi * uniform());
  }
  // `mu` and `sigma` describe the logarithm.
  double log_normal(double mu, double sigma) { return std::exp(normal(mu, sigma)); }

 private:
  std::uint64_t state_;
};

}  // namespace yardage
