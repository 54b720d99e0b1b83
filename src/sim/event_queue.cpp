#include "sim/event_queue.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/error.h"
#include "base/prefetch.h"

namespace yardage {

// Dealing a page's events into slices of time leaves few comparisons, each of which is a guess for the processor.
void EventQueue::sort_latest_first(const std::vector<Event>& events, std::vector<Event>& sorted) {
  constexpr std::uint32_t kSlices = 512;
  constexpr std::uint32_t kMostInSlice = 32;
  const auto slice_of = [](const Event& event) {
    return ~static_cast<std::uint64_t>(event.time_ms()) % kPageMs / (kPageMs / kSlices);
  };
  sorted = events;
  if (events.size() > kMostInSlice) {
    std::array<std::uint32_t, kSlices> ends{};
    std::uint32_t fullest = 0;
    for (const Event& event : events) fullest = std::max(fullest, ++ends[slice_of(event)]);
    if (fullest <= kMostInSlice) {
      std::inclusive_scan(ends.begin(), ends.end(), ends.begin());
      for (const Event& event : events) sorted[--ends[slice_of(event)]] = event;
      for (auto next = sorted.begin() + 1; next != sorted.end(); ++next) {
        for (auto place = next; place != sorted.begin() && place[-1] < *place; --place)
          std::iter_swap(place - 1, place);
      }
      return;
    }
  }
  std::ranges::sort(sorted, std::greater());
}

TimeMs EventQueue::next_page() {
  for (const Event& event : unfiled_) prefetch(&pages_[event.time_ms() / kPageMs % kPages]);
  for (const Event& event : unfiled_) {
    const std::vector<Event>& list = pages_[event.time_ms() / kPageMs % kPages];
    prefetch(list.data() + list.size());
  }
  for (const Event& event : unfiled_) {
    const TimeMs page = event.time_ms() / kPageMs;
    check(page > page_, "no event lies in the past");
    if (page - page_ >= kPages) {
      far_.push(event);
    } else {
      pages_[page % kPages].push_back(event);
      filled_pages_.assign(page % kPages, true);
    }
  }
  unfiled_.clear();

  const TimeMs far_page = far_.empty() ? kNever : far_.top().time_ms() / kPageMs;
  if (filled_pages_.size() == 0) return far_page;

  const auto start = static_cast<std::uint32_t>((page_ + 1) % kPages);
  std::uint32_t index = filled_pages_.next(start, kPages);
  if (index == kPages) index += filled_pages_.next(0, start);
  return std::min(far_page, page_ + 1 + index - start);
}

void EventQueue::refill() {
  page_ = next_page();
  // The list's memory goes with it, or every page would come to hold as much as the fullest ever did.
  std::vector<Event> events = std::exchange(pages_[page_ % kPages], {});
  filled_pages_.assign(page_ % kPages, false);
  for (; !far_.empty() && far_.top().time_ms() / kPageMs == page_; far_.pop()) events.push_back(far_.top());
  sort_latest_first(events, current_);
}

}  // namespace yardage
