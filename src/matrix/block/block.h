#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace yardage::matrix {

inline bool same_bits(double left, double right) {
  return std::bit_cast<std::uint64_t>(left) == std::bit_cast<std::uint64_t>(right);
}

// An array that is filled once and then shared between blocks.
class Values {
 public:
  Values() = default;
  // Not initialised.
  explicit Values(std::int64_t size) : data_(std::make_shared_for_overwrite<double[]>(size)), size_(size) {}
  Values(std::int64_t size, double each);
  explicit Values(std::span<const double> copied);

  double* data() const { return data_.get(); }
  std::int64_t size() const { return size_; }
  std::span<double> span() const { return {data(), static_cast<std::size_t>(size_)}; }
  double& operator[](std::int64_t place) const { return data()[place]; }

 private:
  std::shared_ptr<double[]> data_;
  std::int64_t size_ = 0;
};

struct Cell {
  std::int32_t row = 0;
  std::int32_t col = 0;
  double value = 0;
};

// Which cells a sparse block stores: for each row, a rising stretch of `cols`.
struct Pattern {
  std::vector<std::int32_t> starts;
  std::vector<std::int32_t> cols;
};

// An immutable tile of a matrix, cheap to copy. A dense one stores every cell, row by row. In any other, the cells that
// are not stored all hold `fill`, so a function of a sparse block is sparse whatever it makes of zero.
class Block {
 public:
  Block() = default;
  Block(std::int32_t rows, std::int32_t cols, double fill = 0) : rows_(rows), cols_(cols), fill_(fill) {}
  Block(std::int32_t rows, std::int32_t cols, Values dense);
  Block(std::int32_t rows, std::int32_t cols, Pattern pattern, Values values, double fill = 0);
  // In any order. Cells in one place are added up.
  static Block from_cells(std::int32_t rows, std::int32_t cols, std::span<const Cell> cells);

  std::int32_t rows() const { return rows_; }
  std::int32_t cols() const { return cols_; }
  std::int64_t cells() const { return std::int64_t{rows_} * cols_; }
  bool is_constant() const { return values_.size() == 0; }
  bool is_dense() const { return !is_constant() && !pattern_; }
  bool is_sparse() const { return pattern_ != nullptr; }
  bool is_zero() const { return is_constant() && same_bits(fill_, 0); }
  double fill() const { return fill_; }
  std::span<const double> values() const { return values_.span(); }
  const double* data() const { return values_.data(); }
  const Pattern& pattern() const { return *pattern_; }
  std::int64_t bytes() const;
  // NaN counts, and -0 does not.
  std::int64_t nonzeros() const;

  // The same cells stored, with other values.
  Block with(Values values, double fill) const;
  Block with_fill(double fill) const { return with(values_, fill); }
  Block dense() const;
  Values dense_copy() const;
  // Sparse or constant, with a fill of 0 and no zero stored.
  Block without_zeros() const;
  Block transposed() const;
  Block slice(std::int32_t top, std::int32_t left, std::int32_t rows, std::int32_t cols) const;

  // Calls visit(row, col, value) in order.
  template <typename Visit>
  void for_each_stored(const Visit& visit) const {
    const double* value = data();
    for (std::int32_t row = 0; row < rows_ && !is_constant(); ++row) {
      if (!pattern_) {
        for (std::int32_t col = 0; col < cols_; ++col) visit(row, col, *value++);
        continue;
      }
      const std::int32_t end = pattern_->starts[row + 1];
      for (std::int32_t at = pattern_->starts[row]; at < end; ++at) visit(row, pattern_->cols[at], value[at]);
    }
  }

  // The same for every cell that is not +0.
  template <typename Visit>
  void for_each_set(const Visit& visit) const {
    (same_bits(fill_, 0) ? *this : dense()).for_each_stored([&](std::int32_t row, std::int32_t col, double value) {
      if (!same_bits(value, 0)) visit(row, col, value);
    });
  }

 private:
  std::int32_t rows_ = 0;
  std::int32_t cols_ = 0;
  double fill_ = 0;
  Values values_;
  std::shared_ptr<const Pattern> pattern_;
};

// Takes cells in order.
class SparseBuilder {
 public:
  SparseBuilder(std::int32_t rows, std::int32_t cols, std::size_t expected = 0);

  void add(std::int32_t row, std::int32_t col, double value) {
    for (; row_ < row; ++row_) pattern_.starts[row_ + 1] = static_cast<std::int32_t>(values_.size());
    pattern_.cols.push_back(col);
    values_.push_back(value);
  }
  Block finish(double fill = 0) &&;

 private:
  std::int32_t rows_;
  std::int32_t cols_;
  std::int32_t row_ = 0;
  Pattern pattern_;
  std::vector<double> values_;
};

// Dense, unless few of its cells are set.
Block compact(std::int32_t rows, std::int32_t cols, Values dense);

}  // namespace yardage::matrix
