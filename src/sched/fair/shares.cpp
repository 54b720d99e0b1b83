#include "sched/fair/shares.h"

#include <cmath>
#include <numbers>

namespace yardage::fair {

template <std::size_t N>
float Shares<N>::weight_for(const Vec& demand) const {
  return size_based_weight_
             ? static_cast<float>(std::log1p(static_cast<double>(demand.memory_mb())) / std::numbers::ln2)
             : 1;
}

template <std::size_t N>
void Shares<N>::mark(Queue<N>& queue) {
  queue.to_divide = true;
  for (Queue<N>* above = &queue; above != nullptr; above = above->parent) above->to_divide_below = true;
}

template <std::size_t N>
void Shares<N>::runnable_changed(Queue<N>& leaf) {
  mark(leaf);
  for (Queue<N>* queue = &leaf; queue->parent != nullptr && queue->runnable_apps <= 1; queue = queue->parent)
    queue->parent->to_divide = true;
}

template <std::size_t N>
void Shares<N>::note_stale(Queue<N>& leaf) {
  if (!std::exchange(leaf.demand_is_stale, true)) stale_leaves_.push_back(&leaf);
}

template <std::size_t N>
void Shares<N>::forget(App<N>& app) {
  if (std::exchange(app.demand_is_stale, false)) std::erase(stale_apps_, &app);
  app.leaf->demand_below -= std::exchange(app.demand, {});
  note_stale(*app.leaf);
}

template <std::size_t N>
std::span<Queue<N>* const> Shares<N>::update() {
  for (App<N>* app : stale_apps_) {
    app->demand_is_stale = false;
    const Vec demand = app->used + app->pending;
    if (demand == app->demand) continue;
    app->leaf->demand_below += demand - std::exchange(app->demand, demand);
    note_stale(*app->leaf);
    app->weight = weight_for(demand);
    if (size_based_weight_) mark(*app->leaf);
    tree_.refile(*app);
  }
  stale_apps_.clear();
  for (Queue<N>* leaf : stale_leaves_) publish_demand(*leaf);
  stale_leaves_.clear();

  reshared_.clear();
  if (tree_.root().to_divide_below) spread(tree_.root());
  return reshared_;
}

template <std::size_t N>
void Shares<N>::publish_demand(Queue<N>& leaf) {
  leaf.demand_is_stale = false;
  // Memos hold in any order of queues, but who comes first does not.
  tree_.disturb(tree_.root());
  for (Queue<N>* queue = &leaf; queue->parent != nullptr; queue = queue->parent) {
    const Vec demand = min_each(queue->demand_below, queue->maximum);
    queue->parent->demand_below += demand - std::exchange(queue->demand, demand);
    tree_.refile(*queue);
  }
}

template <std::size_t N>
void Shares<N>::spread(Queue<N>& queue) {
  queue.to_divide_below = false;
  const bool divides = std::exchange(queue.to_divide, false);
  if (queue.is_leaf()) {
    if (divides) divide_among_apps(queue);
    return;
  }
  const std::vector<Vec> shares = divides ? divide_among_children(queue, queue.share, false) : std::vector<Vec>();
  for (std::size_t index = 0; Queue<N>* child : queue.children) {
    if (divides && std::exchange(child->share, shares[index]) != shares[index]) child->to_divide = true;
    if (child->to_divide || child->to_divide_below) spread(*child);
    ++index;
  }
}

template <std::size_t N>
std::vector<Amounts<N>> Shares<N>::divide_among_children(const Queue<N>& parent, const Vec& share, bool steady) const {
  const auto takes_part = [&](const Queue<N>* child) { return steady || child->runnable_apps > 0; };
  std::vector<Vec> shares(parent.children.size());
  std::vector<Claim> claims;
  for (std::size_t type = 0; type < types_divided(parent); ++type) {
    claims.clear();
    for (const Queue<N>* child : parent.children) {
      if (takes_part(child)) claims.push_back({child->weight, child->minimum[type], child->maximum[type]});
    }
    divide(share[type], claims);
    for (std::size_t index = 0, claim = 0; index < shares.size(); ++index) {
      if (takes_part(parent.children[index])) shares[index][type] = claims[claim++].share;
    }
  }
  return shares;
}

template <std::size_t N>
void Shares<N>::divide_among_apps(Queue<N>& leaf) {
  tree_.disturb(leaf);
  reshared_.push_back(&leaf);
  if (leaf.runnable.empty()) return;
  if (leaf.settings.policy == FairPolicy::kFifo) {
    // One that was first keeps its share when an older one becomes runnable.
    std::ranges::min(leaf.runnable, {}, [](const App<N>* app) { return app->rank.start_ms; })->share = leaf.share;
    return;
  }
  claims_.assign(1, {.maximum = kUnbounded, .copies = std::ssize(leaf.runnable)});
  if (size_based_weight_) {
    claims_.clear();
    for (const App<N>* app : leaf.runnable) claims_.push_back({.weight = app->weight, .maximum = kUnbounded});
  }
  for (std::size_t type = 0; type < types_divided(leaf); ++type) {
    divide(leaf.share[type], claims_);
    leaf.app_share[type] = claims_.front().share;
    for (std::size_t index = 0; size_based_weight_ && index < claims_.size(); ++index)
      leaf.runnable[index]->share[type] = claims_[index].share;
  }
  leaf.divisions += size_based_weight_ ? 0 : 1;
  leaf.largest_app_share = leaf.app_share;
}

template <std::size_t N>
void Shares<N>::add_steady_shares(const Queue<N>& queue, const Vec& share, std::span<QueueResult> results) const {
  QueueResult& result = results[queue.id];
  const Resources ceiling =
      queue.parent == nullptr ? Resources::from(tree_.policies().cluster()) : results[queue.parent->id].maximum;
  result.maximum = min_each(Resources::from(queue.maximum), ceiling);
  result.guarantee = min_each(Resources::from(share), result.maximum);
  const std::vector<Vec> shares = divide_among_children(queue, share, true);
  for (std::size_t index = 0; const Queue<N>* child : queue.children)
    add_steady_shares(*child, shares[index++], results);
}

template class Shares<2>;
template class Shares<kMaxResourceTypes>;

}  // namespace yardage::fair
