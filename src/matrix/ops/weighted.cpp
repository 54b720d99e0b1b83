// The fused instructions of matrix factorisation, whose cost follows the non-zero weights.
#include <cmath>
#include <numeric>

#include "matrix/block/accumulator.h"
#include "matrix/block/reduce.h"
#include "matrix/ops/binding.h"
#include "matrix/ops/opcodes.h"

namespace yardage::matrix {
namespace {

// One block's operands. `p` is U V' in the cells where the weight is not zero.
struct Sample {
  BlockCall& call;
  Block u = call.operand(1, {call.key.row, 0}).dense();
  Block v = call.operand(2, {call.key.col, 0}).dense();
  Block weights;
  Values p;

  Sample(BlockCall& block_call, std::size_t weights_place)
      : call(block_call), weights(call.operand(weights_place).without_zeros()), p(std::ssize(weights.values())) {
    const std::int64_t rank = u.cols();
    double* next = p.data();
    weights.for_each_stored([&](std::int32_t row, std::int32_t col, double /*weight*/) {
      *next++ = std::transform_reduce(u.data() + row * rank, u.data() + (row + 1) * rank, v.data() + col * rank, 0.0);
    });
  }

  // formula(weight, p, other) in those cells, and zero elsewhere.
  template <typename Formula>
  Block map(const Formula& formula, std::optional<std::size_t> other_place = {}) const {
    const Values others = other_place ? gather(call.operand(*other_place), weights) : p;
    Values out(p.size());
    for (std::int64_t at = 0; at < p.size(); ++at) out[at] = formula(weights.data()[at], p[at], others[at]);
    return weights.with(std::move(out), 0);
  }
};

// The node with its operands: the matrix in field `first`, then U and V, then perhaps a fourth of the first's shape.
Node with_factors(const Binding& binding, std::size_t first, bool has_fourth) {
  const Graph& graph = binding.graph();
  const MatrixId u = binding.behind("rep", binding.matrix(first + 1)).value_or(binding.matrix(first + 1));
  MatrixId v = binding.matrix(first + 2);
  if (const std::optional<MatrixId> repeated = binding.behind("rep", v)) {
    v = graph[v].fields[1].number == 0 ? *binding.apply("r'", {Term::of(*repeated)}).matrix : *repeated;
  }
  const Shape shape = binding.shape(first);
  const Shape of_u = graph.grid(u).shape;
  binding.require_fit(of_u.rows == shape.rows, shape, of_u, "U needs a row for each row");
  binding.require_fit(graph.grid(v).shape == Shape{shape.cols, of_u.cols}, shape, graph.grid(v).shape,
                      "V needs a row for each column, and as many columns as U");
  if (of_u.cols > graph.block_size())
    binding.fail(std::format("the rank, {}, is more than a block is wide", of_u.cols), "Raise --block-size");
  Node node{.operands = {{binding.matrix(first)}, {u, false}, {v, false}}, .shape = shape};
  if (!has_fourth) return node;
  binding.require_fit(binding.shape(first + 3) == shape, shape, binding.shape(first + 3), "Give equal shapes");
  node.operands.push_back({binding.matrix(first + 3)});
  return node;
}

Term add_summed(const Binding& binding, Node node, const Shape& shape) {
  node.shape = shape;
  node.flow = Flow::kPartial;
  node.folding = {Fold::kSum};
  return binding.add(std::move(node));
}

Partial total(const Block& block) { return reduce(block, Fold::kSum, Each::kAll); }

Term bind_loss(const Binding& binding) {
  enum Type : std::uint8_t { kPost, kPostNonzero, kPre, kNone };
  const std::size_t type = binding.choice(4, {"POST", "POST_NZ", "PRE", "NONE"});
  Node node = with_factors(binding, 0, type == kPost || type == kPre);
  node.kernel = [type](BlockCall& call) {
    if (type == kPost || type == kPostNonzero) {
      const auto loss = [type](double w, double p, double x) { return (type == kPost ? w : 1) * (x - p) * (x - p); };
      return call.emit({}, total(Sample(call, type == kPost ? 3 : 0).map(loss, 0)));
    }
    const Block x = call.operand(0);
    Accumulator fit({Fold::kSum}, x.rows(), x.cols());
    if (type == kPre) {
      fit.add(Partial::of(Sample(call, 3).map([](double w, double p, double /*x*/) { return w * p; })));
    } else {
      fit.add(Product({call.operand(1, {call.key.row, 0})}, {call.operand(2, {call.key.col, 0}), true}));
    }
    call.emit({}, sum_of_squares(combine(*find_binary("-"), x, std::move(fit).finish(), Zeros::kAlike), Each::kAll));
  };
  return add_summed(binding, std::move(node), {1, 1});
}

Term bind_sigmoid(const Binding& binding) {
  const std::size_t type = binding.choice(3, {"BASIC", "MINUS", "LOG", "LOG_MINUS"});
  Node node = with_factors(binding, 0, false);
  node.kernel = [type](BlockCall& call) {
    call.emit(call.key, Sample(call, 0).map([type](double x, double p, double /*other*/) {
      const double sigmoid = 1 / (1 + std::exp(type % 2 == 1 ? p : -p));
      return x * (type >= 2 ? std::log(sigmoid) : sigmoid);
    }));
  };
  return binding.add(std::move(node));
}

Term bind_cross_entropy(const Binding& binding) {
  Node node = with_factors(binding, 0, false);
  node.kernel = [epsilon = binding.choice(4, {"BASIC", "BASIC_EPS"}) == 0 ? 0 : binding.number(3)](BlockCall& call) {
    call.emit({}, total(Sample(call, 0).map(
                      [epsilon](double x, double p, double /*other*/) { return x * std::log(p + epsilon); })));
  };
  return add_summed(binding, std::move(node), {1, 1});
}

Term bind_unary(const Binding& binding) {
  const UnaryFunction* unary = find_unary(binding[0].word);
  const BinaryFunction* binary =
      unary != nullptr ? nullptr : find_binary(binding.choice(0, {"^2", "*2"}) == 0 ? "^2" : "*2");
  Node node = with_factors(binding, 1, false);
  node.kernel = [=, divides = binding.choice(4, {"MULT", "DIV"}) == 1](BlockCall& call) {
    call.emit(call.key, Sample(call, 0).map([&](double x, double p, double /*other*/) {
      double mapped = binary != nullptr ? (*binary)(p, 2) : 0;
      if (unary != nullptr) unary->apply(&p, &mapped, 1);
      return divides ? x / mapped : x * mapped;
    }));
  };
  return binding.add(std::move(node));
}

Term bind_divide(const Binding& binding) {
  enum Form : std::uint8_t { kDivide, kDivideEpsilon, kTimes, kMinus, kMinusFourth, kBasic };
  const std::size_t type = binding.choice(
      4, {"DIV_LEFT", "DIV_RIGHT", "DIV_LEFT_EPS", "DIV_RIGHT_EPS", "MULT_LEFT", "MULT_RIGHT", "MULT_MINUS_LEFT",
          "MULT_MINUS_RIGHT", "MULT_MINUS_4_LEFT", "MULT_MINUS_4_RIGHT", "MULT_BASIC"});
  const std::size_t form = type / 2;
  const bool left = type % 2 == 0;
  Node node = with_factors(binding, 0, form == kMinusFourth);
  node.kernel = [=, epsilon = form == kDivideEpsilon ? binding.number(3) : 0](BlockCall& call) {
    const Sample sample(call, 0);
    const auto formula = [&](double w, double p, double x) {
      return form <= kDivideEpsilon ? w / (p + epsilon)
             : form == kMinus       ? p - w
             : form == kMinusFourth ? w * (p - x)
                                    : w * p;
    };
    const Block q = sample.map(formula, form == kMinusFourth ? std::optional<std::size_t>(3) : std::nullopt);
    if (form == kBasic) return call.emit(call.key, q);
    call.emit({left ? call.key.col : call.key.row, 0}, Product({q, left}, {left ? sample.u : sample.v}));
  };
  if (form == kBasic) return binding.add(std::move(node));
  const Shape shape{left ? node.shape->cols : node.shape->rows,
                    binding.graph().grid(node.operands[1].matrix).shape.cols};
  return add_summed(binding, std::move(node), shape);
}

}  // namespace

OpcodeGroup weighted_opcodes() {
  return {"Weighted, with P = U V' worked out only where the weight is not 0",
          {
              {"mapwsloss redwsloss", "X U V W o type [cacheU] [cacheV]", "MR",
               "The sum of W (X - P)² for `POST`, of (X - P)² where X is not 0 for `POST_NZ`, of (X - W P)² for `PRE`, "
               "or of (X - P)² for `NONE`",
               bind_loss},
              {"mapwsigmoid redwsigmoid", "W U V o type [cacheU] [cacheV]", "MR",
               "W sigmoid(P) for `BASIC`. `MINUS` negates P, `LOG` takes the sigmoid's logarithm, and `LOG_MINUS` does "
               "both",
               bind_sigmoid},
              {"mapwcemm redwcemm", "W U V epsilon o type [cacheU] [cacheV]", "MR",
               "The sum of W log P for `BASIC`. `BASIC_EPS` adds epsilon to P", bind_cross_entropy},
              {"mapwumm redwumm", "unary W U V o type [cacheU] [cacheV]", "MR",
               "W f(P) for `MULT`, and W / f(P) for `DIV`", bind_unary},
              {"mapwdivmm redwdivmm", "W U V x o type [cacheU] [cacheV]", "MR",
               "Q'U for a type with `LEFT`, Q V with `RIGHT`, and Q for `MULT_BASIC`. Q is W / P for `DIV_`, with x "
               "added to P if `_EPS` follows; W P for `MULT_`; "
               "P - W for `MULT_MINUS_`; or W (P - x) for `MULT_MINUS_4_`",
               bind_divide},
          }};
}

}  // namespace yardage::matrix
