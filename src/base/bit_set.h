#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace yardage {

// A set of small numbers that can be scanned in order, 64 at a step.
class BitSet {
 public:
  explicit BitSet(std::uint32_t capacity) : words_(capacity / 64 + 1) {}

  void grow(std::uint32_t capacity) { words_.resize(capacity / 64 + 1); }
  bool contains(std::uint32_t index) const { return ((words_[index / 64] >> (index % 64)) & 1) != 0; }
  std::int64_t size() const { return size_; }

  void assign(std::uint32_t index, bool member) {
    const bool was_member = contains(index);
    words_[index / 64] ^= std::uint64_t{was_member != member} << (index % 64);
    size_ += int{member} - int{was_member};
  }

  // The first member in [first, end) that `wanted` accepts, or `end`. Members are tried in order.
  template <typename Predicate>
  std::uint32_t find(std::uint32_t first, std::uint32_t end, Predicate&& wanted) const {
    return size_ == 0 ? end : scan([this](std::uint32_t at) { return word(at); }, first, end, wanted);
  }
  std::uint32_t next(std::uint32_t first, std::uint32_t end) const { return find(first, end, kAny); }

  // The members from `64 * at` on.
  std::uint64_t word(std::uint32_t at) const { return words_[at]; }
  // As `next`, in a set whose words `word_at` makes from those of others.
  template <typename WordAt>
  static std::uint32_t next_in(const WordAt& word_at, std::uint32_t first, std::uint32_t end) {
    return scan(word_at, first, end, kAny);
  }

 private:
  static constexpr auto kAny = [](std::uint32_t /*index*/) { return true; };

  template <typename WordAt, typename Predicate>
  static std::uint32_t scan(const WordAt& word_at, std::uint32_t first, std::uint32_t end, Predicate& wanted) {
    std::uint64_t word = word_at(first / 64) & (~std::uint64_t{0} << (first % 64));
    for (std::uint32_t base = first / 64 * 64;; word = word_at(base / 64)) {
      for (; word != 0; word &= word - 1) {
        const std::uint32_t index = base + static_cast<std::uint32_t>(std::countr_zero(word));
        if (index >= end) return end;
        if (wanted(index)) return index;
      }
      base += 64;
      if (base >= end) return end;
    }
  }

  std::vector<std::uint64_t> words_;
  std::int64_t size_ = 0;
};

}  // namespace yardage
