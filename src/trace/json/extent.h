#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace yardage {

// measure_object reads this far past the end of its text, as simdjson does.
inline constexpr std::size_t kJsonPaddingBytes = 64;

struct JsonExtent {
  enum class End : std::uint8_t {
    kClosed,
    kAbandoned,  // A new object begins a line where this one cannot go on, as after a line that was cut.
    kOutOfText,
  };
  End end = End::kOutOfText;
  std::size_t bytes = 0;
  std::uint64_t newlines = 0;
  std::int64_t depth = 0;  // The deepest nesting.
};

// Finds the end of the object with which `text` begins by matching brackets, and blanks the comments in it.
// Cutting records apart before they are parsed keeps one's damage from its neighbours, and gives each its line.
JsonExtent measure_object(std::span<char> text);

// Turns the comment with which `text` begins into spaces, keeping its newlines. Returns its length: 0 if the text
// ends first, and 1 if the slash begins no comment.
std::size_t blank_comment(std::span<char> text);

}  // namespace yardage
