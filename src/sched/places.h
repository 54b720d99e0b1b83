#pragma once

#include <ankerl/unordered_dense.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sched/scheduler.h"

namespace yardage {

// How many containers one key wants on each host and rack that it names. A place set to zero stays and one granted
// down to zero goes, as in Hadoop, whose locality delay counts the entries.
class Places {
 public:
  std::size_t size() const { return counts_.size(); }

  bool wants(PlaceId place) const {
    if (place > highest_ || (filter_[word_of(place)] & bit_of(place)) == 0) return false;
    if (exact()) return true;
    const auto entry = counts_.find(place);
    return entry != counts_.end() && entry->second > 0;
  }

  // Empty for a place with no entry.
  std::optional<std::int32_t> count(PlaceId place) const {
    const auto entry = counts_.find(place);
    return entry == counts_.end() ? std::nullopt : std::optional(entry->second);
  }

  void change(std::span<const PlaceChange> changes) {
    if (counts_.empty()) counts_.reserve(changes.size());
    for (const auto& [place, change] : changes) note(place, counts_[place] += change);

    const std::size_t words = std::bit_ceil(std::min<std::size_t>(highest_ / 64 + 1, counts_.size() * kWordsPerPlace));
    if (words <= filter_.size()) return;
    filter_.assign(words, 0);
    for (const auto& [place, count] : counts_) note(place, count);
  }

  void consume(PlaceId place) {
    const auto entry = counts_.find(place);
    note(place, --entry->second);
    if (entry->second == 0) counts_.erase(entry);
  }

 private:
  static constexpr std::size_t kWordsPerPlace = 2;

  std::size_t word_of(PlaceId place) const { return place / 64 & (filter_.size() - 1); }
  static std::uint64_t bit_of(PlaceId place) { return std::uint64_t{1} << (place % 64); }
  bool exact() const { return highest_ / 64 < filter_.size(); }

  void note(PlaceId place, std::int32_t count) {
    highest_ = std::max(highest_, place);
    if (count > 0) {
      filter_[word_of(place)] |= bit_of(place);
    } else if (exact()) {
      filter_[word_of(place)] &= ~bit_of(place);
    }
  }

  // A bit for each wanted place, which spares most looks at the map. Nodes are offered in order, so successive offers
  // share a word. A key that names few places has a short filter, in which places share bits and none is cleared.
  std::vector<std::uint64_t> filter_ = {0};
  PlaceId highest_ = 0;
  ankerl::unordered_dense::map<PlaceId, std::int32_t> counts_;
};

}  // namespace yardage
