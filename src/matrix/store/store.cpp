#include "matrix/store/store.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "matrix/block/accumulator.h"

namespace yardage::matrix {
namespace {

constexpr std::int64_t kEntryBytes = 256;  // Of the map, the list and the allocator, for each partial.

struct SpillHead {
  Origin origin;
  std::int64_t previous = -1;
  std::int64_t bytes = 0;
};

}  // namespace

void Store::put(Key key, Partial partial, Origin origin) {
  const Fold fold = folding_.fold;
  if (partial.adds_nothing() && (fold == Fold::kPlace || fold == Fold::kSum || fold == Fold::kMean)) return;
  Shape extent;
  for (const Cell& cell : partial.cells) {
    extent = {std::max(extent.rows, grid_.top(key) + cell.row + 1),
              std::max(extent.cols, grid_.left(key) + cell.col + 1)};
  }
  const std::int64_t bytes = partial.bytes() + kEntryBytes;
  const bool held = budget_.try_hold(bytes);
  if (!held) spill(key, partial, origin);
  const std::scoped_lock lock(mutex_);
  extent_ = {std::max(extent_.rows, extent.rows), std::max(extent_.cols, extent.cols)};
  if (!held) return;
  held_bytes_ += bytes;
  entries_[key].held.emplace_back(origin, std::move(partial));
}

void Store::spill(Key key, const Partial& partial, Origin origin) {
  std::string bytes(sizeof(SpillHead), '\0');
  append_bytes(partial, bytes);
  SpillHead head{origin, -1, static_cast<std::int64_t>(bytes.size() - sizeof(SpillHead))};
  std::int64_t offset = 0;
  {
    const std::scoped_lock lock(mutex_);
    if (!file_) file_.emplace(RawFile::to_spill());
    offset = std::exchange(spilled_bytes_, spilled_bytes_ + std::ssize(bytes));
    head.previous = std::exchange(entries_[key].last_spilled, offset);
  }
  std::memcpy(bytes.data(), &head, sizeof head);
  file_->write(offset, bytes);
  budget_.spilled_bytes += std::ssize(bytes);
}

Block Store::get(Key key) const {
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) return {grid_.height(key), grid_.width(key)};
  struct Place {
    Origin origin;
    const Partial* held = nullptr;
    std::int64_t offset = 0;
    std::int64_t bytes = 0;
  };
  std::vector<Place> places;
  places.reserve(entry->second.held.size());
  for (const auto& [origin, partial] : entry->second.held) places.push_back({origin, &partial});
  for (SpillHead head{.previous = entry->second.last_spilled}; head.previous >= 0;) {
    const std::int64_t offset = head.previous;
    file_->read(offset, &head, sizeof head);
    places.push_back({head.origin, nullptr, offset + std::int64_t{sizeof head}, head.bytes});
  }
  std::ranges::sort(places, {}, &Place::origin);
  Accumulator accumulator(folding_, grid_.height(key), grid_.width(key));
  for (const Place& place : places) {
    accumulator.add(place.held != nullptr ? *place.held : partial_from_bytes(file_->read(place.offset, place.bytes)));
  }
  return std::move(accumulator).finish();
}

}  // namespace yardage::matrix
