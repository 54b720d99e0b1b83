#pragma once

#include <span>
#include <vector>

#include "sched/fair/division.h"
#include "sched/fair/tree.h"

namespace yardage::fair {

// Demands and fair shares, which Hadoop works out afresh at each update. This redoes only what has changed.
template <std::size_t N>
class Shares {
 public:
  using Vec = Amounts<N>;

  Shares(const Scenario& scenario, Tree<N>& tree)
      : size_based_weight_(scenario.fair->size_based_weight), types_(scenario.yarn.resource_names.size()), tree_(tree) {
    tree.root().share = tree.policies().cluster();
  }

  // Whether an update would change anything.
  bool are_stale() const { return !stale_apps_.empty() || !stale_leaves_.empty() || tree_.root().to_divide_below; }
  void demand_changed(App<N>& app) {
    if (!std::exchange(app.demand_is_stale, true)) stale_apps_.push_back(&app);
  }
  // The leaf has gained or lost a runnable application, and its counts say so.
  void runnable_changed(Queue<N>& leaf);
  static void weights_changed(Queue<N>& parent) { mark(parent); }
  // The application is about to leave its leaf.
  void forget(App<N>& app);
  float weight_for(const Vec& demand) const;

  // Returns the leaves whose share has changed.
  std::span<Queue<N>* const> update();
  // What each queue would get if all were busy, by id.
  void add_steady_shares(const Queue<N>& queue, const Vec& share, std::span<QueueResult> results) const;

 private:
  void note_stale(Queue<N>& leaf);
  static void mark(Queue<N>& queue);
  void publish_demand(Queue<N>& leaf);
  void spread(Queue<N>& queue);
  std::vector<Vec> divide_among_children(const Queue<N>& parent, const Vec& share, bool steady) const;
  void divide_among_apps(Queue<N>& leaf);
  std::size_t types_divided(const Queue<N>& queue) const {
    return queue.settings.policy == FairPolicy::kDominant ? types_ : 1;
  }

  bool size_based_weight_;
  std::size_t types_;
  Tree<N>& tree_;
  std::vector<App<N>*> stale_apps_;
  std::vector<Queue<N>*> stale_leaves_;
  std::vector<Queue<N>*> reshared_;
  std::vector<Claim> claims_;
};

}  // namespace yardage::fair
