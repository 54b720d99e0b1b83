#pragma once

#include <optional>

#include "matrix/block/partial.h"
#include "matrix/block/product.h"

namespace yardage::matrix {

// Folds the partials of one block. A combiner passes on what it has so far, and a reducer finishes it.
class Accumulator {
 public:
  Accumulator(const Folding& folding, std::int32_t rows, std::int32_t cols)
      : folding_(folding), rows_(rows), cols_(cols) {}

  void add(Partial partial);
  // For kSum. Products are added in place, with no correction until they leave.
  void add(const Product& product);
  std::int64_t bytes() const;

  Partial take() &&;
  Block finish() &&;

 private:
  std::int64_t size() const { return std::int64_t{rows_} * cols_; }
  void fold_first();
  void fold(const Partial& partial);
  void place(const Partial& partial);
  void sum(const Partial& partial);
  void merge_moments(const Partial& partial);
  void merge_extremes(const Partial& partial);
  void add_cell(const Cell& cell);
  void make_dense();
  double* corrections();

  Folding folding_;
  std::int32_t rows_;
  std::int32_t cols_;
  std::optional<Partial> first_;  // Kept as it came, since most blocks get no second.
  bool empty_ = true;
  std::vector<Values> planes_;  // Dense. While there is none, `cells_` holds what has come.
  std::vector<Cell> cells_;
  double count_ = 0;
};

}  // namespace yardage::matrix
