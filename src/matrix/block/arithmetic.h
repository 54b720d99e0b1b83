#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace yardage::matrix {

// A sum with the rounding error that it has gathered, as in Kahan's summation. This form has no branch, and is exact
// whichever term is larger.
inline void add_compensated(double& sum, double& correction, double term) {
  const double next = sum + term;
  const double taken = next - sum;
  correction += (sum - (next - taken)) + (term - taken);
  sum = next;
}

// An infinite sum has a NaN for its correction.
inline double corrected(double sum, double correction) { return std::isfinite(sum) ? sum + correction : sum; }

// As IEEE 754's minimum and maximum: NaN wins, and -0 is below +0.
inline double minimum(double left, double right) {
  const double one = left < right ? left : right;
  const double other = right < left ? right : left;
  // The two differ only for zeros and NaN, and joining their bits gives the right answer for both.
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(one) | std::bit_cast<std::uint64_t>(other));
}

inline double maximum(double left, double right) { return -minimum(-left, -right); }

}  // namespace yardage::matrix
