#pragma once

#include <string>
#include <string_view>

#include "base/words.h"

namespace yardage {

// Users' text, safe in HTML or SVG, between tags or in a quoted attribute.
inline std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : printable(text)) {
    const bool special = std::string_view("&<>\"'").contains(letter);
    safe += special ? "&#" + std::to_string(int{letter}) + ";" : std::string(1, letter);
  }
  return safe;
}

}  // namespace yardage
