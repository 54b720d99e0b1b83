#include "trace/json/extent.h"

#include <emmintrin.h>

#include <algorithm>
#include <bit>
#include <string_view>

namespace yardage {
namespace {

constexpr std::size_t kBlockBytes = 64;
static_assert(kBlockBytes <= kJsonPaddingBytes);

// One bit for each byte of a block.
struct Block {
  std::uint64_t quotes = 0;
  std::uint64_t backslashes = 0;
  std::uint64_t newlines = 0;
  std::uint64_t marks = 0;  // Brackets, braces and slashes.
};

Block classify(const char* text) {
  Block block;
#pragma GCC unroll 4
  for (std::size_t at = 0; at < kBlockBytes; at += sizeof(__m128i)) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text + at));
    const auto equal = [](__m128i letters, char letter) { return _mm_cmpeq_epi8(letters, _mm_set1_epi8(letter)); };
    const auto bits = [&](__m128i found) { return static_cast<std::uint64_t>(_mm_movemask_epi8(found)) << at; };
    const __m128i folded = _mm_or_si128(bytes, _mm_set1_epi8('{' - '['));
    block.quotes |= bits(equal(bytes, '"'));
    block.backslashes |= bits(equal(bytes, '\\'));
    block.newlines |= bits(equal(bytes, '\n'));
    block.marks |= bits(_mm_or_si128(_mm_or_si128(equal(folded, '{'), equal(folded, '}')), equal(bytes, '/')));
  }
  return block;
}

// Follows strings from one block to the next.
class Strings {
 public:
  // The bytes of the block that lie within a string.
  std::uint64_t within(const Block& block) {
    std::uint64_t escaped = first_escaped_ ? 1 : 0;
    first_escaped_ = false;
    for (std::uint64_t left = block.backslashes & ~escaped; left != 0;) {
      const std::uint64_t lowest = left & -left;
      escaped |= lowest << 1;
      first_escaped_ = lowest >> 63 != 0;
      left &= ~(lowest | lowest << 1);
    }
    std::uint64_t inside = block.quotes & ~escaped;
#pragma GCC unroll 6
    for (int shift = 1; shift < 64; shift *= 2) inside ^= inside << shift;
    if (open_) inside = ~inside;
    open_ = inside >> 63 != 0;
    return inside;
  }

 private:
  bool open_ = false;
  bool first_escaped_ = false;
};

bool expects_value(std::string_view before) {
  return std::string_view("[,:").contains(before[before.find_last_not_of(" \t\r\n")]);
}

}  // namespace

std::size_t blank_comment(std::span<char> text) {
  const std::string_view view(text);
  if (view.size() < 2) return 0;
  if (view[1] != '/' && view[1] != '*') return 1;
  const std::size_t found = view.find(view[1] == '/' ? "\n" : "*/", 2);
  if (found == std::string_view::npos) return 0;
  const std::size_t length = view[1] == '/' ? found : found + 2;
  std::ranges::replace_if(text.first(length), [](char letter) { return letter != '\n'; }, ' ');
  return length;
}

JsonExtent measure_object(std::span<char> text) {
  using End = JsonExtent::End;
  JsonExtent extent{.bytes = text.size()};
  std::int64_t depth = 0;
  Strings strings;
  for (std::size_t base = 0, next = 0; base < text.size(); base = next) {
    next = base + kBlockBytes;
    const Block block = classify(text.data() + base);
    const std::uint64_t inside = strings.within(block);
    for (std::uint64_t events = (block.marks & ~inside) | block.newlines; events != 0; events &= events - 1) {
      const int bit = std::countr_zero(events);
      const std::size_t at = base + static_cast<std::size_t>(bit);
      if (at >= text.size()) break;
      const char letter = text[at];
      if (letter == '{' || letter == '[') {
        extent.depth = std::max(extent.depth, ++depth);
      } else if (letter == '}' || letter == ']') {
        if (--depth == 0) return {End::kClosed, at + 1, extent.newlines, extent.depth};
      } else if (letter == '\n') {
        const bool object_follows = at + 1 < text.size() && text[at + 1] == '{';
        if (object_follows && ((inside >> bit & 1) != 0 || !expects_value({text.data(), at}))) {
          return {End::kAbandoned, at, extent.newlines, extent.depth};
        }
        ++extent.newlines;
      } else {
        if (blank_comment(text.subspan(at)) == 0) return extent;
        // The comment may have held quotes, so what was found beyond it no longer stands.
        strings = {};
        next = at + 1;
        break;
      }
    }
  }
  return extent;
}

}  // namespace yardage
