#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "conf/capacity_settings.h"
#include "sched/capacity/app.h"

namespace yardage::capacity {

// What a walk that placed nothing found in a subtree, so that later walks need not enter it. See walk.h.
template <std::size_t N>
struct Memo {
  bool valid = false;
  bool roomy = false;           // It holds for any room of `needs` or more, and otherwise only for exactly `room`.
  bool entered = false;         // The walk got past the queue's own maximum.
  bool offers = false;          // Some key was offered the node. It holds only for nodes without `smallest` free.
  std::int64_t owed_walks = 0;  // Skipped, and not yet passed on to the children or keys.
  Amounts<N> room;              // What the parent had left at the last walk, skipped or not.
  Amounts<N> needs;
  Amounts<N> smallest;
  Amounts<N> blocked;  // Held back from later siblings for an ask that does not fit.
};

template <std::size_t N>
struct Queue {
  std::int32_t outstanding_keys = 0;  // In the whole subtree, as are the next two.
  Amounts<N> used;                    // Reservations included.
  Amounts<N> reserved;
  Memo<N> memo;
  Amounts<N> maximum;
  Amounts<N> guarantee;

  Queue* parent = nullptr;
  std::vector<Queue*> children;  // In the order in which they are served.
  Leaf<N>* leaf = nullptr;

  // The order among siblings: by tier, then use against `yardstick`, then `tie_break`.
  std::int64_t tier = 0;
  float use = 0;
  std::uint32_t tie_break = 0;
  std::uint32_t place = 0;
  Amounts<N> yardstick;

  const QueueSettings* settings = nullptr;
  bool capped = false;  // Its maximum is below the whole cluster.
  std::int32_t unparked_apps = 0;
  std::vector<Leaf<N>*> leaves;  // Of the whole subtree, in the order of the configuration.
};

// Jobs that wait for the same reason at all times.
template <std::size_t N>
struct WaitGroup : WaitClocks::Group {
  Standing standing = Standing::kActive;
  User<N>* user = nullptr;  // Only for active applications.
  Amounts<N> amounts;
};

template <std::size_t N>
struct Leaf {
  Leaf(Queue<N>& of, const Calculator<N>& calculator)
      : queue(of), users(*of.settings, calculator, of.guarantee, of.maximum) {}

  Queue<N>& queue;
  std::vector<Queue<N>*> path;  // From the root down to `queue`.
  AppOrder<N> active;
  AppOrder<N> asking;  // The active applications with an ask.
  std::vector<App<N>*> to_rerank;
  std::vector<Key<N>*> offered;  // By the walk that the memo records.
  Amounts<N> known_limit;        // What the last walk that reached an application allowed. The AM limit rests on it.
  bool to_regroup = false;
  std::vector<std::unique_ptr<WaitGroup<N>>> wait_groups;
  Users<N> users;

  std::int32_t apps = 0;
  Amounts<N> masters_used;
  Amounts<N> master_limit;
  std::vector<App<N>*> parked;
};

}  // namespace yardage::capacity
