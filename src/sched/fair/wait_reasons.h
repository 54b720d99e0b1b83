#pragma once

#include <optional>
#include <vector>

#include "sched/fair/tree.h"
#include "sched/node_table.h"
#include "sched/wait_keeper.h"

namespace yardage::fair {

// The Fair Scheduler's checks, in Hadoop's order.
template <std::size_t N>
class WaitReasons : public WaitKeeper<WaitReasons<N>, App<N>> {
 public:
  using Vec = Amounts<N>;

  WaitReasons(const Tree<N>& tree, NodeTable<N>& nodes, TimeMs node_heartbeat_ms)
      : Keeper(node_heartbeat_ms), tree_(tree), nodes_(nodes) {}

  // Its share or its masters may be others.
  void leaf_changed(Queue<N>& leaf) {
    this->nodes_changed();
    if (!leaf.wait_groups.empty() && !std::exchange(leaf.to_regroup, true)) leaves_.push_back(&leaf);
  }
  // Comes while the leaf's use is the higher of the two values between which it changes.
  void use_changes(Queue<N>& leaf);

  std::optional<WaitReason> from_scratch(const App<N>& app) const;

 private:
  using Keeper = WaitKeeper<WaitReasons, App<N>>;
  using Stage = WaitGroup<N>::Stage;
  friend Keeper;

  WaitClocks::Group& group_for(App<N>& app);
  void drop(WaitClocks::Group& group, App<N>& app);
  void review();

  static Stage stage_of(const App<N>& app) {
    return !app.runnable ? Stage::kParked : app.awaits_master ? Stage::kMaster : Stage::kTask;
  }
  void review(Queue<N>& leaf, WaitGroup<N>& group);
  void review_masters(Queue<N>& queue, const Vec& spare);
  void subtree_changed(Queue<N>& queue);
  std::optional<WaitReason> hold(const Queue<N>& leaf, Stage stage, const Vec& size, Band<N>& band) const;
  WaitReason unheld(const Vec& size, bool has_room) const {
    return has_room ? WaitReason::kBehindOthers : nodes_.shortage(size);
  }

  const Tree<N>& tree_;
  NodeTable<N>& nodes_;
  Vec largest_;  // Of the sizes that have waited.
  std::vector<Vec> sizes_;
  std::vector<Queue<N>*> leaves_;
};

}  // namespace yardage::fair
