#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sched/capacity/tree.h"
#include "sched/node_table.h"
#include "sched/wait_clocks.h"

namespace yardage::capacity {

// Keeps each waiting application on the clock of the first check that its oldest ask fails. Changes are only noted
// as they happen, and looked into once, when time moves on.
template <std::size_t N>
class WaitReasons {
 public:
  using Vec = Amounts<N>;

  WaitReasons(const Calculator<N>& calculator, NodeTable<N>& nodes, Tree<N>& tree, TimeMs node_heartbeat_ms)
      : calculator_(calculator), nodes_(nodes), tree_(tree), clocks_(node_heartbeat_ms) {}

  TimeMs now_ms() const { return clocks_.now_ms(); }
  void advance(TimeMs now_ms) {
    if (now_ms == clocks_.now_ms()) return;
    if (changed_) settle();
    clocks_.advance(now_ms);
  }

  // Its oldest ask or its standing may be another.
  void app_changed(App<N>& app) {
    changed_ = true;
    if (!std::exchange(app.to_regroup, true)) apps_.push_back(&app);
  }
  // Its use, its users or its AM limit may be others.
  void leaf_changed(Leaf<N>& leaf) {
    changed_ = true;
    if (!leaf.wait_groups.empty() && !std::exchange(leaf.to_regroup, true)) leaves_.push_back(&leaf);
  }
  // Comes while the leaf's use is the higher of the two values between which it changes.
  void use_changes(const Queue<N>& leaf) {
    for (const Queue<N>* above = leaf.parent; above != nullptr; above = above->parent) {
      if (above->capped && !(above->used + largest_).fits_in(above->maximum)) {
        for (Leaf<N>* other : above->home->leaves) leaf_changed(*other);
      }
    }
  }
  void granted(App<N>& app, TimeMs held_out_ms) { clocks_.granted(app.clock, held_out_ms); }
  // The application is about to leave its leaf.
  void forget(App<N>& app);

  WaitSplit waits(const App<N>& app) const { return clocks_.read(app.clock); }
  std::optional<WaitReason> from_scratch(const App<N>& app) const;

 private:
  void settle();
  void regroup(App<N>& app, WaitClocks::Group* group);
  WaitClocks::Group& group_for(App<N>& app);
  static const Vec& checked_size(const App<N>& app);
  std::optional<WaitReason> hold(Leaf<N>& leaf, Standing standing, const User<N>* user, const Vec& size,
                                 PartitionId partition) const;
  template <typename HasRoom>
  WaitReason unheld(const Vec& size, PartitionId partition, HasRoom&& has_room) const;

  const Calculator<N>& calculator_;
  NodeTable<N>& nodes_;
  Tree<N>& tree_;
  WaitClocks clocks_;
  bool changed_ = false;
  Vec largest_;  // Of the sizes that have waited.
  std::vector<std::pair<Vec, PartitionId>> sizes_;
  std::vector<App<N>*> apps_;
  std::vector<Leaf<N>*> leaves_;
};

}  // namespace yardage::capacity
