#include "matrix/block/block.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"

namespace yardage::matrix {
namespace {

// Beyond this share of cells, dense loops are faster.
constexpr std::int64_t kDenseFromOneIn = 4;

// The place in the order at which each group begins.
template <typename Range, typename GroupOf>
std::vector<std::int32_t> group_starts(std::int32_t groups, const Range& items, const GroupOf& group_of) {
  std::vector<std::int32_t> starts(groups + 1);
  for (const auto& item : items) ++starts[group_of(item) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

}  // namespace

Values::Values(std::int64_t size, double each) : Values(size) { std::ranges::fill(span(), each); }

Values::Values(std::span<const double> copied) : Values(std::ssize(copied)) { std::ranges::copy(copied, data()); }

Block::Block(std::int32_t rows, std::int32_t cols, Values dense) : rows_(rows), cols_(cols), values_(std::move(dense)) {
  check(values_.size() == cells(), "a dense block stores every cell");
}

Block::Block(std::int32_t rows, std::int32_t cols, Pattern pattern, Values values, double fill)
    : Block(rows, cols, fill) {
  if (values.size() == 0) return;
  values_ = std::move(values);
  pattern_ = std::make_shared<Pattern>(std::move(pattern));
}

Block Block::from_cells(std::int32_t rows, std::int32_t cols, std::span<const Cell> cells) {
  if (cells.empty()) return {rows, cols};
  std::vector<std::int32_t> next = group_starts(rows, cells, [](const Cell& cell) { return cell.row; });
  std::vector<Cell> sorted(cells.size());
  for (const Cell& cell : cells) sorted[next[cell.row]++] = cell;
  SparseBuilder builder(rows, cols, cells.size());
  std::int32_t begin = 0;
  for (const std::int32_t end : next) {
    const std::span<Cell> row = std::span(sorted).subspan(begin, end - begin);
    if (!std::ranges::is_sorted(row, {}, &Cell::col)) std::ranges::stable_sort(row, {}, &Cell::col);
    for (; begin < end; ++begin) {
      Cell cell = sorted[begin];
      while (begin + 1 < end && sorted[begin + 1].col == cell.col) cell.value += sorted[++begin].value;
      builder.add(cell.row, cell.col, cell.value);
    }
  }
  const Block block = std::move(builder).finish();
  return std::ssize(block.values()) * kDenseFromOneIn > block.cells() ? block.dense() : block;
}

std::int64_t Block::bytes() const {
  const std::int64_t places = pattern_ ? std::ssize(pattern_->starts) + std::ssize(pattern_->cols) : 0;
  return std::int64_t{sizeof(Block)} + 8 * values_.size() + 4 * places;
}

std::int64_t Block::nonzeros() const {
  return std::ranges::count_if(values(), [](double value) { return value != 0; }) +
         (fill_ != 0 ? cells() - values_.size() : 0);
}

Block Block::with(Values values, double fill) const {
  Block other = *this;
  other.values_ = std::move(values);
  other.fill_ = is_dense() ? 0 : fill;
  return other;
}

Values Block::dense_copy() const {
  if (is_dense()) return Values(values());
  Values all(cells(), fill_);
  for_each_stored([&](std::int64_t row, std::int32_t col, double value) { all[row * cols_ + col] = value; });
  return all;
}

Block Block::dense() const { return is_dense() ? *this : Block(rows_, cols_, dense_copy()); }

Block Block::without_zeros() const {
  if (!is_dense() && fill_ == 0 && nonzeros() == values_.size()) return with_fill(0);
  SparseBuilder builder(rows_, cols_, nonzeros());
  (fill_ == 0 ? *this : dense()).for_each_stored([&](std::int32_t row, std::int32_t col, double value) {
    if (value != 0) builder.add(row, col, value);
  });
  return std::move(builder).finish();
}

Block Block::transposed() const {
  if (is_constant()) return {cols_, rows_, fill_};
  if (is_dense() && (rows_ == 1 || cols_ == 1)) return {cols_, rows_, values_};
  Values turned(values_.size());
  if (is_dense()) {
    constexpr std::int64_t kBand = 16;  // Rows that are read together, so that writes fill whole cache lines.
    for (std::int64_t top = 0; top < rows_; top += kBand) {
      const std::int64_t bottom = std::min<std::int64_t>(top + kBand, rows_);
      for (std::int64_t col = 0; col < cols_; ++col) {
        for (std::int64_t row = top; row < bottom; ++row) turned[col * rows_ + row] = values_[row * cols_ + col];
      }
    }
    return {cols_, rows_, std::move(turned)};
  }
  Pattern pattern{group_starts(cols_, pattern_->cols, std::identity()), std::vector<std::int32_t>(values_.size())};
  std::vector<std::int32_t> next = pattern.starts;
  for_each_stored([&](std::int32_t row, std::int32_t col, double value) {
    pattern.cols[next[col]] = row;
    turned[next[col]++] = value;
  });
  return {cols_, rows_, std::move(pattern), std::move(turned), fill_};
}

Block Block::slice(std::int32_t top, std::int32_t left, std::int32_t rows, std::int32_t cols) const {
  if (rows == rows_ && cols == cols_) return *this;
  if (is_constant()) return {rows, cols, fill_};
  if (is_dense()) {
    Values part(std::int64_t{rows} * cols);
    for (std::int64_t row = 0; row < rows; ++row)
      std::copy_n(data() + (top + row) * cols_ + left, cols, &part[row * cols]);
    return {rows, cols, std::move(part)};
  }
  SparseBuilder builder(rows, cols);
  for (std::int32_t row = 0; row < rows; ++row) {
    for (std::int32_t at = pattern_->starts[top + row]; at < pattern_->starts[top + row + 1]; ++at) {
      if (const std::int32_t col = pattern_->cols[at] - left; col >= 0 && col < cols)
        builder.add(row, col, values_[at]);
    }
  }
  return std::move(builder).finish(fill_);
}

SparseBuilder::SparseBuilder(std::int32_t rows, std::int32_t cols, std::size_t expected) : rows_(rows), cols_(cols) {
  pattern_.starts.resize(rows + 1);
  pattern_.cols.reserve(expected);
  values_.reserve(expected);
}

Block SparseBuilder::finish(double fill) && {
  std::fill(pattern_.starts.begin() + row_ + 1, pattern_.starts.end(), static_cast<std::int32_t>(values_.size()));
  return {rows_, cols_, std::move(pattern_), Values(values_), fill};
}

Block compact(std::int32_t rows, std::int32_t cols, Values dense) {
  Block block(rows, cols, std::move(dense));
  const std::int64_t set = std::ranges::count_if(block.values(), [](double value) { return !same_bits(value, 0); });
  if (set * kDenseFromOneIn > block.cells()) return block;
  SparseBuilder builder(rows, cols, set);
  block.for_each_set([&](std::int32_t row, std::int32_t col, double value) { builder.add(row, col, value); });
  return std::move(builder).finish();
}

}  // namespace yardage::matrix
