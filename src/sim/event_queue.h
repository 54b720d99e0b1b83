#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "base/bit_set.h"
#include "base/time.h"
#include "model/cluster.h"

namespace yardage {

// Events of one millisecond happen in the order of their kind, then of their node, then of their subject.
class Event {
 public:
  enum class Kind : std::uint8_t {
    kRefill,  // EventQueue's own.
    kTick,    // A scheduler's timer. It is asked for, and never queued.
    kPulse,   // A master's empty heartbeat, where those are walked.
    kExpire,  // A job has outlived its queue's lifetime.
    kFleet,   // Nodes or settings may change. Its subject is 1 if the run must wait for it.
    kProbe,
    kUngate,  // Parallel jobs that were held back may be submitted.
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

// Events are kept by page, about a second each: the current page in order, the next ones as plain lists, and what lies
// beyond in a heap. When the current page runs out, the first event is a kRefill at the start of the next page in use,
// since events may still arrive that come before that page.
class EventQueue {
 public:
  bool empty() const { return page_is_spent() && unfiled_.empty() && filled_pages_.size() == 0 && far_.empty(); }

  void push(const Event& event) {
    if (event.time_ms() / kPageMs == page_) {
      late_.push(event);
    } else {
      unfiled_.push_back(event);
    }
  }

  // The queue is not empty.
  Event top() {
    if (page_is_spent()) return {next_page() * kPageMs, Event::Kind::kRefill};
    return late_comes_first() ? late_.top() : current_.back();
  }
  // Follows top(), which was not a kRefill.
  void pop() {
    if (late_comes_first()) {
      late_.pop();
    } else {
      current_.pop_back();
    }
  }
  // Answers a kRefill.
  void refill();

  // An event that has at least `count` others before it, or null. It is for loading data ahead of time.
  const Event* ahead(std::size_t count) const {
    return count < current_.size() ? &current_[current_.size() - 1 - count] : nullptr;
  }

 private:
  using Heap = std::priority_queue<Event, std::vector<Event>, std::greater<>>;
  static constexpr TimeMs kPageMs = 1024;
  static constexpr std::uint32_t kPages = 8192;

  bool page_is_spent() const { return current_.empty() && late_.empty(); }
  bool late_comes_first() const { return !late_.empty() && (current_.empty() || late_.top() < current_.back()); }
  TimeMs next_page();
  static void sort_latest_first(const std::vector<Event>& events, std::vector<Event>& sorted);

  TimeMs page_ = -1;
  std::vector<Event> current_;  // Latest first.
  Heap late_;                   // Arrived after their page had become the current one.
  std::vector<Event> unfiled_;  // Filed in one loop, where their cache misses overlap.
  std::vector<std::vector<Event>> pages_{kPages};
  BitSet filled_pages_{kPages};
  Heap far_;
};

}  // namespace yardage
