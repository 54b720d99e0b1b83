#include "matrix/script/compile.h"

#include <cctype>

#include "base/numbers.h"
#include "base/words.h"
#include "matrix/ops/opcodes.h"

namespace yardage::matrix {
namespace {

// What stands before the type of "0.MATRIX.DOUBLE" or "0.25.SCALAR.DOUBLE.true".
std::string before(std::string_view field, std::string_view type) {
  return std::string(field.substr(0, field.find(type)));
}

std::string index_in(std::string_view field) { return before(before(field, ".MATRIX"), ".SCALAR"); }

Term resolve(std::string_view field, bool is_matrix, Scope& scope) {
  constexpr std::string_view kPlaceholder = "¶";
  // SystemML prints the index of a transposed factor as if it were a scalar.
  if (field.contains(".MATRIX") || (is_matrix && std::isdigit(field[0]) != 0)) {
    Term term = scope.use(index_in(field));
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
  const Opcode& opcode = find_opcode(statement.opcode, statement.fields.size(), statement.site.place);
  const std::size_t output = opcode.output_field();
  std::vector<Term> fields;
  for (std::size_t place = 0; place < statement.fields.size(); ++place) {
    if (place != output) fields.push_back(resolve(statement.fields[place], opcode.takes_matrix(place), scope));
  }
  const Term result = apply_opcode(graph, statement.opcode, std::move(fields), statement.site);
  if (!result.matrix)
    throw InputError(statement.site.place, "no operand is a matrix", "Name one, or write an index as 0.MATRIX.DOUBLE");
  scope.assign(index_in(statement.fields[output]), result);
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
