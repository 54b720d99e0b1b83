#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace yardage {

// Nothing unless all of the text is one decimal number that fits the type.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace yardage
