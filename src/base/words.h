#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace yardage {

// Without spaces and control characters at either end, as Java's String.trim().
std::string_view trimmed(std::string_view text);
// Every part, empty ones included.
std::vector<std::string_view> split_at(std::string_view text, char separator);
std::string lower_case(std::string_view text);

// Such as "12,345".
std::string with_commas(std::int64_t number);
// Such as "1 job" and "12,345 jobs".
std::string count_of(std::int64_t count, std::string_view noun);
// Such as "a, b, c and 4 more".
std::string list_some(std::span<const std::string> items, std::size_t most = 5);

// The known word that `word` is most likely a slip for, or nothing if none is close.
std::string_view closest_spelling(std::string_view word, std::span<const std::string_view> known,
                                  std::size_t most_edits = 5);

// Safe for a terminal: control characters are spelt out, as "\x1b".
std::string printable(std::string_view text);

}  // namespace yardage
