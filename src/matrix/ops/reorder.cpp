// Instructions that move cells by their position.
#include "matrix/block/scatter.h"
#include "matrix/ops/binding.h"
#include "matrix/ops/opcodes.h"

namespace yardage::matrix {
namespace {

Term bind_transpose(const Binding& binding) {
  if (const std::optional<MatrixId> before = binding.behind("r'", binding.matrix(0))) return Term::of(*before);
  const auto kernel = [](BlockCall& call) { call.emit({call.key.col, call.key.row}, call.operand(0).transposed()); };
  return binding.add({.operands = {{binding.matrix(0)}},
                      .shape = binding.shape(0).transposed(),
                      .flow = Flow::kMoved,
                      .kernel = kernel});
}

// Lays the first field's matrix at (top, left) in one of zeros. Blocks that fall outside are not read.
Term bind_shift(const Binding& binding, std::int64_t top, std::int64_t left, const Shape& shape) {
  const Grid in = binding.grid(0);
  const Grid out = binding.grid_of(shape);
  const bool aligned = in.has_keys_of(out) && (top == 0 || in.rows() == 1) && (left == 0 || in.cols() == 1);
  const auto kernel = [=](BlockCall& call) {
    const std::int64_t row = top + in.top(call.key);
    const std::int64_t col = left + in.left(call.key);
    if (row >= shape.rows || col >= shape.cols || row + in.height(call.key) <= 0 || col + in.width(call.key) <= 0)
      return;
    scatter_block(call.operand(0), row, col, out, call.emitter());
  };
  return binding.add({.operands = {{binding.matrix(0)}},
                      .shape = shape,
                      .flow = aligned ? Flow::kAligned : Flow::kPartial,
                      .kernel = kernel});
}

struct Range {
  std::int64_t top = 0;
  std::int64_t left = 0;
  Shape shape;
};

Range range_in(const Binding& binding, const Shape& whole) {
  const std::int64_t top = binding.whole(1, 1, whole.rows) - 1;
  const std::int64_t left = binding.whole(3, 1, whole.cols) - 1;
  return {top, left, {binding.whole(2, top + 1, whole.rows) - top, binding.whole(4, left + 1, whole.cols) - left}};
}

Term bind_slice(const Binding& binding) {
  const Range range = range_in(binding, binding.shape(0));
  return bind_shift(binding, -range.top, -range.left, range.shape);
}

Term bind_placement(const Binding& binding) {
  const Shape whole{binding.whole(5), binding.whole(6)};
  const Range range = range_in(binding, whole);
  binding.require_fit(range.shape == binding.shape(0), range.shape, binding.shape(0),
                      "Give a matrix of the range's shape");
  return bind_shift(binding, range.top, range.left, whole);
}

Term bind_zero_out(const Binding& binding) {
  const Grid grid = binding.grid(0);
  const auto kernel = [grid, range = range_in(binding, grid.shape)](BlockCall& call) {
    const Block block = call.operand(0);
    const std::int64_t top = range.top - grid.top(call.key);
    const std::int64_t left = range.left - grid.left(call.key);
    const std::int64_t bottom = top + range.shape.rows;
    const std::int64_t right = left + range.shape.cols;
    if (top >= block.rows() || left >= block.cols() || bottom <= 0 || right <= 0) return call.emit(call.key, block);
    Partial kept;
    block.for_each_set([&](std::int32_t row, std::int32_t col, double value) {
      if (row < top || row >= bottom || col < left || col >= right) kept.cells.push_back({row, col, value});
    });
    call.emit(call.key, std::move(kept));
  };
  return binding.add({.operands = {{binding.matrix(0)}}, .shape = grid.shape, .kernel = kernel});
}

// The last block of each line of X also lays down that line of Y.
Term bind_append(const Binding& binding) {
  const bool across = binding.flag(binding.size() - 1);
  const Grid x = binding.grid(0);
  const Grid y = binding.grid(1);
  binding.require_fit(across ? x.shape.rows == y.shape.rows : x.shape.cols == y.shape.cols, x.shape, y.shape,
                      across ? "Both need as many rows" : "Both need as many columns");
  const Grid out = binding.grid_of(across ? Shape{x.shape.rows, x.shape.cols + y.shape.cols}
                                          : Shape{x.shape.rows + y.shape.rows, x.shape.cols});
  const bool thin = (across ? out.cols() : out.rows()) == 1;
  const auto kernel = [=](BlockCall& call) {
    scatter_block(call.operand(0), x.top(call.key), x.left(call.key), out, call.emitter());
    if (across ? call.key.col + 1 < x.cols() : call.key.row + 1 < x.rows()) return;
    for (std::int64_t part = 0; part < (across ? y.cols() : y.rows()); ++part) {
      const Key key = across ? Key{call.key.row, part} : Key{part, call.key.col};
      scatter_block(call.operand(1, key), y.top(key) + (across ? 0 : x.shape.rows),
                    y.left(key) + (across ? x.shape.cols : 0), out, call.emitter());
    }
  };
  return binding.add({.operands = {{binding.matrix(0)}, {binding.matrix(1), thin && binding.opcode() != "mappend"}},
                      .shape = out.shape,
                      .flow = thin ? Flow::kAligned : Flow::kPartial,
                      .kernel = kernel});
}

// `move` gives each cell's new place, both counted from 0 in the whole matrix, or nothing to drop it.
template <typename Move>
Term bind_move(const Binding& binding, const Shape& shape, const Move& move) {
  const auto kernel = [in = binding.grid(0), move](BlockCall& call) {
    CellSorter sorter(in.side);
    call.operand(0).for_each_set([&](std::int32_t row, std::int32_t col, double value) {
      if (const std::optional<Key> to = move(in.top(call.key) + row, in.left(call.key) + col))
        sorter.add(to->row, to->col, value);
    });
    sorter.flush(call.emitter());
  };
  return binding.add({.operands = {{binding.matrix(0)}}, .shape = shape, .flow = Flow::kPartial, .kernel = kernel});
}

Term bind_reverse(const Binding& binding) {
  const Shape shape = binding.shape(0);
  return bind_move(binding, shape,
                   [shape](std::int64_t row, std::int64_t col) { return Key{shape.rows - 1 - row, col}; });
}

Term bind_diagonal(const Binding& binding) {
  const Shape shape = binding.shape(0);
  if (shape.cols == 1)
    return bind_move(binding, {shape.rows, shape.rows},
                     [](std::int64_t row, std::int64_t /*col*/) { return Key{row, row}; });
  binding.require_fit(shape.rows == shape.cols, shape, shape.transposed(), "Give a column or a square matrix");
  return bind_move(binding, {shape.rows, 1}, [](std::int64_t row, std::int64_t col) {
    return row == col ? std::optional(Key{row, 0}) : std::nullopt;
  });
}

Term bind_reshape(const Binding& binding) {
  const Shape from = binding.shape(0);
  const Shape to{binding.whole(1), binding.whole(2)};
  binding.require_fit(from.cells() == to.cells(), from, to, "Both need as many cells");
  return bind_move(binding, to, [from, to, by_row = binding.flag(3)](std::int64_t row, std::int64_t col) {
    const std::int64_t place = by_row ? row * from.cols + col : col * from.rows + row;
    return by_row ? Key{place / to.cols, place % to.cols} : Key{place % to.rows, place / to.rows};
  });
}

}  // namespace

OpcodeGroup reorder_opcodes() {
  return {"Moving cells",
          {
              {"r'", "X o", "MR", "The transpose", bind_transpose},
              {"rightIndex", "X r1 r2 c1 c2 o [rows] [cols]", "MR",
               "Rows r1 to r2 and columns c1 to c2, counted from 1", bind_slice},
              {"rightIndexForLeft", "X r1 r2 c1 c2 o rows cols", "M", "X at that range, in a matrix of zeros",
               bind_placement},
              {"zeroOut", "X r1 r2 c1 c2 o", "M", "X with that range cleared", bind_zero_out},
              {"rappend", "X Y o cbind", "MR", "Y to the right of X if cbind is true, else below it", bind_append},
              {"mappend", "X Y offset o side cbind", "M", "The same, with Y broadcast", bind_append},
              {"gappend", "X Y offset total o cbind", "M", "The same", bind_append},
              {"rev", "X o", "MR", "The rows in reverse", bind_reverse},
              {"rdiag", "X o", "MR", "A column as a diagonal matrix, or a square matrix's diagonal", bind_diagonal},
              {"rshape", "X rows cols byRow o", "M", "The same cells in another shape", bind_reshape},
          }};
}

}  // namespace yardage::matrix
