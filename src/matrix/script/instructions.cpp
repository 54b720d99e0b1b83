// Lists of instructions.
#include <re2/re2.h>
#include <array>

#include "base/numbers.h"
#include "base/words.h"
#include "matrix/ops/opcodes.h"
#include "matrix/script/script.h"

namespace yardage::matrix {

void parse_instructions(std::string_view text, List list, const std::string& place, Script& script) {
  constexpr auto kListNames = std::to_array<std::string_view>({"", "record reader", "mapper", "aggregate", "reducer"});
  std::string printed(text);
  for (const auto& [mark, plain] : {std::pair("‡", ","), {"°|\t|\u00a0", " "}, {"·", "."}})
    RE2::GlobalReplace(&printed, mark, plain);
  for (const std::string_view written : split_at(printed, ',')) {
    std::vector<std::string> words;
    for (const std::string_view word : split_at(trimmed(written), ' ')) {
      if (!word.empty() && !(words.empty() && word == "MR")) words.emplace_back(word);
    }
    if (words.empty()) continue;
    const Statement& statement =
        script.statements.emplace_back(Statement{.opcode = words[0],
                                                 .fields = {words.begin() + 1, words.end()},
                                                 .site = {std::format("{}, \"{}\"", place, trimmed(written)), list}});
    const Opcode& opcode = find_opcode(statement.opcode, statement.fields.size(), statement.site.place);
    if (opcode.may_be_in(list)) continue;
    const std::size_t right = std::string_view(" SMAR").find(opcode.lists[0]);
    throw InputError(
        statement.site.place,
        std::format("{} is no {} instruction", statement.opcode, kListNames[static_cast<std::size_t>(list)]),
        std::format("Move it to the {} list", kListNames[right]));
  }
}

std::int64_t parse_count(std::string_view text, std::string_view place) {
  constexpr std::int64_t kMost = 100'000;
  const std::optional<std::int64_t> count = parse_number<std::int64_t>(trimmed(text));
  if (count >= 0 && count <= kMost) return *count;
  throw InputError(place, std::format("\"{}\" is not a count", trimmed(text)),
                   std::format("Give a whole number from 0 to {}", kMost));
}

}  // namespace yardage::matrix
