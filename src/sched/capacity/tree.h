#pragma once

#include <cstdint>
#include <deque>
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

  Tree(const Catalog& catalog, const Topology& topology, const Vec& minimum);

  PartitionId partitions() const { return static_cast<PartitionId>(calculators_.size()); }
  Queue<N>& queue(QueueId id, PartitionId partition = kDefaultPartition) { return queues_[partition][id]; }
  Queue<N>& root(PartitionId partition = kDefaultPartition) { return queue(0, partition); }
  Leaf<N>& leaf(QueueId id) const { return *leaves_[id]; }

  // After either, `take_shares` is due for the parent.
  void add(const QueueEntry& entry);
  void remove(const QueueEntry& entry);
  bool has_ambiguous_name(const Leaf<N>& leaf) const { return catalog_.find(leaf.settings.name) == nullptr; }

  // Brings a subtree in line with the catalog. Its leaves have been disturbed.
  void take_shares(const QueueEntry& entry);
  void rank_children(Queue<N>& parent);

  // Counts a container or a reservation against the user and every queue above. `change` may be negative.
  void add_usage(App<N>& app, PartitionId partition, const Vec& change, TimeMs now_ms) {
    app.leaf->users.add_usage(*app.user, partition, change, now_ms);
    app.in[partition].used += change;
    for (Queue<N>* queue = &app.leaf->queue(partition); queue != nullptr; queue = queue->parent) {
      queue->used += change;
      if (queue->listed) reorder(*queue);
    }
    mark_for_rerank(app);
  }

  void count_keys(const Leaf<N>& leaf, PartitionId partition, std::int32_t change);

  static void add_reserved(App<N>& app, PartitionId partition, const Vec& size, std::int32_t count) {
    const Vec change = size * count;
    const bool reserved = app.reserves();
    app.in[partition].reserved += change;
    for (Queue<N>* queue = &app.leaf->queue(partition); queue != nullptr; queue = queue->parent)
      queue->reserved += change;
    if (reserved == app.reserves() || app.standing != Standing::kActive) return;
    app.leaf->active.refresh(app);
    if (!app.asks.empty()) app.leaf->asking.refresh(app);
  }

  // Fair ordering goes by the use and demand that a marked application has when its queue is next walked.
  static void mark_for_rerank(App<N>& app) {
    if (app.to_rerank || app.leaf->ordering == AppOrdering::kFifo || app.standing != Standing::kActive) return;
    app.to_rerank = true;
    app.leaf->to_rerank.push_back(&app);
  }
  static void rerank(Leaf<N>& leaf);
  static Rank first_rank(const App<N>& app);

  // Work that is taken over from another scheduler was granted under its maxima.
  void excuse_maxima() { maxima_hold_ = false; }
  void audit(const Vec& taken_on_nodes) const;

 private:
  void link(const QueueEntry& entry);
  void list_leaves(Queue<N>& queue);
  bool belongs_in_list(const Queue<N>& queue) const { return queue.outstanding_keys > 0 || partitions() > 1; }
  void measure(Queue<N>& queue) const;
  void reorder(Queue<N>& queue) const;

  const Topology& topology_;
  std::vector<Calculator<N>> calculators_;  // By partition, as is the next.
  std::vector<std::deque<Queue<N>>> queues_;
  std::vector<std::unique_ptr<Leaf<N>>> leaves_;  // By QueueId.
  const Catalog& catalog_;
  bool maxima_hold_;  // They do not once they can shrink, or a queue can borrow.
};

}  // namespace yardage::capacity
