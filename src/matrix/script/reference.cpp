#include "matrix/script/reference.h"

#include "base/words.h"
#include "matrix/ops/opcodes.h"
#include "matrix/script/builtins.h"

namespace yardage::matrix {
namespace {

std::string code(std::string_view text) {
  std::string cell = "`";
  for (const char letter : text) cell += letter == '|' ? "\\|" : std::string(1, letter);
  return cell + "`";
}

}  // namespace

std::string reference_page() {
  std::string page = R"(# Matrix opcodes and functions

`yardage matrix opcodes` prints this page from the tables that run [matrix jobs](matrix.md).

A capital letter is a matrix, and `o` is the output. Under "Cell by cell", `x`, `y` and `z` are matrices or numbers. A row
or column is stretched over the other operand, and a column with a row gives the outer operation. Fields in brackets may
be left out. The lists are S for the record reader, M for mappers, A for aggregates and R for reducers.
)";
  for (const auto& [title, opcodes] : opcode_groups()) {
    page += std::format("\n## {}\n\n| Opcodes | Fields | Lists | Meaning |\n| --- | --- | --- | --- |\n", title);
    for (const Opcode& opcode : opcodes) {
      page +=
          std::format("| {} | {} | {} | {} |\n", code(opcode.names), code(opcode.fields), opcode.lists, opcode.meaning);
    }
  }
  page +=
      "\n## Functions in assignments\n\nThey mean what they do in SystemML. Each cell-wise opcode whose name is a word "
      "is a function too.\n\n";
  constexpr std::size_t kWidth = 120;
  std::size_t line_start = page.size();
  for (const Builtin& builtin : builtins()) {
    std::string call = std::format("`{}(", builtin.name);
    for (const std::string_view parameter : split_at(builtin.parameters, ' '))
      call += std::format("{}{}", call.ends_with('(') ? "" : ", ", parameter);
    if (page.size() - line_start + call.size() + 3 > kWidth)
      std::tie(page.back(), line_start) = std::pair('\n', page.size());
    page += call + ")` ";
  }
  page.back() = '\n';
  return page;
}

}  // namespace yardage::matrix
