#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "base/bit_set.h"
#include "base/error.h"
#include "base/time.h"
#include "model/cluster.h"

namespace yardage {

// Events of one millisecond happen in the order of their kind, then of their node, then of their subject.
class Event {
 public:
  enum class Kind : std::uint8_t {
    kRefill,  // EventQueue's own.
    kPulse,   // A master's empty heartbeat, where those are walked.
    kSubmit,
    kWake,   // A master's heartbeat with something to do.
    kWatch,  // Time to see whether the run has stalled.
    kReport  // A container has ended and its node tells the scheduler.
  };

  Event(TimeMs time_ms, Kind kind, std::uint32_t subject = 0, NodeId node = 0)
      : time_ms_(time_ms),
        order_(std::uint64_t{std::to_underlying(kind)} << 60 | std::uint64_t{node} << 32 | subject) {}

  TimeMs time_ms() const { return time_ms_; }
  Kind kind() const { return static_cast<Kind>(order_ >> 60); }
  NodeId node() const { return (order_ >> 32) & 0xFFF'FFFF; }
  std::uint32_t subject() const { return static_cast<std::uint32_t>(order_); }

  friend auto operator<=>(const Event&, const Event&) = default;

 private:
  TimeMs time_ms_;
  std::uint64_t order_;
};

// A timing wheel: a slot for each millisecond of the current page, a list for each of the next pages, and a heap for
// what lies beyond. When the page runs out, the first event is a kRefill at the start of the next page in use, since
// events may still arrive that come before that page.
class EventQueue {
 public:
  bool empty() const { return filled_slots_.size() == 0 && filled_pages_.size() == 0 && far_.empty(); }

  void push(const Event& event) {
    const TimeMs page = event.time_ms() / kPageMs;
    if (page == page_) return push_slot(event);
    check(page > page_, "no event lies in the past");
    if (page - page_ >= kPages) return far_.push(event);
    pages_[page % kPages].push_back(event);
    filled_pages_.assign(page % kPages, true);
  }

  // The queue is not empty.
  Event top() {
    if (filled_slots_.size() == 0) return {next_page() * kPageMs, Event::Kind::kRefill};
    first_slot_ = filled_slots_.find(first_slot_, kPageMs, [](std::uint32_t) { return true; });
    return slots_[first_slot_].front();
  }

  // Follows top(), which was not a kRefill.
  void pop() {
    std::vector<Event>& slot = slots_[first_slot_];
    std::ranges::pop_heap(slot, std::greater());
    slot.pop_back();
    if (slot.empty()) filled_slots_.assign(first_slot_, false);
  }

  // Answers a kRefill, and shows `coming` each event of the new page.
  template <typename Visit>
  void refill(Visit&& coming) {
    page_ = next_page();
    for (; !far_.empty() && far_.top().time_ms() / kPageMs == page_; far_.pop()) push_slot(far_.top());
    // The list's memory goes, or every page would come to hold as much as the fullest ever did.
    for (const Event& event : std::exchange(pages_[page_ % kPages], {})) {
      coming(event);
      push_slot(event);
    }
    filled_pages_.assign(page_ % kPages, false);
  }

 private:
  static constexpr std::uint32_t kPageMs = 1024;
  static constexpr std::uint32_t kPages = 4096;

  void push_slot(const Event& event) {
    const auto index = static_cast<std::uint32_t>(event.time_ms() % kPageMs);
    slots_[index].push_back(event);
    std::ranges::push_heap(slots_[index], std::greater());
    filled_slots_.assign(index, true);
    first_slot_ = std::min(first_slot_, index);
  }

  TimeMs next_page() const {
    TimeMs page = far_.empty() ? kNever : far_.top().time_ms() / kPageMs;
    if (filled_pages_.size() > 0) {
      const auto any = [](std::uint32_t) { return true; };
      const auto start = static_cast<std::uint32_t>((page_ + 1) % kPages);
      std::uint32_t index = filled_pages_.find(start, kPages, any);
      if (index == kPages) index += filled_pages_.find(0, start, any);
      page = std::min(page, page_ + 1 + index - start);
    }
    return page;
  }

  TimeMs page_ = -1;
  std::uint32_t first_slot_ = 0;  // No slot before this one is filled.
  std::vector<std::vector<Event>> slots_{kPageMs};
  std::vector<std::vector<Event>> pages_{kPages};
  BitSet filled_slots_{kPageMs};
  BitSet filled_pages_{kPages};
  std::priority_queue<Event, std::vector<Event>, std::greater<>> far_;
};

// The first heartbeat at or after `time_ms` of something that beats at `phase_ms` in every period.
inline TimeMs next_beat_ms(TimeMs time_ms, TimeMs phase_ms, TimeMs period_ms) {
  const TimeMs ahead_ms = phase_ms - time_ms % period_ms;
  return time_ms + (ahead_ms < 0 ? ahead_ms + period_ms : ahead_ms);
}

}  // namespace yardage
