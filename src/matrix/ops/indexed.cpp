// Instructions that move cells to positions that another matrix holds.
#include <cmath>

#include "matrix/block/scatter.h"
#include "matrix/ops/binding.h"
#include "matrix/ops/opcodes.h"

namespace yardage::matrix {
namespace {

// Turns a cell's value into a row or column of a result that may have `most`.
struct Positions {
  std::string place;
  std::int64_t most = 0;
  bool drops_zero = false;
  bool drops_beyond = false;

  std::optional<std::int64_t> operator()(double value) const {
    const double position = std::floor(value);
    if (position >= 1 && position <= static_cast<double>(most)) return static_cast<std::int64_t>(position) - 1;
    if ((drops_zero && position == 0) || (drops_beyond && position > 0)) return std::nullopt;
    throw InputError(place, std::format("a cell holds {}, which is no position in the result", value),
                     drops_beyond ? "Positions count from 1" : std::format("Positions count from 1 to {}", most));
  }
};

// Adds each row or column of X to the one that a vector names.
Term bind_lines(const Binding& binding, MatrixId matrix, MatrixId vector, bool rows, std::int64_t length,
                const Positions& positions) {
  const Grid in = binding.graph().grid(matrix);
  const Shape list = binding.graph().grid(vector).shape;
  const std::int64_t lines = rows ? in.shape.rows : in.shape.cols;
  binding.require_fit(list == Shape{lines, 1} || list == Shape{1, lines}, in.shape, list,
                      rows ? "Give a position for each row" : "Give a position for each column");
  const auto kernel = [=](BlockCall& call) {
    const std::int64_t part = rows ? call.key.row : call.key.col;
    const Block listed = call.operand(1, list.cols == 1 ? Key{part, 0} : Key{0, part}).dense();
    std::vector<std::optional<std::int64_t>> targets(listed.cells());
    std::ranges::transform(listed.values(), targets.begin(), positions);
    CellSorter sorter(in.side);
    call.operand(0).for_each_set([&](std::int32_t row, std::int32_t col, double value) {
      if (const std::optional<std::int64_t>& to = targets[rows ? row : col]) {
        sorter.add(rows ? *to : in.top(call.key) + row, rows ? in.left(call.key) + col : *to, value);
      }
    });
    sorter.flush(call.emitter());
  };
  return binding.add({.operands = {{matrix}, {vector, false}},
                      .shape = rows ? Shape{length, in.shape.cols} : Shape{in.shape.rows, length},
                      .flow = Flow::kPartial,
                      .folding = {Fold::kSum},
                      .kernel = kernel});
}

Term bind_remove(const Binding& binding) {
  const std::int64_t length = binding.whole(2, 0);
  const MatrixId positions = binding.behind("rep", binding.matrix(1)).value_or(binding.matrix(1));
  return bind_lines(binding, binding.matrix(0), positions, binding.choice(3, {"rows", "cols"}) == 0,
                    length == 0 && binding.flag(4) ? 1 : length, {binding.place(), length, true});
}

Term bind_permute(const Binding& binding) {
  return bind_lines(binding, binding.matrix(1), binding.matrix(0), true, binding.whole(2),
                    {binding.place(), binding.whole(2), true});
}

Term bind_grouped_sums(const Binding& binding) {
  return bind_lines(binding, binding.matrix(0), binding.matrix(1), true, binding.whole(2),
                    {binding.place(), binding.whole(2), false, true});
}

Term bind_expand(const Binding& binding) {
  const Grid in = binding.graph().grid(binding.column(0));
  const Positions positions{binding.place(), binding.whole(1, 0), false, true};
  const bool down = binding.choice(2, {"rows", "cols"}) == 0;
  const auto kernel = [=, casts = binding.flag(3), ignores = binding.flag(4)](BlockCall& call) {
    CellSorter sorter(in.side);
    call.operand(0).dense().for_each_stored([&](std::int32_t row, std::int32_t /*col*/, double cell) {
      const double value = casts ? std::floor(cell) : cell;
      if (value <= 0 ? ignores : value != std::floor(value)) return;
      const std::int64_t own = in.top(call.key) + row;
      if (const std::optional<std::int64_t> to = positions(value)) sorter.add(down ? *to : own, down ? own : *to, 1);
    });
    sorter.flush(call.emitter());
  };
  const Shape across{in.shape.rows, positions.most};
  return binding.add({.operands = {{binding.matrix(0)}},
                      .shape = down ? across.transposed() : across,
                      .flow = Flow::kPartial,
                      .kernel = kernel});
}

// Each of a, b and w is a matrix, a number, or for the expanding form the row's own number.
Term bind_table(const Binding& binding) {
  const bool expands = binding.opcode().contains("expand");
  const Grid in = binding.grid(0);
  const bool known = binding.whole(3, -1) > 0 && binding.whole(4, -1) > 0;
  Node node{.shape = known ? std::optional(Shape{binding.whole(3), binding.whole(4)}) : std::nullopt,
            .flow = Flow::kPartial,
            .folding = {Fold::kSum}};
  std::vector<std::optional<double>> numbers;
  for (std::size_t field = 0; field < (expands ? 2 : 3); ++field) {
    numbers.push_back(binding.value(field).number);
    if (numbers.back()) continue;
    binding.require_fit(binding.shape(field) == in.shape, in.shape, binding.shape(field), "Give equal shapes");
    node.operands.push_back({binding.matrix(field)});
  }
  const Positions rows{binding.place(), known ? node.shape->rows : kMaxExtent, false, known};
  const Positions cols{binding.place(), known ? node.shape->cols : kMaxExtent, false, known};
  node.kernel = [=, own_row_first = expands && binding.flag(2)](BlockCall& call) {
    std::vector<Block> blocks(numbers.size());
    for (std::size_t field = 0, place = 0; field < numbers.size(); ++field) {
      blocks[field] =
          (numbers[field] ? Block(in.height(call.key), in.width(call.key), *numbers[field]) : call.operand(place++))
              .dense();
    }
    CellSorter sorter(in.side);
    blocks[0].for_each_stored([&](std::int64_t row, std::int32_t col, double a) {
      const std::int64_t at = row * blocks[0].cols() + col;
      double b = expands ? static_cast<double>(in.top(call.key) + row + 1) : blocks[1].data()[at];
      const double weight = blocks.back().data()[at];
      if (own_row_first) std::swap(a, b);
      if (std::isnan(a) || std::isnan(b) || std::isnan(weight)) return;
      const std::optional<std::int64_t> to_row = rows(a);
      const std::optional<std::int64_t> to_col = cols(b);
      if (to_row && to_col) sorter.add(*to_row, *to_col, weight);
    });
    sorter.flush(call.emitter());
  };
  return binding.add(std::move(node));
}

}  // namespace

OpcodeGroup indexed_opcodes() {
  return {
      "Positions that come from cells",
      {
          {"rmempty", "X P length margin keepOne o", "R",
           "Moves row i of X to P[i], where 0 drops it. The margin `cols` moves columns, and `rows` rows", bind_remove},
          {"pmm", "P X rows o [side] [keepEmpty]", "M", "Adds row i of X to row P[i], where 0 drops it", bind_permute},
          {"mapgroupedagg", "X G o groups [side]", "M", "The column sums of each group of rows, with G counted from 1",
           bind_grouped_sums},
          {"rexpand", "V max direction cast ignore o", "MR",
           "One-hot `rows` or `cols` for 1 to max. cast floors first, and ignore allows 0 and less", bind_expand},
          {"ctabletransform ctabletransformscalarweight ctabletransformhistogram ctabletransformweightedhistogram",
           "A b w rows cols o", "R",
           "Adds w at (A, b), skipping NaN and positions beyond the shape. With -1 for that, the result is as large as "
           "it needs",
           bind_table},
          {"ctableexpandscalarweight", "A w flag rows cols o", "R",
           "Adds w at (row number, A) if the flag is 1, else at (A, row number)", bind_table},
      }};
}

}  // namespace yardage::matrix
