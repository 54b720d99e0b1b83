#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace yardage::matrix {

struct Token {
  enum Kind : std::uint8_t { kName, kNumber, kText, kMark, kEnd };

  Kind kind = kEnd;
  std::string_view text;  // A line break outside brackets is the mark ";".
  std::int64_t line = 0;
  std::int64_t column = 0;
};

// Ends with a kEnd. Throws InputError for a character that begins none.
std::vector<Token> tokens_of(std::string_view text, const std::string& origin, std::int64_t first_line);

}  // namespace yardage::matrix
