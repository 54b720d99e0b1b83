#pragma once

#include <initializer_list>

#include "matrix/ops/opcodes.h"

namespace yardage::matrix {

// An instruction whose fields are being checked and turned into nodes. Fields are counted without the output, and every
// fault is an InputError that names the instruction.
class Binding {
 public:
  Binding(Graph& graph, std::string_view opcode, std::vector<Term> fields, std::size_t output_field, const Site& site)
      : graph_(graph), opcode_(opcode), fields_(std::move(fields)), output_field_(output_field), site_(site) {}

  Graph& graph() const { return graph_; }
  std::string_view opcode() const { return opcode_; }
  const std::string& place() const { return site_.place; }
  std::size_t size() const { return fields_.size(); }
  const Term& operator[](std::size_t field) const { return fields_[field]; }

  // A matrix or a number.
  const Term& value(std::size_t field) const;
  MatrixId matrix(std::size_t field) const;
  MatrixId column(std::size_t field) const;
  Shape shape(std::size_t field) const { return graph_.grid(matrix(field)).shape; }
  Grid grid(std::size_t field) const { return graph_.grid(matrix(field)); }
  Grid grid_of(const Shape& shape) const { return {shape, graph_.block_size()}; }
  double number(std::size_t field) const;
  std::int64_t whole(std::size_t field, std::int64_t least = 1, std::int64_t most = kMaxExtent) const;
  // Its place among the words, in any letter case. A field that is left out is the first.
  std::size_t choice(std::size_t field, std::initializer_list<std::string_view> words) const;
  bool flag(std::size_t field) const { return number(field) != 0; }
  // The operand of `opcode`, if that made the matrix.
  std::optional<MatrixId> behind(std::string_view opcode, MatrixId matrix) const;

  [[noreturn]] void fail(std::string_view cause, std::string_view remedy) const;
  // Fails with both shapes unless they fit. `rule` says what is wanted.
  void require_fit(bool fits, const Shape& one, const Shape& other, std::string_view rule) const;

  Term add(Node node) const;
  Term apply(std::string_view opcode, std::vector<Term> fields) const {
    return apply_opcode(graph_, opcode, std::move(fields), site_);
  }

 private:
  std::string describe(std::size_t field) const;

  Graph& graph_;
  std::string_view opcode_;
  std::vector<Term> fields_;
  std::size_t output_field_;
  const Site& site_;
};

}  // namespace yardage::matrix
