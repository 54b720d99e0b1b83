// Instructions that work cell by cell.
#include <algorithm>

#include "matrix/ops/binding.h"
#include "matrix/ops/opcodes.h"

namespace yardage::matrix {
namespace {

using Compute = std::function<Block(std::span<const Block> operands, Zeros zeros)>;

// The one shape over which all matrices can be stretched.
Shape stretched_shape(const Binding& binding, std::size_t count) {
  Shape shape{1, 1};
  for (std::size_t field = 0; field < count; ++field) {
    if (!binding.value(field).matrix) continue;
    const Shape own = binding.shape(field);
    const auto fits = [](std::int64_t one, std::int64_t other) { return one == other || one == 1 || other == 1; };
    binding.require_fit(fits(shape.rows, own.rows) && fits(shape.cols, own.cols), shape, own,
                        "Give equal shapes, or a row or column as long as the other's");
    shape = {std::max(shape.rows, own.rows), std::max(shape.cols, own.cols)};
  }
  return shape;
}

// An operand of a cell-wise kernel. One with no place is a number.
struct Input {
  std::optional<std::size_t> place;
  Grid grid;
  double number = 0;

  Block block(BlockCall& call, Key key) const {
    return place ? call.operand(*place, {grid.rows() == 1 ? 0 : key.row, grid.cols() == 1 ? 0 : key.col})
                 : Block(1, 1, number);
  }
};

// The first matrix with the result's keys is scanned, or for an outer operation the first of all.
Term bind_cells(const Binding& binding, std::size_t count, const Compute& compute, bool tells_zeros_apart = false) {
  const Grid out = binding.grid_of(stretched_shape(binding, count));
  Node node{.shape = out.shape, .tells_zeros_apart = tells_zeros_apart};
  std::vector<Input> inputs;
  bool aligned = false;
  bool spanned = false;
  for (std::size_t field = 0; field < count; ++field) {
    if (!binding[field].matrix) {
      inputs.push_back({.number = binding.number(field)});
      continue;
    }
    MatrixId matrix = binding.matrix(field);
    if (spanned) matrix = binding.behind("rep", matrix).value_or(matrix);
    const Grid grid = binding.graph().grid(matrix);
    const bool scanned = grid.has_keys_of(out) && !(aligned && binding.opcode().starts_with("map"));
    inputs.push_back({node.operands.size(), grid});
    node.operands.push_back({matrix, scanned});
    aligned |= scanned;
    spanned |= grid.shape == out.shape;
  }
  if (node.operands.empty()) {
    std::vector<Block> numbers(count);
    std::ranges::transform(inputs, numbers.begin(), [](const Input& input) { return Block(1, 1, input.number); });
    return Term::scalar(compute(numbers, Zeros::kSigned).fill());
  }
  node.flow = aligned ? Flow::kAligned : Flow::kMoved;
  node.operands[0].scanned |= !aligned;
  const Grid scanned = aligned ? out : binding.graph().grid(node.operands[0].matrix);
  node.kernel = [=](BlockCall& call) {
    std::vector<Block> blocks(inputs.size());
    for (std::int64_t row = 0; row < out.rows() / scanned.rows(); ++row) {
      for (std::int64_t col = 0; col < out.cols() / scanned.cols(); ++col) {
        const Key key{call.key.row + row, call.key.col + col};
        std::ranges::transform(inputs, blocks.begin(), [&](const Input& input) { return input.block(call, key); });
        call.emit(key, compute(blocks, call.zeros));
      }
    }
  };
  return binding.add(std::move(node));
}

Term bind_unary(const Binding& binding) {
  const UnaryFunction* function = find_unary(binding.opcode());
  return bind_cells(binding, 1,
                    [function](std::span<const Block> in, Zeros /*zeros*/) { return transform(*function, in[0]); });
}

Term bind_binary(const Binding& binding) {
  const bool broadcasts = binding.opcode().starts_with("map");
  const BinaryFunction* function = find_binary(binding.opcode().substr(broadcasts ? 3 : 0));
  const auto compute = [function](std::span<const Block> in, Zeros zeros) {
    return combine(*function, in[0], in[1], zeros);
  };
  return bind_cells(binding, 2, compute, function->tells_zeros_apart);
}

Term bind_multiply_add(const Binding& binding) {
  const BinaryFunction* add = find_binary(binding.opcode().substr(0, 1));
  return bind_cells(binding, 3, [add](std::span<const Block> in, Zeros zeros) {
    return combine(*add, in[0], combine(*find_binary("*"), in[1], in[2], zeros), zeros);
  });
}

Block choose(const Block& test, const Block& yes, const Block& no, Zeros zeros) {
  return combine(*find_binary("+"), combine(kIfTrue, test, yes, zeros), combine(kIfFalse, test, no, zeros), zeros);
}

Term bind_ifelse(const Binding& binding) {
  return bind_cells(binding, 3,
                    [](std::span<const Block> in, Zeros zeros) { return choose(in[0], in[1], in[2], zeros); });
}

Term bind_replace(const Binding& binding) {
  return bind_cells(binding, 3, [](std::span<const Block> in, Zeros zeros) {
    return choose(combine(kMatches, in[0], in[1]), in[2], in[0], zeros);
  });
}

// Cell-wise instructions stretch the vector themselves, so this seldom runs.
Term bind_repeat(const Binding& binding) {
  const Shape own = binding.shape(0);
  const bool across = binding.flag(1);
  const Grid out = binding.grid_of(across ? Shape{own.rows, binding.whole(2)} : Shape{binding.whole(2), own.cols});
  if ((across ? own.cols : own.rows) != 1) return binding.add({.shape = out.shape});
  const auto kernel = [=](BlockCall& call) {
    for (std::int64_t copy = 0; copy < (across ? out.cols() : out.rows()); ++copy) {
      const Key key = across ? Key{call.key.row, copy} : Key{copy, call.key.col};
      call.emit(key, stretch(call.operand(0), out.height(key), out.width(key)));
    }
  };
  return binding.add({.operands = {{binding.matrix(0)}},
                      .shape = out.shape,
                      .flow = out.has_keys_of(binding.grid(0)) ? Flow::kAligned : Flow::kMoved,
                      .kernel = kernel});
}

// Neighbours with the same meaning share a row.
template <typename Function>
void add_functions(std::vector<Opcode>& rows, std::span<const Function> functions, std::string_view fields,
                   Term (*bind)(const Binding&)) {
  for (const Function& function : functions) {
    if (!rows.empty() && rows.back().bind == bind && rows.back().meaning == function.meaning) {
      rows.back().names += std::format(" {}", function.name);
    } else {
      rows.push_back({std::string(function.name), fields, "MR", function.meaning, bind});
    }
  }
}

}  // namespace

OpcodeGroup cellwise_opcodes() {
  std::vector<Opcode> rows;
  add_functions(rows, unary_functions(), "x o", bind_unary);
  add_functions(rows, binary_functions(), "x y o", bind_binary);
  std::string broadcasting;
  for (const BinaryFunction& function : binary_functions()) {
    if (function.name == "s-r") break;
    broadcasting += std::format("{}map{}", broadcasting.empty() ? "" : " ", function.name);
  }
  rows.insert(rows.end(), {
                              {broadcasting, "X V o [side] [orientation]", "M", "The same with the vector V broadcast",
                               bind_binary},
                              {"+* -*", "x y z o", "MR", "x + y z and x - y z", bind_multiply_add},
                              {"ifelse", "x y z o", "MR", "y where x is not 0, else z", bind_ifelse},
                              {"replace", "x pattern value o", "MR",
                               "Replaces the cells that equal the pattern. NaN matches NaN", bind_replace},
                              {"rep", "V alongCols length o", "M",
                               "Repeats a column to that many columns, or a row to that many rows", bind_repeat},
                              {"rblk", "X o [rows] [cols] [keepEmpty]", "M", "X itself, since every input is blocked",
                               [](const Binding& binding) { return Term::of(binding.matrix(0)); }},
                          });
  return {"Cell by cell", std::move(rows)};
}

}  // namespace yardage::matrix
