#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "base/random.h"

namespace yardage {

// Picks places at random, each in proportion to its weight.
class Weights {
 public:
  void add(double weight) { sums_.push_back(total() + weight); }
  double total() const { return sums_.empty() ? 0 : sums_.back(); }

  // Needs a positive total.
  std::size_t pick(Random& random) const {
    const auto place = std::ranges::upper_bound(sums_, random.uniform() * total()) - sums_.begin();
    return std::min(static_cast<std::size_t>(place), sums_.size() - 1);
  }

 private:
  std::vector<double> sums_;
};

struct Distribution {
  enum class Shape : std::uint8_t { kConstant, kLogNormal, kNormal, kDiscrete };
  Shape shape = Shape::kConstant;
  double mean = 0;  // Of the values themselves, also for a log-normal.
  double deviation = 0;
  std::vector<double> values;
  Weights weights;

  double draw(Random& random) const {
    if (shape == Shape::kConstant) return mean;
    if (shape == Shape::kDiscrete) return values[weights.pick(random)];
    if (shape == Shape::kNormal) return random.normal(mean, deviation);
    const double log_variance = std::log1p(deviation / mean * (deviation / mean));
    return random.log_normal(std::log(mean) - log_variance / 2, std::sqrt(log_variance));
  }
};

}  // namespace yardage
