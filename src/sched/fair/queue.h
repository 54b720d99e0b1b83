#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sched/ask_table.h"
#include "sched/fair/policy.h"
#include "sched/wait_clocks.h"

namespace yardage::fair {

template <std::size_t N>
struct Queue;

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
  Line<App>* line = nullptr;  // The one of its leaf that it stands in, if any.
  Line<App>::iterator place;
  std::uint32_t containers = 0;
  std::vector<NodeId> reservations;  // Oldest first.
  Amounts<N> min_share_starvation;
  WaitClocks::Job clock;

  std::optional<SizeId> master;  // Empty if it runs outside the cluster.
  Amounts<N> master_size;
  std::string user;
  std::string name;
};

// What a walk that did nothing found in a subtree. It holds for any node that lacks room for `smallest`.
template <std::size_t N>
struct Memo {
  bool valid = false;
  bool cramped =
      false;  // A maximum kept some key out, so it holds only for exactly `room`, and not for any of `needs`.
  bool reads_spare = false;  // An AM share went by the cluster's spare room, which was `spare`.
  Amounts<N> smallest = Amounts<N>::filled(kUnbounded);
  Amounts<N> room;
  Amounts<N> needs;
  Amounts<N> spare;
};

// Jobs of one leaf that wait for the same reason at all times.
template <std::size_t N>
struct WaitGroup {
  enum class Stage : std::uint8_t { kParked, kMaster, kTask };

  Stage stage = Stage::kTask;
  Amounts<N> size;
  std::unique_ptr<WaitClocks::Group> clock;
};

template <std::size_t N>
struct Queue : Claimant<N> {
  Memo<N> memo;
  Queue* parent = nullptr;
  Amounts<N> maximum;
  bool capped = false;
  std::int32_t apps_in_line = 0;  // In the whole subtree, like `runnable_apps`.
  std::int32_t runnable_apps = 0;
  Line<Queue>::iterator place;  // In its parent's `waiting`, while `apps_in_line`.

  // For parents.
  Line<Queue> waiting;
  std::vector<Queue*> children;  // Oldest first.
  bool erratic = false;          // Its children's ranks may be no order, so `waiting` is not to be trusted.

  // For leaves. An application is in line if it is runnable, asks, and had a demand other than its present use.
  Line<App<N>> masters;  // Those that await their master.
  Line<App<N>> workers;
  Amounts<N> smallest_master;  // None in `masters` is smaller.
  Amounts<N> masters_used;
  std::vector<App<N>*> runnable;  // In the order in which they became so.
  std::vector<App<N>*> parked;
  std::vector<WaitGroup<N>> wait_groups;
  bool to_regroup = false;
  TimeMs at_min_share_ms = 0;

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
  Amounts<N> within(const Amounts<N>& room) const { return capped ? min_each(room, maximum - this->used) : room; }
  // What every maximum on the way to the root leaves.
  Amounts<N> room() const { return within(parent == nullptr ? Amounts<N>::filled(kUnbounded) : parent->room()); }
  // Must follow any change to the leaf, its applications or its keys.
  void disturb() {
    for (Queue* queue = this; queue != nullptr; queue = queue->parent) queue->memo.valid = false;
  }
};

}  // namespace yardage::fair
