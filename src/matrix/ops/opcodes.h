#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "matrix/job/graph.h"

namespace yardage::matrix {

class Binding;

// A row of the one table from which instructions are parsed, checked, run and documented.
struct Opcode {
  std::string names;        // Parted by spaces.
  std::string_view fields;  // "o" is the output, and those in brackets may be left out.
  std::string_view lists;   // Where it may be written: S for the record reader, M, A or R.
  std::string_view meaning;
  Term (*bind)(const Binding& binding);

  std::size_t output_field() const;
  // Those with a capital letter are nothing but matrices.
  bool takes_matrix(std::size_t field) const;
  bool may_be_in(List list) const;
};

struct OpcodeGroup {
  std::string_view title;
  std::vector<Opcode> opcodes;
};

std::span<const OpcodeGroup> opcode_groups();
// `fields` counts the output. Throws InputError at `place` if no row has that name and takes so many.
const Opcode& find_opcode(std::string_view name, std::size_t fields, std::string_view place);
// `fields` leaves out the output. What has been applied before is not worked out twice.
Term apply_opcode(Graph& graph, std::string_view opcode, std::vector<Term> fields, const Site& site);

// Each is a file of this folder.
OpcodeGroup cellwise_opcodes();
OpcodeGroup aggregate_opcodes();
OpcodeGroup product_opcodes();
OpcodeGroup reorder_opcodes();
OpcodeGroup indexed_opcodes();
OpcodeGroup cumulative_opcodes();
OpcodeGroup weighted_opcodes();
OpcodeGroup pick_opcodes();

}  // namespace yardage::matrix
