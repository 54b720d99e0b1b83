#include "sched/fair/wait_reasons.h"

namespace yardage::fair {

template <std::size_t N>
std::optional<WaitReason> WaitReasons<N>::hold(const Queue<N>& leaf, Stage stage, const Vec& size) const {
  if (stage == Stage::kParked) return WaitReason::kAppLimit;
  const Vec& cluster = tree_.policies().cluster();
  if (cluster == Vec{}) return WaitReason::kClusterFull;
  if (stage == Stage::kMaster &&
      !(leaf.masters_used + size).fits_in(tree_.master_limit(leaf, cluster - tree_.root().used))) {
    // The AM share shrinks with the cluster's spare room, and then no maxAMShare would help.
    const bool room_is_short = (leaf.masters_used + size).fits_in(tree_.master_limit(leaf, cluster)) &&
                               nodes_.shortage(size) == WaitReason::kClusterFull;
    return room_is_short ? WaitReason::kClusterFull : WaitReason::kQueueAmLimit;
  }
  if (!size.fits_in(leaf.room())) return WaitReason::kQueueMaximum;
  return std::nullopt;
}

template <std::size_t N>
std::optional<WaitReason> WaitReasons<N>::from_scratch(const App<N>& app) const {
  if (app.asks.empty()) return std::nullopt;
  const Vec& size = app.asks.oldest().size;
  return hold(*app.leaf, stage_of(app), size).value_or(unheld(size, nodes_.count_with_room(size) > 0));
}

template <std::size_t N>
void WaitReasons<N>::use_changes(Queue<N>& leaf) {
  changed_ = true;
  for (Queue<N>* queue = &leaf; queue != nullptr; queue = queue->parent) {
    if (queue->capped && !(queue->used + largest_).fits_in(queue->maximum)) subtree_changed(*queue);
  }
}

template <std::size_t N>
void WaitReasons<N>::subtree_changed(Queue<N>& queue) {
  leaf_changed(queue);
  for (Queue<N>* child : queue.children) subtree_changed(*child);
}

template <std::size_t N>
void WaitReasons<N>::settle() {
  for (App<N>* app : apps_) regroup(*app, app->asks.empty() ? nullptr : &group_for(*app));
  apps_.clear();
  for (Queue<N>* leaf : with_masters_) leaf_changed(*leaf);
  for (Queue<N>* leaf : leaves_) {
    leaf->to_regroup = false;
    for (WaitGroup<N>& group : leaf->wait_groups) clocks_.set_hold(*group.clock, hold(*leaf, group.stage, group.size));
  }
  leaves_.clear();
  clocks_.update_sizes([&](SizeId size) { return unheld(sizes_[size], nodes_.has_room(sizes_[size])); });
  changed_ = false;
}

template <std::size_t N>
void WaitReasons<N>::regroup(App<N>& app, WaitClocks::Group* group) {
  app.to_regroup = false;
  WaitClocks::Group* old_group = app.clock.group;
  if (group == old_group) return;
  clocks_.move(app.clock, group);
  if (old_group == nullptr || old_group->members > 0) return;
  clocks_.retire(*old_group);
  std::vector<WaitGroup<N>>& groups = app.leaf->wait_groups;
  const auto empty = std::ranges::find(groups, old_group, [](const WaitGroup<N>& other) { return other.clock.get(); });
  if (empty->stage == Stage::kMaster) with_masters_.erase(std::ranges::find(with_masters_, app.leaf));
  groups.erase(empty);
}

template <std::size_t N>
WaitClocks::Group& WaitReasons<N>::group_for(App<N>& app) {
  const Key<N>& key = app.asks.oldest();
  const Stage stage = stage_of(app);
  for (const WaitGroup<N>& group : app.leaf->wait_groups) {
    if (group.stage == stage && group.size == key.size) return *group.clock;
  }
  if (key.size_id >= sizes_.size()) sizes_.resize(key.size_id + 1);
  sizes_[key.size_id] = key.size;
  largest_ = max_each(largest_, key.size);
  if (stage == Stage::kMaster) with_masters_.push_back(app.leaf);

  WaitClocks::Group& clock =
      *app.leaf->wait_groups.emplace_back(stage, key.size, std::make_unique<WaitClocks::Group>(key.size_id)).clock;
  clocks_.set_hold(clock, hold(*app.leaf, stage, key.size));
  return clock;
}

template <std::size_t N>
void WaitReasons<N>::forget(App<N>& app) {
  if (app.to_regroup) std::erase(apps_, &app);
  regroup(app, nullptr);
}

template class WaitReasons<2>;
template class WaitReasons<kMaxResourceTypes>;

}  // namespace yardage::fair
