#include "sim/event_queue.h"

#include <algorithm>

#include "base/error.h"
#include "base/prefetch.h"

namespace yardage {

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
  current_ = std::exchange(pages_[page_ % kPages], {});
  filled_pages_.assign(page_ % kPages, false);
  for (; !far_.empty() && far_.top().time_ms() / kPageMs == page_; far_.pop()) current_.push_back(far_.top());
  std::ranges::sort(current_, std::greater());
}

}  // namespace yardage
