#include "matrix/block/cellwise.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace yardage::matrix {
namespace {

bool is_same(double left, double right, Zeros zeros) {
  return same_bits(left, right) || (zeros == Zeros::kAlike && left == right) || (std::isnan(left) && std::isnan(right));
}

// A function whose operands may have changed places.
struct Oriented {
  const BinaryFunction& function;
  bool swapped;

  Values over(Stream main, Stream other, std::int64_t count) const {
    Values out(count);
    function.apply(swapped ? other : main, swapped ? main : other, out.data(), count);
    return out;
  }
};

Block with_number(const Oriented& function, const Block& main, double number) {
  const double fill = main.fill();
  return main.with(function.over({main.data()}, {&number, true}, std::ssize(main.values())),
                   function.over({&fill}, {&number}, 1)[0]);
}

// Works on the stored cells of `main` alone, if all the rest come out the same.
std::optional<Block> keeping_pattern(const Oriented& function, const Block& main, const Block& dense, Zeros zeros) {
  const double fill = main.fill();
  const Values rest = function.over({&fill, true}, {dense.data()}, dense.cells());
  if (!std::ranges::all_of(rest.span(), [&](double value) { return is_same(value, rest[0], zeros); }))
    return std::nullopt;
  const Values others = gather(dense, main);
  return main.with(function.over({main.data()}, {others.data()}, others.size()), rest[0]);
}

Block both_sparse(const BinaryFunction& function, const Block& left, const Block& right, Zeros zeros) {
  const Pattern& a = left.pattern();
  const Pattern& b = right.pattern();
  const std::int64_t most = std::ssize(a.cols) + std::ssize(b.cols);
  std::vector<std::int32_t> ends(left.rows());
  std::vector<std::int32_t> cols(most);
  const Values xs(most);
  const Values ys(most);
  std::int32_t count = 0;
  for (std::int32_t row = 0, i = 0, j = 0; row < left.rows(); ends[row++] = count) {
    for (const std::int32_t i_end = a.starts[row + 1], j_end = b.starts[row + 1]; i < i_end || j < j_end; ++count) {
      const std::int32_t a_col = i < i_end ? a.cols[i] : left.cols();
      const std::int32_t b_col = j < j_end ? b.cols[j] : left.cols();
      // Which side comes next cannot be predicted, so it picks from an array and does not branch.
      const double x[] = {left.fill(), left.data()[std::min<std::size_t>(i, a.cols.size() - 1)]};
      const double y[] = {right.fill(), right.data()[std::min<std::size_t>(j, b.cols.size() - 1)]};
      cols[count] = std::min(a_col, b_col);
      xs[count] = x[a_col <= b_col];
      ys[count] = y[b_col <= a_col];
      i += a_col <= b_col;
      j += b_col <= a_col;
    }
  }
  const Values results(count);
  function.apply({xs.data()}, {ys.data()}, results.data(), count);
  const double fill = function(left.fill(), right.fill());
  SparseBuilder builder(left.rows(), left.cols());
  for (std::int32_t row = 0, at = 0; row < left.rows(); ++row) {
    for (; at < ends[row]; ++at) {
      if (!is_same(results[at], fill, zeros)) builder.add(row, cols[at], results[at]);
    }
  }
  return std::move(builder).finish(fill);
}

Block both_dense(const BinaryFunction& function, const Block& left, const Block& right, std::int32_t rows,
                 std::int32_t cols) {
  Values out(std::int64_t{rows} * cols);
  const auto is_whole_or_single = [&](const Block& block) { return block.cells() == out.size() || block.cells() == 1; };
  if (is_whole_or_single(left) && is_whole_or_single(right)) {
    function.apply({left.data(), left.cells() < out.size()}, {right.data(), right.cells() < out.size()}, out.data(),
                   out.size());
    return {rows, cols, std::move(out)};
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    const auto row_of = [&](const Block& block) {
      return Stream{block.data() + (block.rows() == 1 ? 0 : row * block.cols()), block.cols() < cols};
    };
    function.apply(row_of(left), row_of(right), &out[row * cols], cols);
  }
  return {rows, cols, std::move(out)};
}

}  // namespace

Block transform(const UnaryFunction& function, const Block& block) {
  Values out(std::ssize(block.values()));
  function.apply(block.data(), out.data(), out.size());
  const double fill = block.fill();
  double new_fill = 0;
  function.apply(&fill, &new_fill, 1);
  return block.with(std::move(out), new_fill);
}

Values gather(const Block& block, const Block& sparse) {
  const Block dense = block.dense();
  const std::int64_t row_step = dense.rows() == 1 ? 0 : dense.cols();
  const std::int64_t col_step = dense.cols() == 1 ? 0 : 1;
  Values out(std::ssize(sparse.values()));
  double* next = out.data();
  sparse.for_each_stored([&](std::int32_t row, std::int32_t col, double /*value*/) {
    *next++ = dense.data()[row * row_step + col * col_step];
  });
  return out;
}

Block stretch(const Block& block, std::int32_t rows, std::int32_t cols) {
  return combine(kIfTrue, Block(rows, cols, 1.0), block);
}

Block combine(const BinaryFunction& function, const Block& left, const Block& right, Zeros zeros) {
  const std::int32_t rows = std::max(left.rows(), right.rows());
  const std::int32_t cols = std::max(left.cols(), right.cols());
  const auto is_whole = [&](const Block& block) { return block.rows() == rows && block.cols() == cols; };
  if (left.is_constant() && right.is_constant()) return {rows, cols, function(left.fill(), right.fill())};
  if (left.is_sparse() && right.is_sparse() && is_whole(left) && is_whole(right))
    return both_sparse(function, left, right, zeros);
  for (const bool swapped : {false, true}) {
    const Block& main = swapped ? right : left;
    const Block& other = swapped ? left : right;
    if (!is_whole(main)) continue;
    if (other.is_constant()) return with_number({function, swapped}, main, other.fill());
    if (main.is_dense() || (main.is_constant() && is_whole(other))) continue;
    if (auto sparse = keeping_pattern({function, swapped}, main, other.dense(), zeros)) return *std::move(sparse);
  }
  return both_dense(function, left.dense(), right.dense(), rows, cols);
}

}  // namespace yardage::matrix
