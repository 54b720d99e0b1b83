#include "base/words.h"

#include <algorithm>
#include <cstddef>
#include <format>
#include <numeric>
#include <ranges>
#include <utility>

namespace yardage {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  const auto blank = [](unsigned char letter) { return letter <= ' '; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split_at(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (const auto part : std::views::split(text, separator)) parts.emplace_back(part);
  if (parts.empty()) parts.emplace_back();
  return parts;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::string with_commas(std::int64_t number) {
  std::string text = std::to_string(number);
  for (std::ptrdiff_t at = std::ssize(text) - 3; at > (number < 0 ? 1 : 0); at -= 3) text.insert(at, ",");
  return text;
}

std::string count_of(std::int64_t count, std::string_view noun) {
  return std::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string list_some(std::span<const std::string> items, std::size_t most) {
  std::string text;
  for (std::size_t at = 0; at < std::min(items.size(), most); ++at) {
    if (at > 0) text += at + 1 == items.size() ? " and " : ", ";
    text += items[at];
  }
  if (items.size() > most) text += std::format(" and {} more", items.size() - most);
  return text;
}

std::string_view closest_spelling(std::string_view word, std::span<const std::string_view> known,
                                  std::size_t most_edits) {
  std::string_view closest;
  std::size_t best = 1 + std::min(1 + word.size() / 4, most_edits);
  for (const std::string_view candidate : known) {
    const std::size_t distance = edit_distance(word, candidate);
    if (distance < best) {
      best = distance;
      closest = candidate;
    }
  }
  return closest;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    // UTF-8 spells U+0080 to U+009F, which terminals also obey, as 0xc2 and the code.
    const bool high_control = text[at] == '\xc2' && at + 1 < text.size() && (text[at + 1] & 0xe0) == 0x80;
    const auto code = static_cast<unsigned char>(text[high_control ? ++at : at]);
    if (high_control || code < ' ' || code == 0x7f) {
      shown += std::format("\\x{:02x}", code);
    } else {
      shown += text[at];
    }
  }
  return shown;
}

}  // namespace yardage
