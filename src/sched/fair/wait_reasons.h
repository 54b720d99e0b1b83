#pragma once

#include <optional>
#include <vector>

#include "sched/fair/tree.h"
#include "sched/node_table.h"
#include "sched/wait_clocks.h"

namespace yardage::fair {

// Keeps each waiting application on the clock of the first check that its oldest ask fails. Changes are only noted
// as they happen, and looked into once, when time moves on.
template <std::size_t N>
class WaitReasons {
 public:
  using Vec = Amounts<N>;

  WaitReasons(const Tree<N>& tree, NodeTable<N>& nodes, TimeMs node_heartbeat_ms)
      : tree_(tree), nodes_(nodes), clocks_(node_heartbeat_ms) {}

  TimeMs now_ms() const { return clocks_.now_ms(); }
  void advance(TimeMs now_ms) {
    if (now_ms == clocks_.now_ms()) return;
    if (changed_) settle();
    clocks_.advance(now_ms);
  }

  // Its oldest ask or its stage may be another.
  void app_changed(App<N>& app) {
    changed_ = true;
    if (!std::exchange(app.to_regroup, true)) apps_.push_back(&app);
  }
  void nodes_changed() { changed_ = true; }
  // Its share or its masters may be others.
  void leaf_changed(Queue<N>& leaf) {
    changed_ = true;
    if (!leaf.wait_groups.empty() && !std::exchange(leaf.to_regroup, true)) leaves_.push_back(&leaf);
  }
  // Comes while the leaf's use is the higher of the two values between which it changes.
  void use_changes(Queue<N>& leaf);
  void granted(App<N>& app, TimeMs held_out_ms) { clocks_.granted(app.clock, held_out_ms); }
  // The application is about to leave its leaf.
  void forget(App<N>& app);

  WaitSplit waits(const App<N>& app) const { return clocks_.read(app.clock); }
  std::optional<WaitReason> from_scratch(const App<N>& app) const;

 private:
  using Stage = WaitGroup<N>::Stage;

  static Stage stage_of(const App<N>& app) {
    return !app.runnable ? Stage::kParked : app.awaits_master ? Stage::kMaster : Stage::kTask;
  }
  void subtree_changed(Queue<N>& queue);
  void settle();
  void regroup(App<N>& app, WaitClocks::Group* group);
  WaitClocks::Group& group_for(App<N>& app);
  std::optional<WaitReason> hold(const Queue<N>& leaf, Stage stage, const Vec& size) const;
  WaitReason unheld(const Vec& size, bool has_room) const {
    return has_room ? WaitReason::kBehindOthers : nodes_.shortage(size);
  }

  const Tree<N>& tree_;
  NodeTable<N>& nodes_;
  WaitClocks clocks_;
  bool changed_ = false;
  Vec largest_;  // Of the sizes that have waited.
  std::vector<Vec> sizes_;
  std::vector<App<N>*> apps_;
  std::vector<Queue<N>*> leaves_;
  std::vector<Queue<N>*> with_masters_;  // Once for each group of masters, whose limit can follow any container.
};

}  // namespace yardage::fair
