#include "matrix/block/product.h"

#include <cblas.h>
#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "matrix/block/vectorised.h"

namespace yardage::matrix {
namespace {

YARDAGE_VECTORISED bool is_finite(const Block& block) {
  constexpr std::uint64_t kExponent = std::uint64_t{0x7ff} << 52;
  std::uint64_t overflow = 0;
  for (const double value : block.values())
    overflow |= (std::bit_cast<std::uint64_t>(value) & kExponent) + (std::uint64_t{1} << 52);
  return overflow >> 63 == 0 && std::isfinite(block.fill());
}

// Cells that are not stored may be skipped only if they are zero and meet finite numbers.
Block for_product(const Block& block, const Block& other) {
  return block.is_dense() || (block.fill() == 0 && is_finite(other)) ? block : block.dense();
}

CBLAS_TRANSPOSE flag(bool transposed) { return transposed ? CblasTrans : CblasNoTrans; }

// For each stored cell, adds that multiple of a row of `in` to a row of `out`.
YARDAGE_VECTORISED void add_scaled_rows(const Block& sparse, bool transposed, const double* __restrict in,
                                        double* __restrict out, std::int64_t width) {
  sparse.for_each_stored([&](std::int32_t row, std::int32_t col, double factor) {
    const double* from = in + (transposed ? row : col) * width;
    double* to = out + (transposed ? col : row) * width;
    for (std::int64_t at = 0; at < width; ++at) to[at] += factor * from[at];
  });
}

}  // namespace

Product::Product(Factor left, Factor right)
    : rows_(left.rows()),
      inner_(left.cols()),
      cols_(right.cols()),
      left_(for_product(left.block, right.block)),
      right_(for_product(right.block, left.block)),
      left_transposed_(left.transposed),
      right_transposed_(right.transposed) {
  check(inner_ == right.rows(), "the factors of a product fit");
  if (right_transposed_ && !(left_.is_dense() && right_.is_dense())) {
    right_ = right_.transposed();
    right_transposed_ = false;
  }
}

// Calls visit(row, inner, value).
template <typename Visit>
void Product::for_each_left(const Visit& visit) const {
  if (!left_transposed_) return left_.for_each_stored(visit);
  left_.for_each_stored([&](std::int32_t inner, std::int32_t row, double value) { visit(row, inner, value); });
}

// Calls visit(row, col, term), for a sparse right factor.
template <typename Visit>
void Product::for_each_term(const Visit& visit) const {
  const std::int32_t* starts = right_.pattern().starts.data();
  const std::int32_t* cols = right_.pattern().cols.data();
  const double* values = right_.data();
  for_each_left([&](std::int32_t row, std::int32_t inner, double value) {
    for (std::int32_t at = starts[inner]; at < starts[inner + 1]; ++at) visit(row, cols[at], value * values[at]);
  });
}

bool Product::is_sparse() const {
  if (left_.is_constant() || right_.is_constant()) return true;
  if (!right_.is_sparse()) return false;
  constexpr std::int64_t kOneIn = 32;
  const std::vector<std::int32_t>& starts = right_.pattern().starts;
  std::int64_t terms = 0;
  for_each_left(
      [&](std::int32_t /*row*/, std::int32_t inner, double /*value*/) { terms += starts[inner + 1] - starts[inner]; });
  return terms * kOneIn < std::int64_t{rows_} * cols_;
}

void Product::list_terms(std::vector<Cell>& terms) const {
  if (!right_.is_sparse()) return;
  // Adding 0 turns -0 into what a dense sum would give.
  for_each_term([&](std::int32_t row, std::int32_t col, double term) { terms.push_back({row, col, term + 0}); });
}

void Product::compute(double* out, bool adds) const {
  if (left_.is_dense() && right_.is_dense()) return compute_dense(out, adds);
  if (!adds) std::fill_n(out, std::int64_t{rows_} * cols_, 0);
  if (right_.is_sparse()) {
    for_each_term([&](std::int64_t row, std::int32_t col, double term) { out[row * cols_ + col] += term; });
  } else if (right_.is_dense() && cols_ == 1) {
    for_each_left(
        [&](std::int32_t row, std::int32_t inner, double value) { out[row] += value * right_.data()[inner]; });
  } else if (right_.is_dense()) {
    add_scaled_rows(left_, left_transposed_, right_.data(), out, cols_);
  }
}

void Product::compute_dense(double* out, bool adds) const {
  const double kept = adds ? 1 : 0;
  if (cols_ == 1) {
    cblas_dgemv(CblasRowMajor, flag(left_transposed_), left_.rows(), left_.cols(), 1, left_.data(), left_.cols(),
                right_.data(), 1, kept, out, 1);
  } else if (rows_ == 1) {
    cblas_dgemv(CblasRowMajor, flag(!right_transposed_), right_.rows(), right_.cols(), 1, right_.data(), right_.cols(),
                left_.data(), 1, kept, out, 1);
  } else if (left_.data() == right_.data() && left_.rows() == right_.rows() && left_transposed_ != right_transposed_) {
    const Values upper(std::int64_t{rows_} * rows_);
    cblas_dsyrk(CblasRowMajor, CblasUpper, flag(left_transposed_), rows_, inner_, 1, left_.data(), left_.cols(), 0,
                upper.data(), rows_);
    for (std::int64_t row = 0; row < rows_; ++row) {
      for (std::int64_t col = 0; col < rows_; ++col) {
        out[row * rows_ + col] =
            (adds ? out[row * rows_ + col] : 0) + upper[std::min(row, col) * rows_ + std::max(row, col)];
      }
    }
  } else {
    cblas_dgemm(CblasRowMajor, flag(left_transposed_), flag(right_transposed_), rows_, cols_, inner_, 1, left_.data(),
                left_.cols(), right_.data(), right_.cols(), kept, out, cols_);
  }
}

}  // namespace yardage::matrix
