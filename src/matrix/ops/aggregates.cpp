// Instructions that sum up rows, columns or whole matrices.
#include <map>

#include "matrix/block/reduce.h"
#include "matrix/ops/binding.h"
#include "matrix/ops/opcodes.h"

namespace yardage::matrix {
namespace {

Fold fold_named(std::string_view name) {
  static const std::map<std::string_view, Fold> folds = {
      {"+", Fold::kSum},         {"k+", Fold::kSum},       {"sqk+", Fold::kSum}, {"*", Fold::kProduct},
      {"mean", Fold::kMean},     {"min", Fold::kMin},      {"max", Fold::kMax},  {"var", Fold::kVariance},
      {"imin", Fold::kIndexMin}, {"imax", Fold::kIndexMax}};
  return folds.at(name);
}

Term bind_partial(const Binding& binding) {
  std::string_view name = binding.opcode().substr(2);
  const Each each = name[0] == 'r' ? Each::kRow : name[0] == 'c' ? Each::kColumn : Each::kAll;
  name.remove_prefix(each == Each::kAll ? 0 : 1);
  const Fold fold = fold_named(name);
  const bool squares = name == "sqk+";
  const Grid in = binding.grid(0);
  const Grid out = binding.grid_of({each == Each::kRow ? in.shape.rows : 1, each == Each::kColumn ? in.shape.cols : 1});
  const auto kernel = [=](BlockCall& call) {
    const Key key{each == Each::kRow ? call.key.row : 0, each == Each::kColumn ? call.key.col : 0};
    call.emit(key,
              squares ? sum_of_squares(call.operand(0), each) : reduce(call.operand(0), fold, each, in.left(call.key)));
  };
  return binding.add({.operands = {{binding.matrix(0)}},
                      .shape = out.shape,
                      .flow = out.has_keys_of(in) ? Flow::kAligned : Flow::kPartial,
                      .folding = {fold, in.shape.cells() / out.shape.cells()},
                      .kernel = kernel});
}

// The graph has already put an aggregate after every node that makes partials, so this only checks the choice.
Term bind_aggregate(const Binding& binding) {
  const MatrixId matrix = binding[0].matrix ? *binding[0].matrix : binding.matrix(0);
  const Fold made = binding.graph().maker(matrix).folding.fold;
  const Fold asked = fold_named(binding.opcode().substr(binding.opcode().starts_with("ari") ? 2 : 1));
  const bool is_plain = asked == Fold::kSum || asked == Fold::kProduct || asked == Fold::kMin || asked == Fold::kMax;
  if (asked != made && !(made == Fold::kPlace && is_plain)) {
    binding.fail(std::format("{} cannot fold these partials", binding.opcode()),
                 std::format("Write {}", aggregate_name(made)));
  }
  return Term::of(matrix);
}

Term bind_trace(const Binding& binding) {
  binding.require_fit(binding.shape(0).rows == binding.shape(0).cols, binding.shape(0), binding.shape(0).transposed(),
                      "Give a square matrix");
  const auto kernel = [](BlockCall& call) {
    if (call.key.row != call.key.col) return;
    Partial diagonal;
    call.operand(0).for_each_set([&](std::int32_t row, std::int32_t col, double value) {
      if (row == col) diagonal.cells.push_back({0, 0, value});
    });
    call.emit({}, std::move(diagonal));
  };
  return binding.add({.operands = {{binding.matrix(0)}},
                      .shape = Shape{1, 1},
                      .flow = Flow::kPartial,
                      .folding = {Fold::kSum},
                      .kernel = kernel});
}

Term bind_against_own_aggregate(const Binding& binding) {
  return binding.apply(binding[0].word, {binding.value(2), binding.apply(binding[1].word, {binding.value(2)})});
}

Term bind_outer_aggregate(const Binding& binding) {
  return binding.apply(binding[0].word,
                       {binding.apply(binding[1].word, {Term::of(binding.column(2)), Term::of(binding.matrix(3))})});
}

}  // namespace

OpcodeGroup aggregate_opcodes() {
  constexpr std::string_view kFields = "X o [drop]";
  return {"Aggregates",
          {
              {"uak+ uark+ uack+ ua+ uar+ uac+", kFields, "MR",
               "The sum of all cells, of each row (`uar`) or of each column (`uac`), always with corrections",
               bind_partial},
              {"uasqk+ uarsqk+ uacsqk+", kFields, "MR", "The sum of squares", bind_partial},
              {"ua* uar* uac*", kFields, "MR", "The product", bind_partial},
              {"uamean uarmean uacmean", kFields, "MR", "The mean", bind_partial},
              {"uavar uarvar uacvar", kFields, "MR", "The sample variance, which is 0 for one cell", bind_partial},
              {"uamin uarmin uacmin uamax uarmax uacmax", kFields, "MR", "The extreme, or NaN if any cell is",
               bind_partial},
              {"uarimin uarimax", kFields, "MR", "The last column that holds the row's extreme, passing over NaN",
               bind_partial},
              {"uaktrace uatrace", kFields, "MR", "The sum of the diagonal", bind_trace},
              {"ak+ asqk+ a+ a* amean avar amin amax arimin arimax", "X o [corrected] [location]", "A",
               "Folds the partials of X. One that is left out is supplied", bind_aggregate},
              {"binuaggchain", "binary aggregate X o", "MR", "X against its own aggregate, as X / rowSums(X)",
               bind_against_own_aggregate},
              {"uaggouterchain", "aggregate binary U V o", "M",
               "The aggregate of an outer operation on the column U and the row V", bind_outer_aggregate},
          }};
}

}  // namespace yardage::matrix
