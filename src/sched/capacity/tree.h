#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "sched/capacity/queue.h"
#include "sched/scheduler.h"

namespace yardage::capacity {

// The queues, what each holds, and the order in which queues and applications are served.
template <std::size_t N>
class Tree {
 public:
  using Vec = Amounts<N>;

  Tree(const CapacitySettings& settings, const Calculator<N>& calculator);

  Queue<N>& root() { return queues_.front(); }
  const Queue<N>& root() const { return queues_.front(); }
  Leaf<N>& leaf(QueueId queue) const { return *queues_[queue].leaf; }

  // Counts a container or a reservation against the user and every queue above. `change` may be negative.
  void add_usage(App<N>& app, const Vec& change, TimeMs now_ms) {
    app.leaf->users.add_usage(*app.user, change, now_ms);
    for (Queue<N>* queue : app.leaf->path) {
      queue->used += change;
      if (queue->parent != nullptr) reorder(*queue);
    }
    mark_for_rerank(app);
  }
  static void add_reserved(App<N>& app, const Vec& size, std::int32_t count) {
    const Vec change = size * count;
    app.user->reservations += count;
    app.reserved += change;
    for (Queue<N>* queue : app.leaf->path) queue->reserved += change;
  }

  // Fair ordering goes by the use and demand that a marked application has when its queue is next walked.
  static void mark_for_rerank(App<N>& app) {
    if (app.to_rerank || app.leaf->ordering == AppOrdering::kFifo) return;
    app.to_rerank = true;
    app.leaf->to_rerank.push_back(&app);
  }
  static void rerank(Leaf<N>& leaf);
  static Rank first_rank(const App<N>& app);

  void audit(const Vec& taken_on_nodes) const;

 private:
  void add_queue(QueueId id);
  static void set_tiers(Queue<N>& parent);
  void reorder(Queue<N>& queue) const;

  const CapacitySettings& settings_;
  const Calculator<N>& calculator_;
  std::vector<Queue<N>> queues_;
  std::vector<std::unique_ptr<Leaf<N>>> leaves_;
};

// By full path, or by last name where only one queue has it. Also by the path without "root.".
OrRefusal<QueueId> find_leaf(const CapacitySettings& settings, std::string_view name);

}  // namespace yardage::capacity
