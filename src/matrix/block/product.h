#pragma once

#include "matrix/block/block.h"

namespace yardage::matrix {

struct Factor {
  const Block& block;
  bool transposed = false;

  std::int32_t rows() const { return transposed ? block.cols() : block.rows(); }
  std::int32_t cols() const { return transposed ? block.rows() : block.cols(); }
};

// A matrix product that is yet to be worked out. Zero times NaN or infinity is NaN, however the zero is stored.
class Product {
 public:
  Product(Factor left, Factor right);

  // It has so few terms that a list of them is smaller than a dense block.
  bool is_sparse() const;
  void list_terms(std::vector<Cell>& terms) const;
  // Into all cells, row by row.
  void write(double* out) const { compute(out, false); }
  void add_to(double* out) const { compute(out, true); }

 private:
  void compute(double* out, bool adds) const;
  void compute_dense(double* out, bool adds) const;
  template <typename Visit>
  void for_each_left(const Visit& visit) const;
  template <typename Visit>
  void for_each_term(const Visit& visit) const;

  std::int32_t rows_;
  std::int32_t inner_;
  std::int32_t cols_;
  Block left_;
  Block right_;
  bool left_transposed_;
  bool right_transposed_;
};

}  // namespace yardage::matrix
