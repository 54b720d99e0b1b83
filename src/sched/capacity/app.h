#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "sched/ask_table.h"
#include "sched/capacity/users.h"
#include "sched/holdings.h"
#include "sched/java_hash.h"
#include "sched/wait_clocks.h"

namespace yardage::capacity {

template <std::size_t N>
struct App;
template <std::size_t N>
struct Leaf;

// Hadoop's counters stop at the largest 32-bit integer.
inline void count_up(std::int32_t& counter, std::int64_t times = 1) {
  counter =
      static_cast<std::int32_t>(std::min<std::int64_t>(counter + times, std::numeric_limits<std::int32_t>::max()));
}

template <std::size_t N>
struct alignas(kCacheLineBytes) Key : AskKey {
  App<N>* app = nullptr;
  Amounts<N> size;
  std::int32_t offers = 0;           // Since it last got a place that it named. Ends the locality delay.
  std::int32_t reserved_misses = 0;  // Heartbeats of its reserved nodes that brought no room, since the set changed.
  float impatience = 0;              // Extra reservations allowed for each miss on every reserved node.
  PartitionId partition = kDefaultPartition;
  std::int32_t unlabelled_misses = 0;  // Walks that reached it since it last got a node with no label.
  JavaHashSet<NodeId> reservations;
  std::int64_t declined = 0;  // Nodes turned down for the sake of locality since it last took one.
  TimeMs first_declined_ms = 0;

  // Whether it may claim one more node without giving up a reservation, after this many more misses.
  bool may_claim_more(std::int64_t more_misses = 0) const {
    const std::int32_t reserved = reservations.size();
    if (count > reserved) return true;
    std::int32_t misses = reserved_misses;
    count_up(misses, more_misses);
    const float extra = static_cast<float>(misses) / static_cast<float>(reserved) * impatience;
    return reserved > 0 && static_cast<std::int64_t>(extra) + count > reserved;
  }
  bool next_miss_matters() const { return count <= reservations.size() && may_claim_more(1) && !may_claim_more(); }
  void miss(std::int64_t times) {
    count_up(offers, times);
    count_up(reserved_misses, times);
  }
};

// An application's place among those of its queue: the smallest is served first.
struct Rank {
  double weight = 0;  // Priority under FIFO ordering, and use under fair ordering.
  TimeMs submit_ms = 0;
  bool without_demand = false;
  AppId app = 0;

  friend bool operator<(const Rank& left, const Rank& right) {
    if (left.weight != right.weight) return left.weight < right.weight;
    return std::tie(left.submit_ms, left.without_demand, left.app) <
           std::tie(right.submit_ms, right.without_demand, right.app);
  }
};

enum class Standing : std::uint8_t {
  kParked,    // At a limit on parallel applications.
  kInactive,  // At an AM limit.
  kActive,
};

template <std::size_t N>
struct alignas(kCacheLineBytes) App {
  struct Use {
    Amounts<N> used;  // Reservations included.
    Amounts<N> reserved;
    std::int32_t keys = 0;  // With a count.
    bool ever_asked = false;
  };

  AppId id = 0;
  Standing standing = Standing::kParked;
  bool counted_as_asking = false;  // By its user. Not so if it asked while the user had no active application.
  bool to_rerank = false;
  bool to_regroup = false;
  bool master_started = false;
  Leaf<N>* leaf = nullptr;
  User<N>* user = nullptr;
  ByPartition<Use> in;
  std::int64_t used_mb = 0;
  std::int64_t pending_mb = 0;
  AskTable<Key<N>> asks;
  std::uint32_t containers = 0;
  Rank rank;
  WaitClocks::Job clock;

  std::int32_t priority = 0;
  TimeMs submit_ms = 0;  // Of this attempt, and then of the first.
  TimeMs first_submit_ms = 0;
  std::uint32_t attempt = 1;
  TimeMs master_phase_ms = kNoTime;  // While its heartbeats are inferred.
  std::optional<SizeId> master;
  PartitionId master_partition = kDefaultPartition;
  Amounts<N> master_size;
  std::string user_name;
  JavaHashSet<Key<N>*> reserving_keys;
  Holdings holdings;  // Kept only for preemption.

  bool reserves() const { return in[kDefaultPartition].reserved != Amounts<N>{}; }
};

// Applications in order of rank.
template <std::size_t N>
class AppOrder {
 public:
  // With what a walk or a search needs, so that neither has to visit applications that it passes.
  struct Entry {
    Rank rank;
    App<N>* app = nullptr;
    const User<N>* user = nullptr;
    bool reserves = false;  // Nodes with no label.

    Entry(const Rank& place, App<N>& of) : rank(place), app(&of), user(of.user), reserves(of.reserves()) {}
    Amounts<N> reserved() const { return reserves ? app->in[kDefaultPartition].reserved : Amounts<N>{}; }
  };

  bool empty() const { return gone_ == std::ssize(entries_); }
  auto begin() const { return entries_.begin() + gone_; }
  auto end() const { return entries_.end(); }

  void insert(App<N>& app) { entries_.insert(find(app.rank), {app.rank, app}); }
  void refresh(const App<N>& app) { find(app.rank)->reserves = app.reserves(); }
  // Closes the gap from the nearer end, since a long line mostly empties from the front.
  void erase(const App<N>& app) {
    const auto place = find(app.rank);
    if (place - begin() >= end() - place) {
      entries_.erase(place);
      return;
    }
    std::shift_right(entries_.begin() + gone_, place + 1, 1);
    if (++gone_ > std::ssize(entries_) / 2)
      entries_.erase(entries_.begin(), entries_.begin() + std::exchange(gone_, 0));
  }
  // Comes just before the application takes its new rank.
  void move(App<N>& app, const Rank& rank) {
    auto place = find(app.rank);
    for (; place != begin() && rank < place[-1].rank; --place) *place = place[-1];
    for (; place + 1 != end() && place[1].rank < rank; ++place) *place = place[1];
    *place = {rank, app};
  }

 private:
  auto find(const Rank& rank) {
    return std::ranges::lower_bound(entries_.begin() + gone_, entries_.end(), rank, std::less(), &Entry::rank);
  }

  std::vector<Entry> entries_;
  std::ptrdiff_t gone_ = 0;  // Unused entries at the front.
};

}  // namespace yardage::capacity
