#include "matrix/script/tokens.h"

#include <re2/re2.h>
#include <algorithm>
#include <array>
#include <format>
#include <tuple>

#include "base/error.h"

namespace yardage::matrix {

std::vector<Token> tokens_of(std::string_view text, const std::string& origin, std::int64_t first_line) {
  static const RE2 gap(R"((?:[ \t\r\x{a0}]|#[^\n]*)*)");
  static const RE2 token(
      R"(([A-Za-z_][\w.]*)|((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|("[^"\n]*"|'[^'\n]*')|(%\*%|%/%|%%|<-|[<>=!]=|&&|\|\||[-+*/^<>=!&|()\[\],:;\n]))");
  std::vector<Token> tokens;
  std::int64_t line = first_line;
  const char* line_start = text.data();
  int depth = 0;
  for (RE2::Consume(&text, gap); !text.empty(); RE2::Consume(&text, gap)) {
    const std::int64_t column = text.data() - line_start + 1;
    std::array<std::string_view, 4> groups;
    if (!RE2::Consume(&text, token, &groups[0], &groups[1], &groups[2], &groups[3])) {
      throw InputError(std::format("{}:{}:{}", origin, line, column),
                       std::format("\"{}\" cannot be read", text.substr(0, std::min<std::size_t>(text.find('\n'), 20))),
                       "Write assignments such as m = colMeans(X); there is no control flow");
    }
    const auto* found = std::ranges::find_if_not(groups, &std::string_view::empty);
    const Token next{Token::Kind(found - groups.begin()), *found == "\n" ? ";" : *found, line, column};
    depth += next.text == "(" || next.text == "[" ? 1 : next.text == ")" || next.text == "]" ? -1 : 0;
    // A line goes on after an operator or inside brackets.
    const bool goes_on = depth > 0 || (!tokens.empty() && tokens.back().kind == Token::kMark &&
                                       tokens.back().text != ")" && tokens.back().text != "]");
    if (*found != "\n" || !goes_on) tokens.push_back(next);
    if (*found == "\n") std::tie(line, line_start) = std::pair(line + 1, text.data());
  }
  tokens.push_back({Token::kEnd, "", tokens.empty() ? line : tokens.back().line,
                    tokens.empty() ? 1 : tokens.back().column + std::ssize(tokens.back().text)});
  return tokens;
}

}  // namespace yardage::matrix
