// Matrix products. None needs a factor to fit in one block or in memory, since a broadcast is loaded on demand.
#include "matrix/ops/binding.h"
#include "matrix/ops/opcodes.h"

namespace yardage::matrix {
namespace {

// A factor of a product, as a whole matrix.
struct Side {
  MatrixId matrix = 0;
  bool transposed = false;
  Grid grid;  // Once transposed.

  Key stored(Key key) const { return transposed ? Key{key.col, key.row} : key; }
};

Side side_of(const Binding& binding, MatrixId matrix, bool transposed) {
  // The kernels transpose for nothing, whereas r' would move every block.
  if (const std::optional<MatrixId> before = binding.behind("r'", matrix))
    return side_of(binding, *before, !transposed);
  const Shape shape = binding.graph().grid(matrix).shape;
  return {matrix, transposed, binding.grid_of(transposed ? shape.transposed() : shape)};
}

enum class Broadcast : std::uint8_t { kRight, kLeft, kSmaller };

Term bind_product(const Binding& binding, const Side& left, const Side& right, Broadcast broadcast) {
  const Graph& graph = binding.graph();
  binding.require_fit(left.grid.shape.cols == right.grid.shape.rows, left.grid.shape, right.grid.shape,
                      "The first factor needs as many columns as the second has rows");
  const Grid out = binding.grid_of({left.grid.shape.rows, right.grid.shape.cols});
  // Block k of one factor meets only block k of the other, so they can be scanned side by side.
  const bool zips = broadcast == Broadcast::kSmaller && out.size() == 1 &&
                    graph.grid(left.matrix).has_keys_of(graph.grid(right.matrix));
  const bool scans_left = broadcast == Broadcast::kSmaller ? left.grid.shape.cells() >= right.grid.shape.cells()
                                                           : broadcast == Broadcast::kRight;
  const Side& scanned = scans_left ? left : right;
  const bool aligned = out.has_keys_of(graph.grid(scanned.matrix)) && !scanned.transposed && left.grid.cols() == 1;
  const auto kernel = [=](BlockCall& call) {
    const Key own = scanned.stored(call.key);
    const std::int64_t inner = scans_left ? own.col : own.row;
    for (std::int64_t other = 0; other < (scans_left ? out.cols() : out.rows()); ++other) {
      const Key key = scans_left ? Key{own.row, other} : Key{other, own.col};
      call.emit(key, Product({call.operand(0, left.stored({key.row, inner})), left.transposed},
                             {call.operand(1, right.stored({inner, key.col})), right.transposed}));
    }
  };
  return binding.add({.operands = {{left.matrix, zips || scans_left}, {right.matrix, zips || !scans_left}},
                      .shape = out.shape,
                      .flow = aligned                 ? Flow::kAligned
                              : left.grid.cols() == 1 ? Flow::kMoved
                                                      : Flow::kPartial,
                      .folding = {Fold::kSum},
                      .kernel = kernel});
}

Term bind_any_product(const Binding& binding) {
  const bool names_side = binding.opcode() == "mapmm";
  const auto broadcast =
      names_side ? Broadcast(binding.choice(2, {"RIGHT", "LEFT", "RIGHT_PART", "LEFT_PART"}) % 2) : Broadcast::kSmaller;
  return bind_product(binding, side_of(binding, binding.matrix(0), false), side_of(binding, binding.matrix(1), false),
                      broadcast);
}

Term bind_self_product(const Binding& binding) {
  const bool on_left = binding.choice(1, {"LEFT", "RIGHT"}) == 0;
  return bind_product(binding, side_of(binding, binding.matrix(0), on_left),
                      side_of(binding, binding.matrix(0), !on_left), Broadcast::kSmaller);
}

Term bind_chain(const Binding& binding) {
  Term inner = binding.apply("mapmm", {binding[0], binding[1], Term::keyword("RIGHT")});
  if (binding.size() == 3) {
    binding.choice(2, {"XtXv"});
  } else {
    inner = binding.apply(binding.choice(3, {"XtwXv", "XtXvy"}) == 0 ? "map*" : "map-",
                          {inner, Term::of(binding.column(2))});
  }
  return binding.apply("ba+*", {binding.apply("r'", {binding[0]}), inner});
}

}  // namespace

OpcodeGroup product_opcodes() {
  return {
      "Products",
      {
          {"mapmm", "A B o [side] [keepEmpty]", "M",
           "A B, with B broadcast for the side `RIGHT` and A for `LEFT`. `_PART` may follow", bind_any_product},
          {"ba+* cpmm rmm", "A B o [type]", "MR",
           "A B. Both are scanned if their blocks pair up, and otherwise the smaller is broadcast", bind_any_product},
          {"tsmm", "X o [side]", "M", "X'X for `LEFT`, and X X' for `RIGHT`", bind_self_product},
          {"mapmmchain", "X V o type", "M", "X'(X V), for the type `XtXv`", bind_chain},
          {"mapmmchain", "X V W o type", "M", "X'(W * X V) for `XtwXv`, and X'(X V - W) for `XtXvy`", bind_chain},
      }};
}

}  // namespace yardage::matrix
