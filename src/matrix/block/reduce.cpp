#include "matrix/block/reduce.h"

#include <array>
#include <limits>

#include "matrix/block/arithmetic.h"
#include "matrix/block/vectorised.h"

namespace yardage::matrix {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Each rule keeps a value and an error for a line of cells. `centre` is what distances are measured from.
struct Sum {
  static constexpr double kStart = 0;
  static double term(double cell, double /*centre*/) { return cell; }
  static void add(double& value, double& error, double term) { add_compensated(value, error, term); }
  static double repeated(double term, double times) { return term * times; }
};

struct Squares : Sum {
  static double term(double cell, double centre) { return (cell - centre) * (cell - centre); }
};

struct Times : Sum {
  static constexpr double kStart = 1;
  static void add(double& value, double& /*error*/, double term) { value *= term; }
  static double repeated(double term, double times) { return std::pow(term, times); }
};

struct Least : Sum {
  static constexpr double kStart = kInfinity;
  static void add(double& value, double& /*error*/, double term) { value = minimum(value, term); }
  static double repeated(double term, double /*times*/) { return term; }
};

struct Most : Least {
  static constexpr double kStart = -kInfinity;
  static void add(double& value, double& /*error*/, double term) { value = maximum(value, term); }
};

struct Lines {
  Values values;
  Values errors;
};

// In independent lanes, which the compiler may put in vectors without reordering any sum.
template <typename Rule>
YARDAGE_VECTORISED void along(std::span<const double> cells, double centre, double& out_value, double& out_error) {
  constexpr std::size_t kLanes = 8;
  double value = Rule::kStart;
  double error = 0;
  if (cells.size() >= 3 * kLanes) {
    std::array<double, kLanes> values{};
    std::array<double, kLanes> errors{};
    values.fill(Rule::kStart);
    for (; cells.size() >= kLanes; cells = cells.subspan(kLanes)) {
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < kLanes; ++lane)
        Rule::add(values[lane], errors[lane], Rule::term(cells[lane], centre));
    }
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      Rule::add(value, error, values[lane]);
      error += errors[lane];
    }
  }
  for (const double cell : cells) Rule::add(value, error, Rule::term(cell, centre));
  out_value = value;
  out_error = error;
}

template <typename Rule>
YARDAGE_VECTORISED void down(const double* __restrict cells, std::int64_t rows, std::int64_t cols,
                             const double* __restrict centres, double* __restrict values, double* __restrict errors) {
  for (std::int64_t row = 0; row < rows; ++row, cells += cols) {
    for (std::int64_t col = 0; col < cols; ++col)
      Rule::add(values[col], errors[col], Rule::term(cells[col], centres[col]));
  }
}

class Reducer {
 public:
  Reducer(const Block& block, Each each)
      : block_(block),
        each_(each == Each::kColumn && block.cols() == 1 ? Each::kAll : each),
        rows_(each == Each::kRow ? block.rows() : 1),
        cols_(each == Each::kColumn ? block.cols() : 1),
        lines_(std::int64_t{rows_} * cols_),
        length_(block.cells() / lines_) {}

  template <typename Rule>
  Partial plain() const {
    return partial({by<Rule>(Values(lines_, 0)).values});
  }

  template <typename Rule>
  Partial compensated() const {
    const Lines sums = by<Rule>(Values(lines_, 0));
    return partial({sums.values, sums.errors});
  }

  // Two passes over a block that is in the cache anyway, which is exact where one pass would cancel.
  Partial moments() const {
    const auto count = static_cast<double>(length_);
    const auto [means, errors] = by<Sum>(Values(lines_, 0));
    for (std::int64_t line = 0; line < lines_; ++line) {
      const double sum = means[line];
      means[line] = corrected(sum, errors[line]) / count;
      errors[line] = (std::fma(-count, means[line], sum) + errors[line]) / count;
    }
    const Lines squares = by<Squares>(means);
    for (std::int64_t line = 0; line < lines_; ++line) {
      squares.values[line] =
          maximum(corrected(squares.values[line], squares.errors[line]) - count * errors[line] * errors[line], 0);
    }
    return partial({means, errors, squares.values});
  }

