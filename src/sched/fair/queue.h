#pragma once

#include <limits>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/prefetch.h"
#include "sched/ask_table.h"
#include "sched/fair/policy.h"
#include "sched/fair/reserved_nodes.h"
#include "sched/siblings.h"
#include "sched/wait_clocks.h"

namespace yardage::fair {

template <std::size_t N>
struct Queue;
template <std::size_t N>
struct Lane;

// Siblings in the order in which they are served.
template <typename Member>
struct ByRank {
  bool operator()(const Member* left, const Member* right) const { return left->rank < right->rank; }
};
template <typename Member>
using Line = std::multiset<Member*, ByRank<Member>>;

template <std::size_t N>
struct Key : AskKey {
  Amounts<N> size;
  // The rest is kept only while locality thresholds are on.
  std::optional<Locality> allowed;  // The farthest place that it will take. Empty until its first offer.
  std::int32_t offers = 0;          // Stops once it is past both thresholds.
  std::int64_t declined = 0;        // Nodes turned down for the sake of locality since it last took one.
  TimeMs first_declined_ms = 0;
};

// One attempt of an application.
template <std::size_t N>
struct App : Claimant<N> {
  AppId id = 0;
  std::uint32_t attempt = 1;
  Queue<N>* leaf = nullptr;
  AskTable<Key<N>> asks;
  Amounts<N> pending;
  bool runnable = false;
  bool awaits_master = false;
  bool demand_is_stale = false;
  bool to_regroup = false;
  bool in_line_without_demand = false;
  Lane<N>* lane = nullptr;  // The one of its leaf that it stands in, if any.
  Line<App>::iterator place;
  std::uint32_t containers = 0;
  ReservedNodes reservations;
  // Its share is its leaf's `app_share` once the leaf has had more divisions than this.
  std::int64_t joined_at = std::numeric_limits<std::int64_t>::max();
  Amounts<N> min_share_starvation;
  WaitClocks::Job clock;

  std::optional<SizeId> master;  // Empty if it runs outside the cluster.
  Amounts<N> master_size;
  std::string user;
  std::string name;

  const Amounts<N>& fair_share() const { return leaf->divisions > joined_at ? leaf->app_share : this->share; }
};

// Applications of a leaf that a walk can pass over together.
template <std::size_t N>
struct Lane {
  bool masters = false;            // They await their master.
  std::optional<Amounts<N>> size;  // Each has one key, of this size. Without it, they may have any.
  Line<App<N>> apps;
};

// The amounts of spare room in the cluster for which some verdicts on AM shares stay the same.
template <std::size_t N>
struct Band {
  Amounts<N> low;
  Amounts<N> high = Amounts<N>::filled(kUnbounded);

  bool holds(const Amounts<N>& spare) const { return low.fits_in(spare) && spare.fits_in(high); }
  void narrow(const Band& other) {
    low = max_each(low, other.low);
    high = min_each(high, other.high);
  }
  // For a verdict that turns somewhere from `from` to `to`.
  void keep_side(std::size_t type, std::int64_t spare, std::int64_t from, std::int64_t to) {
    if (spare >= from) low[type] = std::max(low[type], std::min(spare, to));
    if (spare < to) high[type] = std::min(high[type], std::max(spare, from - 1));
  }
};

// What a walk that did nothing found in a subtree. It holds for any node that lacks room for `smallest`.
template <std::size_t N>
struct Memo {
  bool valid = false;
  // A maximum kept some key out, so it holds only for exactly `room`, and not for any of `needs`.
  bool cramped = false;
  Amounts<N> smallest = Amounts<N>::filled(kUnbounded);
  Amounts<N> room;
  Amounts<N> needs;
  Band<N> spare;

  // Field by field. A memo built aside and copied whole would stall the processor.
  void reset(bool holds, const Amounts<N>& given) {
    valid = holds;
    cramped = false;
    smallest = spare.high = Amounts<N>::filled(kUnbounded);
    room = given;
    needs = spare.low = {};
  }
  void take_in(const Memo& child) {
    valid &= child.valid;
    cramped |= child.cramped;
    smallest = min_each(smallest, child.smallest);
    needs = max_each(needs, child.needs);
    spare.narrow(child.spare);
  }
};

// Jobs of one leaf that wait for the same reason at all times.
template <std::size_t N>
struct WaitGroup : WaitClocks::Group {
  enum class Stage : std::uint8_t { kParked, kMaster, kTask };

  Stage stage = Stage::kTask;
  Amounts<N> amounts;
  Band<N> band;  // In which its hold stays as it is. Only a master's limit can follow any container.
};

template <std::size_t N>
struct alignas(kCacheLineBytes) Queue : Claimant<N> {
  // A walk that passes it reads only these two.
  alignas(kCacheLineBytes) Memo<N> memo;
  Amounts<N> left = Amounts<N>::filled(kUnbounded);  // Under its own maximum.
  Queue* parent = nullptr;
  Amounts<N> maximum;
  bool capped = false;
  bool capped_on_path = false;    // It is, or a queue above it.
  std::int32_t apps_in_line = 0;  // In the whole subtree, like `runnable_apps`.
  std::int32_t runnable_apps = 0;
  std::uint32_t place = 0;  // In its parent's `waiting`, while `apps_in_line`.

  // For parents.
  Siblings<Queue> waiting;
  std::vector<Queue*> children;  // Oldest first.
  bool erratic = false;          // Its children's ranks may be no order, so `waiting` is not to be trusted.

  // For leaves. An application is in line if it is runnable, asks, and had a demand other than its present use.
  std::vector<Lane<N>> lanes;  // They never move.
  std::int32_t in_line_without_demand = 0;
  std::int64_t disturbed_at = 0;  // The tree's count of disturbances at its own last one.
  Amounts<N> app_share;           // Where its applications weigh the same.
  std::int64_t divisions = 0;
  Amounts<N> largest_app_share;  // No application's is larger.
  Amounts<N> masters_used;
  std::vector<App<N>*> runnable;  // In the order in which they became so.
  std::vector<App<N>*> parked;
  std::vector<std::unique_ptr<WaitGroup<N>>> wait_groups;
  bool to_regroup = false;
  TimeMs at_min_share_ms = 0;

  Band<N> holds_band;       // In which every wait group of its subtree keeps its hold.
  Amounts<N> demand_below;  // Before its maximum caps it.
  bool demand_is_stale = false;
  bool to_divide = false;        // Its share is to be divided again.
  bool to_divide_below = false;  // So is that of some queue in its subtree.

  QueueId id = 0;
  std::string path;
  FairQueueSettings settings;
  bool listed = false;  // In the allocation file.

  bool is_leaf() const { return settings.leaf; }
  // What its own maximum leaves of `room`.
  Amounts<N> within(const Amounts<N>& room) const { return min_each(room, left); }
  // What every maximum on the way to the root leaves.
  Amounts<N> room() const {
    Amounts<N> least = Amounts<N>::filled(kUnbounded);
    for (const Queue* queue = this; queue != nullptr && queue->capped_on_path; queue = queue->parent)
      least = queue->within(least);
    return least;
  }
};

}  // namespace yardage::fair
