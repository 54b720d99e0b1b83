#pragma once

#include <ankerl/unordered_dense.h>

#include <bit>
#include <cstdint>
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
    if ((word(place) >> (place % 64) & 1) == 0) return false;
    const auto entry = counts_.find(place);
    return entry != counts_.end() && entry->second > 0;
  }

  void change(std::span<const PlaceChange> changes) {
    if (counts_.empty()) counts_.reserve(changes.size());
    for (const auto& [place, change] : changes) {
      counts_[place] += change;
      mark(place);
    }
    if (counts_.size() <= filter_.size() * kPlacesPerWord) return;
    filter_.assign(std::bit_ceil(counts_.size() / kPlacesPerWord + 1), 0);
    for (const auto& [place, count] : counts_) mark(place);
  }

  void consume(PlaceId place) {
    const auto entry = counts_.find(place);
    if (--entry->second == 0) counts_.erase(entry);
  }

 private:
  static constexpr std::size_t kPlacesPerWord = 4;

  std::uint64_t word(PlaceId place) const { return filter_[place / 64 & (filter_.size() - 1)]; }
  void mark(PlaceId place) { filter_[place / 64 & (filter_.size() - 1)] |= std::uint64_t{1} << (place % 64); }

  // Rules out most places without a look at the map. Nodes are offered in order, so successive offers share a word.
  std::vector<std::uint64_t> filter_ = {0};
  ankerl::unordered_dense::map<PlaceId, std::int32_t> counts_;
};

}  // namespace yardage
