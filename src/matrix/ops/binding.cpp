#include "matrix/ops/binding.h"

#include <cmath>

#include "base/words.h"

namespace yardage::matrix {

std::string Binding::describe(std::size_t field) const {
  const Term& term = fields_[field];
  if (!term.word.empty()) return term.word;
  return term.number ? std::format("{}", *term.number) : "an operand";
}

const Term& Binding::value(std::size_t field) const {
  if (!fields_[field].number) matrix(field);
  return fields_[field];
}

MatrixId Binding::matrix(std::size_t field) const {
  const Term& term = fields_[field];
  if (term.number)
    fail(std::format("{} is a number, where a matrix is needed", describe(field)),
         "Name a matrix, or write an index as 0.MATRIX.DOUBLE");
  if (!term.matrix)
    fail(std::format("{} is not defined", describe(field)), "Give it as an input, or work it out earlier");
  const Node& node = graph_[*term.matrix];
  if (!node.shape) {
    fail(std::format("the shape of {} is known only once it is written", describe(field)),
         "State its rows and columns, or read it in another run");
  }
  if (node.shape->cells() == 0) fail(std::format("{} is empty", describe(field)), "Keep at least one row and column");
  if (node.opcode == "rep" && !node.kernel && !opcode_.starts_with("redw")) {
    fail(std::format("{} repeats a matrix that is not a vector", describe(field)),
         "Only the redw instructions take that");
  }
  return *term.matrix;
}

MatrixId Binding::column(std::size_t field) const {
  if (shape(field).cols != 1)
    fail(std::format("{} is {}", describe(field), shape(field).text()), "Give a single column");
  return matrix(field);
}

double Binding::number(std::size_t field) const {
  if (fields_[field].number) return *fields_[field].number;
  fail(std::format("{} is not a number that is known before the run", describe(field)),
       "Write one, or give it with --scalar");
}

std::int64_t Binding::whole(std::size_t field, std::int64_t least, std::int64_t most) const {
  const double given = number(field);
  if (given >= static_cast<double>(least) && given <= static_cast<double>(most) && given == std::floor(given))
    return static_cast<std::int64_t>(given);
  fail(std::format("{} is out of range", given), std::format("Give a whole number from {} to {}", least, most));
}

std::size_t Binding::choice(std::size_t field, std::initializer_list<std::string_view> words) const {
  if (field >= size()) return 0;
  const auto* found = std::ranges::find(words, lower_case(fields_[field].word), lower_case);
  if (found != words.end()) return found - words.begin();
  fail(std::format("{} is not a choice here", describe(field)),
       "Write one of " + list_some(std::vector<std::string>(words.begin(), words.end()), words.size()));
}

std::optional<MatrixId> Binding::behind(std::string_view opcode, MatrixId matrix) const {
  return graph_[matrix].opcode == opcode ? graph_[matrix].fields[0].matrix : std::nullopt;
}

void Binding::fail(std::string_view cause, std::string_view remedy) const {
  throw InputError(site_.place, cause, remedy);
}

void Binding::require_fit(bool fits, const Shape& one, const Shape& other, std::string_view rule) const {
  if (!fits) fail(std::format("the shapes {} and {} do not fit", one.text(), other.text()), rule);
}

Term Binding::add(Node node) const {
  node.opcode = opcode_;
  node.fields = fields_;
  node.output_field = output_field_;
  node.list = site_.list;
  return Term::of(graph_.add(std::move(node), site_.place));
}

}  // namespace yardage::matrix
