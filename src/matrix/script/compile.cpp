#include "matrix/script/compile.h"

#include "base/numbers.h"
#include "base/words.h"
#include "matrix/ops/opcodes.h"

namespace yardage::matrix {
namespace {

// What stands before the type of "0.MATRIX.DOUBLE" or "0.25.SCALAR.DOUBLE.true".
std::string before(std::string_view field, std::string_view type) {
  return std::string(field.substr(0, field.find(type)));
}

Term resolve(std::string_view field, Scope& scope) {
  constexpr std::string_view kPlaceholder = "¶";
  if (field.contains(".MATRIX")) {
    Term term = scope.use(before(field, ".MATRIX"));
    term.word = "index " + term.word;
    return term;
  }
  const std::string word = before(field, ".SCALAR");
  if (word.starts_with(kPlaceholder) && word.ends_with(kPlaceholder) && word.size() > 2 * kPlaceholder.size()) {
    return scope.use(word.substr(kPlaceholder.size(), word.size() - 2 * kPlaceholder.size()));
  }
  const std::string lower = lower_case(word);
  if (lower == "true" || lower == "false") return {.number = lower == "true" ? 1 : 0, .word = lower};
  if (const std::optional<double> number = parse_number<double>(word)) return {.number = number, .word = word};
  return scope.use(word);
}

void compile_instruction(const Statement& statement, Graph& graph, Scope& scope) {
  const std::size_t output =
      find_opcode(statement.opcode, statement.fields.size(), statement.site.place).output_field();
  std::vector<Term> fields;
  for (std::size_t place = 0; place < statement.fields.size(); ++place) {
    if (place != output) fields.push_back(resolve(statement.fields[place], scope));
  }
  const Term result = graph.apply(statement.opcode, std::move(fields), statement.site);
  if (!result.matrix)
    throw InputError(statement.site.place, "no operand is a matrix", "Name one, or write an index as 0.MATRIX.DOUBLE");
  scope.assign(before(statement.fields[output], ".MATRIX"), result);
}

}  // namespace

void compile(const Script& script, Graph& graph, Scope& scope) {
  for (const Statement& statement : script.statements) {
    if (statement.opcode.empty()) {
      compile_assignments(statement, script.origin, graph, scope);
    } else {
      compile_instruction(statement, graph, scope);
    }
  }
}

}  // namespace yardage::matrix
