#include "sched/fair/wait_reasons.h"

namespace yardage::fair {

template <std::size_t N>
std::optional<WaitReason> WaitReasons<N>::hold(const Queue<N>& leaf, Stage stage, const Vec& size,
                                               Band<N>& band) const {
  if (stage == Stage::kParked) return WaitReason::kAppLimit;
  const Vec& cluster = tree_.policies().cluster();
  if (cluster == Vec{}) return WaitReason::kClusterFull;
  const Vec spare = cluster - tree_.root().used;
  if (stage == Stage::kMaster && !tree_.master_fits(leaf, size, spare, band)) {
    if (!tree_.master_fits(leaf, size, cluster)) return WaitReason::kQueueAmLimit;
    // The AM share shrinks with the cluster's spare room, and then no maxAMShare would help.
    for (std::size_t type = 0; type < N; ++type)
      band.keep_side(type, spare[type], nodes_.enough_free(size, type), nodes_.enough_free(size, type));
    return nodes_.shortage(size) == WaitReason::kClusterFull ? WaitReason::kClusterFull : WaitReason::kQueueAmLimit;
  }
  if (!size.fits_in(leaf.room())) return WaitReason::kQueueMaximum;
  return std::nullopt;
}

template <std::size_t N>
std::optional<WaitReason> WaitReasons<N>::from_scratch(const App<N>& app) const {
  if (app.asks.empty()) return std::nullopt;
  const Vec& size = app.asks.oldest().size;
  Band<N> unused;
  return hold(*app.leaf, stage_of(app), size, unused).value_or(unheld(size, nodes_.count_with_room(size) > 0));
}

template <std::size_t N>
void WaitReasons<N>::use_changes(Queue<N>& leaf) {
  this->nodes_changed();
  for (Queue<N>* queue = &leaf; queue != nullptr && queue->capped_on_path; queue = queue->parent) {
    if (queue->capped && !largest_.fits_in(queue->left)) subtree_changed(*queue);
  }
}

template <std::size_t N>
void WaitReasons<N>::subtree_changed(Queue<N>& queue) {
  leaf_changed(queue);
  for (Queue<N>* child : queue.children) subtree_changed(*child);
}

template <std::size_t N>
void WaitReasons<N>::review(Queue<N>& leaf, WaitGroup<N>& group) {
  group.band = {};
  this->clocks_.set_hold(group, hold(leaf, group.stage, group.amounts, group.band));
  if (group.stage != Stage::kMaster) return;
  for (Queue<N>* queue = &leaf; queue != nullptr; queue = queue->parent) queue->holds_band.narrow(group.band);
}

// The cluster's spare room has left the queue's band.
template <std::size_t N>
void WaitReasons<N>::review_masters(Queue<N>& queue, const Vec& spare) {
  Band<N> band;
  for (Queue<N>* child : queue.children) {
    if (!child->holds_band.holds(spare)) review_masters(*child, spare);
    band.narrow(child->holds_band);
  }
  for (const auto& group : queue.wait_groups) {
    if (!group->band.holds(spare)) review(queue, *group);
    band.narrow(group->band);
  }
  queue.holds_band = band;
}

template <std::size_t N>
void WaitReasons<N>::review() {
  Queue<N>& root = tree_.root();
  if (const Vec spare = tree_.policies().cluster() - root.used; !root.holds_band.holds(spare))
    review_masters(root, spare);
  for (Queue<N>* leaf : leaves_) {
    leaf->to_regroup = false;
    for (const auto& group : leaf->wait_groups) review(*leaf, *group);
  }
  leaves_.clear();
  this->clocks_.update_sizes([&](SizeId size) { return unheld(sizes_[size], nodes_.has_room(sizes_[size])); });
}

template <std::size_t N>
WaitClocks::Group& WaitReasons<N>::group_for(App<N>& app) {
  const Key<N>& key = app.asks.oldest();
  const Stage stage = stage_of(app);
  for (const auto& group : app.leaf->wait_groups) {
    if (group->stage == stage && group->amounts == key.size) return *group;
  }
  if (key.size_id >= sizes_.size()) sizes_.resize(key.size_id + 1);
  sizes_[key.size_id] = key.size;
  largest_ = max_each(largest_, key.size);

  WaitGroup<N>& group = *app.leaf->wait_groups.emplace_back(
      std::make_unique<WaitGroup<N>>(WaitClocks::Group{key.size_id}, stage, key.size));
  review(*app.leaf, group);
  return group;
}

template <std::size_t N>
void WaitReasons<N>::drop(WaitClocks::Group& group, App<N>& app) {
  std::erase_if(app.leaf->wait_groups, [&](const auto& other) { return other.get() == &group; });
}

template class WaitReasons<2>;
template class WaitReasons<kMaxResourceTypes>;

}  // namespace yardage::fair
