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
    if (queue->capped && !(queue->used + largest_).fits_in(queue->maximum)) subtree_changed(*queue);
  }
}

template <std::size_t N>
void WaitReasons<N>::subtree_changed(Queue<N>& queue) {
  leaf_changed(queue);
  for (Queue<N>* child : queue.children) subtree_changed(*child);
}

template <std::size_t N>
void WaitReasons<N>::review(const Queue<N>& leaf, WaitGroup<N>& group) {
  group.band = {};
  this->clocks_.set_hold(group, hold(leaf, group.stage, group.amounts, group.band));
  band_.narrow(group.band);
}

template <std::size_t N>
void WaitReasons<N>::review() {
  if (const Vec spare = tree_.policies().cluster() - tree_.root().used; !band_.holds(spare)) {
    band_ = {};
    for (const auto& [leaf, group] : masters_)
      group->band.holds(spare) ? band_.narrow(group->band) : review(*leaf, *group);
  }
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
  if (stage == Stage::kMaster) masters_.emplace_back(app.leaf, &group);
  review(*app.leaf, group);
  return group;
}

template <std::size_t N>
void WaitReasons<N>::drop(WaitClocks::Group& group, App<N>& app) {
  if (static_cast<WaitGroup<N>&>(group).stage == Stage::kMaster)
    std::erase_if(masters_, [&](const auto& entry) { return entry.second == &group; });
  std::erase_if(app.leaf->wait_groups, [&](const auto& other) { return other.get() == &group; });
}

template class WaitReasons<2>;
template class WaitReasons<kMaxResourceTypes>;

}  // namespace yardage::fair
