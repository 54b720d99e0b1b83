#include "matrix/ops/opcodes.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/words.h"
#include "matrix/ops/binding.h"

namespace yardage::matrix {

std::size_t Opcode::output_field() const {
  const std::vector<std::string_view> all = split_at(fields, ' ');
  return std::ranges::find(all, "o") - all.begin();
}

bool Opcode::takes_matrix(std::size_t field) const { return std::isupper(split_at(fields, ' ')[field][0]) != 0; }

bool Opcode::may_be_in(List list) const {
  return list == List::kNone || lists.contains(" SMAR"[static_cast<std::size_t>(list)]);
}

std::span<const OpcodeGroup> opcode_groups() {
  static const std::array groups = {cellwise_opcodes(), aggregate_opcodes(),  product_opcodes(),  reorder_opcodes(),
                                    indexed_opcodes(),  cumulative_opcodes(), weighted_opcodes(), pick_opcodes()};
  return groups;
}

const Opcode& find_opcode(std::string_view name, std::size_t fields, std::string_view place) {
  std::vector<std::string_view> known;
  std::string forms;
  for (const OpcodeGroup& group : opcode_groups()) {
    for (const Opcode& row : group.opcodes) {
      const std::vector<std::string_view> names = split_at(row.names, ' ');
      known.insert(known.end(), names.begin(), names.end());
      if (!std::ranges::contains(names, name)) continue;
      const std::size_t most = std::ranges::count(row.fields, ' ') + 1;
      if (fields <= most && fields + std::ranges::count(row.fields, '[') >= most) return row;
      forms += std::format("{}{} {}", forms.empty() ? "" : ", or ", name, row.fields);
    }
  }
  if (!forms.empty()) {
    throw InputError(place,
                     std::format("{} does not take {}", name, count_of(static_cast<std::int64_t>(fields), "field")),
                     "Write " + forms);
  }
  const std::string_view meant = closest_spelling(name, known, 2);
  throw InputError(place, std::format("{} is not an opcode", name),
                   meant.empty() ? "yardage matrix opcodes lists them" : std::format("Try {}", meant));
}

Term apply_opcode(Graph& graph, std::string_view opcode, std::vector<Term> fields, const Site& site) {
  std::string identity(opcode);
  for (const Term& field : fields) {
    identity += field.matrix   ? std::format(" #{}", *field.matrix)
                : field.number ? std::format(" {}", *field.number)
                               : " '" + field.word;
  }
  if (const auto known = graph.applied.find(identity); known != graph.applied.end()) return known->second;
  const Opcode& row = find_opcode(opcode, fields.size() + 1, site.place);
  const Binding binding(graph, opcode, std::move(fields), row.output_field(), site);
  return graph.applied[identity] = row.bind(binding);
}

}  // namespace yardage::matrix
