#include "matrix/script/builtins.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/numbers.h"
#include "base/words.h"
#include "matrix/ops/binding.h"

namespace yardage::matrix {
namespace {

Term flag(bool holds) { return {.number = holds ? 1 : 0, .word = holds ? "true" : "false"}; }

Term listed(const Binding& in, const Shape& shape, std::vector<double> values) {
  const auto block = [values = std::move(values)](const Grid& grid, Key key) {
    const Values cells(std::int64_t{grid.height(key)} * grid.width(key));
    for (std::int64_t at = 0; at < cells.size(); ++at) {
      cells[at] =
          values[(grid.top(key) + at / grid.width(key)) * grid.shape.cols + grid.left(key) + at % grid.width(key)];
    }
    return Block(grid.height(key), grid.width(key), cells);
  };
  return Term::of(in.graph().add_computed(std::format("{}(...)", in.opcode()), shape, block, in.place()));
}

Term as_matrix(const Binding& in, std::size_t field) {
  return in.value(field).matrix ? in[field] : Term::of(in.graph().add_constant({1, 1}, in.number(field), in.place()));
}

Term column_of(const Binding& in) {
  std::vector<double> values(in.size());
  for (std::size_t field = 0; field < in.size(); ++field) values[field] = in.number(field);
  return listed(in, {std::ssize(values), 1}, values);
}

Term matrix_of(const Binding& in) {
  const Shape shape{in.whole(1), in.whole(2)};
  if (in[0].matrix && in.shape(0) == Shape{1, 1})
    return in.apply("*", {Term::of(in.graph().add_constant(shape, 1, in.place())), in[0]});
  if (in[0].matrix) return in.apply("rshape", {in[0], in[1], in[2], flag(in.size() < 4 || in.flag(3))});
  if (in[0].number) return Term::of(in.graph().add_constant(shape, in.number(0), in.place()));
  std::vector<double> values;
  for (const std::string_view word : split_at(in[0].word, ' ')) {
    if (word.empty()) continue;
    if (!parse_number<double>(word)) in.fail(std::format("{} is not a number", word), "Part the numbers by spaces");
    values.push_back(*parse_number<double>(word));
  }
  in.require_fit(static_cast<double>(values.size()) == shape.cells(), {std::ssize(values), 1}, shape,
                 "Give a number for each cell");
  return listed(in, shape, std::move(values));
}

Term sequence(const Binding& in) {
  const double from = in.number(0);
  const double step = in.size() > 2 ? in.number(2) : in.number(1) < from ? -1 : 1;
  const double steps = std::floor((in.number(1) - from) / step + 1e-10);
  if (!(steps >= 0 && steps < kMaxExtent))
    in.fail("the step does not lead from the start to the end", "Check its sign and size");
  const auto block = [=](const Grid& grid, Key key) {
    const Values cells(grid.height(key));
    for (std::int64_t at = 0; at < cells.size(); ++at)
      cells[at] = from + static_cast<double>(grid.top(key) + at) * step;
    return Block(grid.height(key), 1, cells);
  };
  return Term::of(in.graph().add_computed(std::format("seq({},{},{})", from, in.number(1), step),
                                          {static_cast<std::int64_t>(steps) + 1, 1}, block, in.place()));
}

Term extreme(const Binding& in) {
  if (in.size() == 1) return in.apply(std::format("ua{}", in.opcode()), {in[0]});
  Term result = in[0];
  for (std::size_t field = 1; field < in.size(); ++field) result = in.apply(in.opcode(), {result, in[field]});
  return result;
}

Term append(const Binding& in) {
  Term result = as_matrix(in, 0);
  for (std::size_t field = 1; field < in.size(); ++field)
    result = in.apply("rappend", {result, as_matrix(in, field), flag(in.opcode() == "cbind")});
  return result;
}

Term deviation(const Binding& in) {
  return in.apply("sqrt", {in.apply(in.opcode() == "sd"       ? "uavar"
                                    : in.opcode() == "rowSds" ? "uarvar"
                                                              : "uacvar",
                                    {in[0]})});
}

Term table(const Binding& in) {
  const bool weighted = in.size() % 2 == 1;
  const bool shaped = in.size() > 3;
  return in.apply("ctabletransform", {in[0], in[1], weighted ? in[2] : count(1), shaped ? in[in.size() - 2] : count(-1),
                                      shaped ? in[in.size() - 1] : count(-1)});
}

// The first of the arguments, with the second as its weights if there are more than `unweighted`.
Term values_of(const Binding& in, std::size_t unweighted) {
  const Term values = Term::of(in.column(0));
  return in.size() > unweighted ? in.apply("rappend", {values, Term::of(in.column(1)), flag(true)}) : values;
}

Term as_scalar(const Binding& in) {
  if (in.value(0).matrix) in.require_fit(in.shape(0) == Shape{1, 1}, in.shape(0), {1, 1}, "Give a single cell");
  return in[0];
}

constexpr auto kBuiltins = std::to_array<Builtin>({
    {"t", "X", "r'"},
    {"sum", "X", "uak+"},
    {"rowSums", "X", "uark+"},
    {"colSums", "X", "uack+"},
    {"mean", "X", "uamean"},
    {"rowMeans", "X", "uarmean"},
    {"colMeans", "X", "uacmean"},
    {"var", "X", "uavar"},
    {"rowVars", "X", "uarvar"},
    {"colVars", "X", "uacvar"},
    {"sd", "X", "", deviation},
    {"rowSds", "X", "", deviation},
    {"colSds", "X", "", deviation},
    {"prod", "X", "ua*"},
    {"rowProds", "X", "uar*"},
    {"colProds", "X", "uac*"},
    {"min", "X ...", "", extreme},
    {"rowMins", "X", "uarmin"},
    {"colMins", "X", "uacmin"},
    {"rowIndexMin", "X", "uarimin"},
    {"max", "X ...", "", extreme},
    {"rowMaxs", "X", "uarmax"},
    {"colMaxs", "X", "uacmax"},
    {"rowIndexMax", "X", "uarimax"},
    {"trace", "X", "uaktrace"},
    {"cumsum", "X", "ucumk+"},
    {"cumprod", "X", "ucum*"},
    {"cummin", "X", "ucummin"},
    {"cummax", "X", "ucummax"},
    {"log", "x [base]", "log"},
    {"ceiling", "x", "ceil"},
    {"pmin", "x y", "min"},
    {"pmax", "x y", "max"},
    {"ifelse", "test yes no", "ifelse"},
    {"replace", "target pattern replacement", "replace"},
    {"outer", "U V op", "",
     [](const Binding& in) {
       in.require_fit(in.shape(0).cols == 1 && in.shape(1).rows == 1, in.shape(0), in.shape(1),
                      "Give a column and a row");
       return in.apply(in[2].word, {in[0], in[1]});
     }},
    {"rev", "X", "rev"},
    {"diag", "X", "rdiag"},
    {"cbind", "X ...", "", append},
    {"rbind", "X ...", "", append},
    {"table", "A b [weights] [rows] [cols]", "", table},
    {"sort", "V", "", [](const Binding& in) { return in.apply("qsort", {Term::of(in.column(0))}); }},
    {"quantile", "V [weights] p", "",
     [](const Binding& in) {
       return in.apply("qpick", {values_of(in, 2), in[in.size() - 1], Term::keyword("VALUEPICK")});
     }},
    {"median", "V [weights]", "", [](const Binding& in) { return in.apply("median", {values_of(in, 1)}); }},
    {"interQuartileMean", "V [weights]", "", [](const Binding& in) { return in.apply("iqm", {values_of(in, 1)}); }},
    {"matrix", "data rows cols [byrow]", "", matrix_of},
    {"seq", "from to [incr]", "", sequence},
    {"c", "x ...", "", column_of},
    {"nrow", "X", "", [](const Binding& in) { return count(in.shape(0).rows); }},
    {"ncol", "X", "", [](const Binding& in) { return count(in.shape(0).cols); }},
    {"length", "X", "", [](const Binding& in) { return Term::scalar(in.shape(0).cells()); }},
    {"as.scalar", "X", "", as_scalar},
    {"as.matrix", "x", "", [](const Binding& in) { return as_matrix(in, 0); }},
});

Builtin find_builtin(std::string_view name, const Site& site) {
  if (const auto* found = std::ranges::find(kBuiltins, name, &Builtin::name); found != kBuiltins.end()) return *found;
  if (find_unary(name) != nullptr) return {name, "x", name};
  if (find_binary(name) != nullptr) return {name, "x y", name};
  std::vector<std::string_view> known(kBuiltins.size());
  std::ranges::transform(kBuiltins, known.begin(), &Builtin::name);
  for (const UnaryFunction& function : unary_functions()) known.push_back(function.name);
  const std::string_view meant = closest_spelling(name, known, 2);
  throw InputError(site.place, std::format("{} is not a function", name),
                   meant.empty() ? "yardage matrix opcodes lists them" : std::format("Try {}", meant));
}

}  // namespace

std::span<const Builtin> builtins() { return kBuiltins; }

Term call_builtin(Graph& graph, std::string_view name, std::vector<Argument> arguments, const Site& site) {
  const Builtin builtin = find_builtin(name, site);
  const std::vector<std::string_view> parameters = split_at(builtin.parameters, ' ');
  const auto refuse = [&](std::string_view cause) {
    std::string list;
    for (const std::string_view parameter : parameters)
      list += std::format("{}{}", list.empty() ? "" : ", ", parameter);
    throw InputError(site.place, cause, std::format("Write {}({})", name, list));
  };
  // Named arguments take their places first, and the rest fill the others in order.
  std::vector<std::optional<Term>> placed(std::max(parameters.size(), arguments.size()));
  std::ranges::stable_partition(arguments, [](const Argument& argument) { return !argument.name.empty(); });
  for (Argument& argument : arguments) {
    const auto is_its_name = [&](std::string_view parameter) {
      return parameter == argument.name || parameter == "[" + argument.name + "]";
    };
    const auto place = argument.name.empty()
                           ? std::ranges::find_if_not(placed, &std::optional<Term>::has_value) - placed.begin()
                           : std::ranges::find_if(parameters, is_its_name) - parameters.begin();
    if (!argument.name.empty() && (place == std::ssize(parameters) || placed[place]))
      refuse(std::format("{} is no argument, or comes twice", argument.name));
    placed[place] = std::move(argument.value);
  }
  // Functions tell their forms apart by the count of arguments, so half a shape would be taken for something else.
  const auto is_given = [&](std::string_view wanted) {
    const auto place = std::ranges::find_if(parameters, [&](std::string_view each) { return each.contains(wanted); });
    return place != parameters.end() && placed[place - parameters.begin()];
  };
  if (!arguments.empty() && !arguments[0].name.empty() && is_given("rows") != is_given("cols"))
    refuse("rows and cols come together");
  std::vector<Term> fields;
  for (std::optional<Term>& term : placed) {
    if (term) fields.push_back(*std::move(term));
  }
  const bool takes_more = builtin.parameters.ends_with("...");
  const std::int64_t least =
      std::ssize(parameters) - std::ranges::count(builtin.parameters, '[') - (takes_more ? 1 : 0);
  if (std::ssize(fields) < least || (fields.size() > parameters.size() && !takes_more))
    refuse(std::format("{} does not take {}", name, count_of(std::ssize(fields), "argument")));
  if (builtin.call == nullptr) return apply_opcode(graph, builtin.opcode, std::move(fields), site);
  return builtin.call(Binding(graph, name, std::move(fields), 0, site));
}

}  // namespace yardage::matrix
