#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace yardage {

struct SyntaxFault {
  std::size_t offset = 0;  // The text's size if it only ends too soon.
  std::string detail;      // Such as "unexpected '}'; expected string literal".
};

// The first place where `text` is not JSON with comments. Slow but exact, for use once a fast parser has failed.
std::optional<SyntaxFault> find_syntax_fault(std::string_view text);

// With its quotes and escapes.
std::string json_string(std::string_view text);

// A decimal number, as in the strings that Hadoop's readers accept in place of one.
std::optional<double> parse_number(std::string_view text);

}  // namespace yardage
