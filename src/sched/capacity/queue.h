#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "conf/capacity/catalog.h"
#include "sched/capacity/app.h"
#include "sched/siblings.h"

namespace yardage::capacity {

// What a walk that placed nothing found in a subtree, so that later walks need not enter it. See walk.h.
template <std::size_t N>
struct Memo {
  bool valid = false;
  bool roomy = false;           // It holds for any room of `needs` or more, and otherwise only for exactly `room`.
  bool entered = false;         // The walk got past the queue's own maximum.
  bool shuts = false;           // It would not be entered with no room, so such a walk leaves this memo as it is.
  bool offers = false;          // Some key was offered the node. It holds only for nodes without `smallest` free.
  std::int64_t owed_walks = 0;  // Skipped, and not yet passed on to the children or keys.
  std::int64_t stamp = 0;       // Orders the last of them among the walks of all partitions.
  Amounts<N> room;              // What the parent had left at the last walk, skipped or not.
  Amounts<N> needs;
  Amounts<N> smallest = Amounts<N>::filled(kMaxAmount + 1);
  Amounts<N> blocked;  // Held back from later siblings for an ask that does not fit.
};

// A queue in one partition. Fields are in order of how often they are touched: a walk that passes a queue reads only
// the first few.
template <std::size_t N>
struct alignas(kCacheLineBytes) Queue {
  Memo<N> memo;
  Queue* parent = nullptr;

  Amounts<N> used;  // By the whole subtree, reservations included.
  Amounts<N> maximum;
  Amounts<N> reserved;
  Amounts<N> yardstick;
  // The order among siblings is by tier, then use against `yardstick`, then `tie_break`.
  float use = 0;
  std::uint32_t tier = 0;
  std::uint32_t tie_break = 0;
  std::uint32_t place = 0;       // In its parent's `children`, while it is there.
  std::uint32_t tier_under = 0;  // Its tier while it is below its guarantee, and from there on.
  std::uint32_t tier_over = 0;
  std::int32_t outstanding_keys = 0;  // In the whole subtree.
  bool listed = false;
  bool capped = false;  // Its maximum is below the whole cluster.

  // Those with an outstanding key, in the order in which they are served. Where nodes have labels, all of them.
  Siblings<Queue> children;
  Leaf<N>* leaf = nullptr;
  Queue* home = nullptr;  // The same queue in the default partition.
  PartitionId partition = kDefaultPartition;
  const QueueEntry* settings = nullptr;
  Amounts<N> guarantee;
  // These two are kept at home only.
  std::int32_t unparked_apps = 0;
  std::vector<Leaf<N>*> leaves;  // Of the whole subtree, in the order of the configuration.
};

// Jobs that wait for the same reason at all times.
template <std::size_t N>
struct WaitGroup : WaitClocks::Group {
  Amounts<N> amounts;
  PartitionId partition = kDefaultPartition;
  User<N>* user = nullptr;  // Only for active applications.
  Standing standing = Standing::kActive;
  std::size_t place = 0;  // In its leaf's list.
};

template <std::size_t N>
struct alignas(kCacheLineBytes) Leaf {
  struct Lane {
    Queue<N>* queue = nullptr;
    // By the walk that the memo records: the keys that were offered the node, and those with no label that it reached.
    std::vector<Key<N>*> offered;
    std::vector<Key<N>*> reached;
    Amounts<N> masters_used;
    Amounts<N> master_limit;
    // What the holds of `user_groups` were last worked out from.
    Amounts<N> user_limit_seen;
    Amounts<N> room_seen;
    std::vector<Queue<N>*> path;  // From the root down.
  };

  Leaf(const QueueEntry& entry, std::span<const Calculator<N>> calculators)
      : ordering(entry.ordering), in(calculators.size()), users(entry, calculators), settings(entry) {}

  const std::vector<Queue<N>*>& path(PartitionId partition = kDefaultPartition) const { return in[partition].path; }
  Queue<N>& queue(PartitionId partition = kDefaultPartition) const { return *in[partition].queue; }

  void learn_limit(const Amounts<N>& limit, const Calculator<N>& calculator) {
    known_limit = calculator.lesser(calculator.round_down(queue().maximum), limit);
  }

  // Of its active applications, and of those that an AM limit or a parallel limit holds.
  std::vector<std::unique_ptr<WaitGroup<N>>> user_groups;
  std::vector<std::unique_ptr<WaitGroup<N>>> held_groups;
  AppOrdering ordering;
  bool to_regroup = false;
  Amounts<N> known_limit;  // What the last walk that reached an application allowed. The AM limit rests on it.
  std::int64_t known_stamp = 0;
  AppOrder<N> active;
  AppOrder<N> asking;  // The active applications with an ask.
  std::vector<App<N>*> to_rerank;
  ByPartition<Lane> in;
  Users<N> users;

  std::int32_t apps = 0;
  const QueueEntry& settings;
  std::vector<App<N>*> parked;
};

}  // namespace yardage::capacity