  // The last column wins a tie, and NaN is passed over.
  Partial extremes(double sign, std::int64_t left) const {
    constexpr double kNone = std::numeric_limits<double>::quiet_NaN();
    const Values best(lines_, kNone);
    const Values columns(lines_, kNone);
    const auto offer = [&](std::int32_t row, std::int32_t col, double value) {
      const auto column = static_cast<double>(left + col + 1);
      if (std::isnan(value) || sign * value < sign * best[row] || (value == best[row] && column < columns[row])) return;
      best[row] = value;
      columns[row] = column;
    };
    block_.for_each_stored(offer);
    for (std::int32_t row = 0; row < rows_ && !block_.is_dense(); ++row) {
      std::int32_t absent = block_.cols() - 1;
      for (auto [first, end] = stored_in(row); end > first && block_.pattern().cols[end - 1] == absent; --end) --absent;
      if (absent >= 0) offer(row, absent, block_.fill());
    }
    return partial({best, columns});
  }

 private:
  Partial partial(std::initializer_list<Values> planes) const {
    Partial result{.count = static_cast<double>(length_)};
    for (const Values& plane : planes) result.planes.emplace_back(rows_, cols_, plane);
    return result;
  }

  // Places in the block's values.
  std::pair<std::int64_t, std::int64_t> stored_in(std::int64_t line) const {
    if (each_ == Each::kAll || block_.is_constant()) return {0, std::ssize(block_.values())};
    if (block_.is_dense()) return {line * length_, (line + 1) * length_};
    return {block_.pattern().starts[line], block_.pattern().starts[line + 1]};
  }

  template <typename Rule>
  Lines by(const Values& centres) const {
    const Values values(lines_, Rule::kStart);
    const Values errors(lines_, 0);
    std::vector<std::int64_t> absent(lines_, block_.is_dense() && each_ == Each::kColumn ? 0 : length_);
    if (each_ != Each::kColumn) {
      for (std::int64_t line = 0; line < lines_; ++line) {
        const auto [first, end] = stored_in(line);
        along<Rule>(block_.values().subspan(first, end - first), centres[line], values[line], errors[line]);
        absent[line] -= end - first;
      }
    } else if (block_.is_dense()) {
      down<Rule>(block_.data(), block_.rows(), block_.cols(), centres.data(), values.data(), errors.data());
    } else {
      for (std::size_t at = 0; at < block_.values().size(); ++at) {
        const std::int32_t col = block_.pattern().cols[at];
        Rule::add(values[col], errors[col], Rule::term(block_.data()[at], centres[col]));
        --absent[col];
      }
    }
    for (std::int64_t line = 0; line < lines_; ++line) {
      if (absent[line] == 0) continue;
      Rule::add(values[line], errors[line],
                Rule::repeated(Rule::term(block_.fill(), centres[line]), static_cast<double>(absent[line])));
    }
    return {values, errors};
  }

  const Block& block_;
  Each each_;
  std::int32_t rows_;
  std::int32_t cols_;
  std::int64_t lines_;
  std::int64_t length_;
};

}  // namespace

Partial reduce(const Block& block, Fold fold, Each each, std::int64_t left) {
  const Reducer reducer(block, each);
  switch (fold) {
    case Fold::kProduct:
      return reducer.plain<Times>();
    case Fold::kMin:
      return reducer.plain<Least>();
    case Fold::kMax:
      return reducer.plain<Most>();
    case Fold::kVariance:
      return reducer.moments();
    case Fold::kIndexMin:
      return reducer.extremes(-1, left);
    case Fold::kIndexMax:
      return reducer.extremes(1, left);
    default:
      return block.is_zero() ? Partial() : reducer.compensated<Sum>();
  }
}

Partial sum_of_squares(const Block& block, Each each) { return Reducer(block, each).compensated<Squares>(); }

}  // namespace yardage::matrix
