#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace yardage {

// String.hashCode of UTF-8 text.
std::uint32_t java_hash(std::string_view text);

// A set that iterates as a java.util.HashMap with these hash codes would, for the decisions that hang on that order.
// With `kConcurrent` it is a ConcurrentHashMap, which grows one entry sooner and reorders buckets as it does.
// Java turns a bucket of nine into a tree once the table has 64 buckets; that rare reordering is not reproduced.
template <typename T, bool kConcurrent = false>
class JavaHashSet {
 public:
  bool empty() const { return size_ == 0; }
  std::int32_t size() const { return size_; }

  // For an empty set, as if Java had made it from a collection of this size.
  void reserve(std::size_t count) { heads_.assign(std::bit_ceil(std::max<std::size_t>(count * 4 / 3 + 1, 16)), kEnd); }

  void insert(std::uint32_t hash, T value) {
    if (heads_.empty()) heads_.assign(16, kEnd);
    std::uint32_t entry = unused_;
    if (entry == kEnd) {
      entry = static_cast<std::uint32_t>(entries_.size());
      entries_.emplace_back();
    } else {
      unused_ = entries_[entry].next;
    }
    entries_[entry] = {hash, kEnd, value};
    if (append(entry) > 8 && heads_.size() < 64) grow();
    if (std::cmp_greater(++size_ + (kConcurrent ? 1 : 0), heads_.size() / 4 * 3)) grow();
  }

  void erase(std::uint32_t hash, T value) {
    std::uint32_t* link = &heads_[bucket_of(hash)];
    while (entries_[*link].value != value) link = &entries_[*link].next;
    const std::uint32_t entry = *link;
    *link = std::exchange(entries_[entry].next, unused_);
    unused_ = entry;
    --size_;
  }

  // As if replaced by a new map: the table, which never shrinks by itself, starts small again.
  void reset() {
    heads_.clear();
    entries_.clear();
    unused_ = kEnd;
    lowest_ = 0;
    size_ = 0;
  }

  T first() {
    while (heads_[lowest_] == kEnd) ++lowest_;
    return entries_[heads_[lowest_]].value;
  }

  std::vector<T> in_order() const {
    std::vector<T> values;
    values.reserve(size_);
    for_each([&](const T& value) { values.push_back(value); });
    return values;
  }

  template <typename Visit>
  void for_each(Visit&& visit) const {
    for (const std::uint32_t head : heads_) {
      for (std::uint32_t entry = head; entry != kEnd; entry = entries_[entry].next) visit(entries_[entry].value);
    }
  }

 private:
  static constexpr std::uint32_t kEnd = UINT32_MAX;
  struct Entry {
    std::uint32_t hash = 0;
    std::uint32_t next = kEnd;
    T value{};
  };

  std::size_t bucket_of(std::uint32_t hash) const { return (hash ^ (hash >> 16)) & (heads_.size() - 1); }

  // Returns the new length of the entry's bucket.
  int append(std::uint32_t entry) {
    const std::size_t bucket = bucket_of(entries_[entry].hash);
    lowest_ = std::min(lowest_, bucket);
    int length = 1;
    std::uint32_t* link = &heads_[bucket];
    for (; *link != kEnd; link = &entries_[*link].next) ++length;
    *link = entry;
    return length;
  }

  void grow() {
    const std::vector<std::uint32_t> old = std::exchange(heads_, std::vector<std::uint32_t>(heads_.size() * 2, kEnd));
    for (std::uint32_t entry : old) {
      // ConcurrentHashMap keeps the last run of entries that stay together, and puts each earlier one in front.
      const std::uint32_t last_run = kConcurrent ? last_run_from(entry) : entry;
      for (std::uint32_t moved = last_run; moved != kEnd;) {
        const std::uint32_t next = std::exchange(entries_[moved].next, kEnd);
        append(std::exchange(moved, next));
      }
      while (entry != last_run) {
        const std::uint32_t moved = entry;
        entry = std::exchange(entries_[moved].next, std::exchange(heads_[bucket_of(entries_[moved].hash)], moved));
      }
    }
  }

  std::uint32_t last_run_from(std::uint32_t first) const {
    for (std::uint32_t entry = first; entry != kEnd; entry = entries_[entry].next) {
      if (bucket_of(entries_[entry].hash) != bucket_of(entries_[first].hash)) first = entry;
    }
    return first;
  }

  std::vector<std::uint32_t> heads_;
  std::vector<Entry> entries_;
  std::uint32_t unused_ = kEnd;
  std::size_t lowest_ = 0;  // No bucket before this one has an entry.
  std::int32_t size_ = 0;
};

}  // namespace yardage
