#pragma once

#include "sched/capacity/admission.h"
#include "sched/capacity/allocator.h"

namespace yardage::capacity {

// Carries the catalog's changes over to the running queues.
template <std::size_t N>
class Reshaper final : public Catalog::Owner {
 public:
  using Vec = Amounts<N>;

  Reshaper(const Calculator<N>& calculator, Tree<N>& tree, Allocator<N>& allocator, Admission<N>& admission)
      : calculator_(calculator), tree_(tree), allocator_(allocator), admission_(admission) {}

  // Moves the activations that changes have caused to `decisions`.
  void report(Decisions& decisions) {
    decisions.insert(decisions.end(), activations_.begin(), activations_.end());
    activations_.clear();
  }

  void created(const QueueEntry& queue) override { tree_.add(queue); }
  void deleted(const QueueEntry& queue) override { tree_.remove(queue); }

  void updated(const QueueEntry& queue) override {
    take_shares(queue);
    update(queue, calculator_.cluster());
  }

  void entitled(const QueueEntry& leaf) override {
    take_shares(leaf);
    for (PartitionId partition = 0; partition < tree_.partitions(); ++partition)
      tree_.rank_children(tree_.queue(leaf.parent, partition));
  }

  bool has_applications(const QueueEntry& leaf) const override { return tree_.leaf(leaf.id).apps > 0; }

  TimeMs oldest_submission_ms(const QueueEntry& queue) const override {
    const Leaf<N>& leaf = tree_.leaf(queue.id);
    TimeMs oldest_ms = kNever;
    for (const auto& entry : leaf.active) oldest_ms = std::min(oldest_ms, entry.app->first_submit_ms);
    for (const App<N>* app : admission_.inactive(leaf)) oldest_ms = std::min(oldest_ms, app->first_submit_ms);
    return oldest_ms;
  }

 private:
  void take_shares(const QueueEntry& queue) {
    for (Leaf<N>* leaf : tree_.queue(queue.id).leaves) admission_.prepare(*leaf, allocator_.change_ms());
    tree_.take_shares(queue);
  }

  // Hands limits down as a walk would, and lets each leaf act on its own.
  void update(const QueueEntry& entry, const Vec& limit) {
    const Queue<N>& queue = tree_.queue(entry.id);
    for (const QueueId id : entry.children) {
      const Queue<N>& child = tree_.queue(id);
      update(*child.settings,
             calculator_.round_down(calculator_.lesser(limit, queue.maximum) - queue.used + child.used));
    }
    if (Leaf<N>* leaf = queue.leaf) {
      leaf->learn_limit(limit, calculator_);
      admission_.activate_waiting(*leaf, activations_);
      leaf->users.recount(allocator_.change_ms());
      if (!leaf->active.empty()) leaf->users.read(kDefaultPartition);
    }
  }

  const Calculator<N>& calculator_;
  Tree<N>& tree_;
  Allocator<N>& allocator_;
  Admission<N>& admission_;
  Decisions activations_;
};

}  // namespace yardage::capacity
