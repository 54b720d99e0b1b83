#include "matrix/block/accumulator.h"

#include <algorithm>
#include <utility>

#include "matrix/block/arithmetic.h"
#include "matrix/block/cellwise.h"
#include "matrix/block/vectorised.h"

namespace yardage::matrix {
namespace {

constexpr std::int64_t kListedOneIn = 8;

YARDAGE_VECTORISED void add_all(const double* __restrict terms, double* __restrict sums, double* __restrict corrections,
                                std::int64_t count) {
  for (std::int64_t at = 0; at < count; ++at) add_compensated(sums[at], corrections[at], terms[at]);
}

}  // namespace

void Accumulator::add(Partial partial) {
  if (std::exchange(empty_, false)) {
    first_ = std::move(partial);
    return;
  }
  fold_first();
  fold(partial);
}

void Accumulator::add(const Product& product) {
  fold_first();
  empty_ = false;
  if (planes_.empty() && product.is_sparse()) {
    product.list_terms(cells_);
    if (std::ssize(cells_) * kListedOneIn > size()) make_dense();
  } else if (planes_.empty() && cells_.empty()) {
    product.write(planes_.emplace_back(size()).data());
  } else {
    make_dense();
    product.add_to(planes_[0].data());
  }
}

void Accumulator::fold_first() {
  if (first_) fold(*std::exchange(first_, std::nullopt));
}

void Accumulator::fold(const Partial& partial) {
  for (const Cell& cell : partial.cells) add_cell(cell);
  if (partial.planes.empty()) return;
  if (folding_.fold == Fold::kPlace) return place(partial);
  if (folding_.fold == Fold::kSum || folding_.fold == Fold::kMean) return sum(partial);
  if (planes_.empty()) {
    for (const Block& plane : partial.planes) planes_.push_back(plane.dense_copy());
    count_ = partial.count;
  } else if (folding_.fold == Fold::kVariance) {
    merge_moments(partial);
  } else if (folding_.fold == Fold::kIndexMin || folding_.fold == Fold::kIndexMax) {
    merge_extremes(partial);
  } else {
    const std::string_view name = folding_.fold == Fold::kProduct ? "*" : folding_.fold == Fold::kMin ? "min" : "max";
    planes_[0] = combine(*find_binary(name), Block(rows_, cols_, planes_[0]), partial.planes[0]).dense_copy();
  }
}

void Accumulator::make_dense() {
  if (!planes_.empty()) return;
  planes_.emplace_back(size(), 0);
  for (const Cell& cell : std::exchange(cells_, {})) add_cell(cell);
}

double* Accumulator::corrections() {
  if (planes_.size() == 1) planes_.emplace_back(size(), 0);
  return planes_[1].data();
}

void Accumulator::add_cell(const Cell& cell) {
  if (planes_.empty()) {
    cells_.push_back(cell);
    if (std::ssize(cells_) * kListedOneIn > size()) make_dense();
    return;
  }
  const std::int64_t at = std::int64_t{cell.row} * cols_ + cell.col;
  if (double& value = planes_[0][at]; folding_.fold == Fold::kPlace || value == 0) {
    value = cell.value;
  } else {
    add_compensated(value, corrections()[at], cell.value);
  }
}

void Accumulator::place(const Partial& partial) {
  const Block& piece = partial.planes[0];
  if (!piece.is_dense() || (planes_.empty() && piece.cells() * kListedOneIn < size())) {
    return piece.for_each_set([&](std::int32_t row, std::int32_t col, double value) {
      add_cell({partial.top + row, partial.left + col, value});
    });
  }
  make_dense();
  for (std::int64_t row = 0; row < piece.rows(); ++row) {
    std::copy_n(piece.data() + row * piece.cols(), piece.cols(),
                &planes_[0][(partial.top + row) * cols_ + partial.left]);
  }
}

void Accumulator::sum(const Partial& partial) {
  const Block& terms = partial.planes[0];
  if (!terms.is_dense() && terms.fill() == 0 && partial.planes.size() == 1) {
    return terms.for_each_stored(
        [&](std::int32_t row, std::int32_t col, double value) { add_cell({row, col, value}); });
  }
  make_dense();
  double* const errors = corrections();
  add_all(terms.dense().data(), planes_[0].data(), errors, size());
  if (partial.planes.size() == 1) return;
  partial.planes[1].for_each_set(
      [&](std::int64_t row, std::int32_t col, double error) { errors[row * cols_ + col] += error; });
}

// The pairwise update of Chan, Golub and LeVeque.
void Accumulator::merge_moments(const Partial& partial) {
  const double share = partial.count / (count_ + partial.count);
  for (std::int64_t at = 0; at < size(); ++at) {
    const auto theirs = [&](std::size_t plane) { return partial.planes[plane].data()[at]; };
    const double gap = (theirs(0) - planes_[0][at]) + (theirs(1) - planes_[1][at]);
    add_compensated(planes_[0][at], planes_[1][at], gap * share);
    planes_[2][at] += theirs(2) + gap * gap * count_ * share;
  }
  count_ += partial.count;
}

void Accumulator::merge_extremes(const Partial& partial) {
  for (std::int64_t at = 0; at < size(); ++at) {
    const double value = partial.planes[0].data()[at];
    const double column = partial.planes[1].data()[at];
    const double best = planes_[0][at];
    const bool beyond = folding_.fold == Fold::kIndexMax ? value > best : value < best;
    if (!beyond && !std::isnan(best) && !(value == best && column > planes_[1][at])) continue;
    planes_[0][at] = value;
    planes_[1][at] = column;
  }
}

std::int64_t Accumulator::bytes() const {
  const auto own = static_cast<std::int64_t>(sizeof(Accumulator) + cells_.capacity() * sizeof(Cell));
  return own + (first_ ? first_->bytes() : 0) + 8 * size() * std::ssize(planes_);
}

Partial Accumulator::take() && {
  if (first_) return *std::move(first_);
  Partial partial{.cells = std::move(cells_), .count = count_};
  for (Values& plane : planes_) partial.planes.emplace_back(rows_, cols_, std::move(plane));
  return partial;
}

Block Accumulator::finish() && {
  const Fold fold = folding_.fold;
  if (first_ && first_->planes.size() == 1 && first_->planes[0].cells() == size() && fold != Fold::kMean) {
    return std::move(first_->planes[0]);
  }
  fold_first();
  if (planes_.empty() && fold != Fold::kMean) return Block::from_cells(rows_, cols_, cells_);
  make_dense();
  if (fold == Fold::kIndexMin || fold == Fold::kIndexMax) return {rows_, cols_, planes_[1]};
  const std::span<double> values = planes_[0].span();
  for (std::size_t at = 0; at < values.size() && planes_.size() > 1; ++at) {
    values[at] = fold == Fold::kVariance ? planes_[2].span()[at] / std::max(count_ - 1, 1.0)
                                         : corrected(values[at], planes_[1].span()[at]);
  }
  if (fold == Fold::kMean) {
    for (double& value : values) value /= folding_.count;
  }
  return {rows_, cols_, planes_[0]};
}

}  // namespace yardage::matrix
