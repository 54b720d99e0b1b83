#include "sched/capacity/wait_reasons.h"

namespace yardage::capacity {

template <std::size_t N>
std::optional<WaitReason> WaitReasons<N>::hold(Leaf<N>& leaf, Standing standing, const User<N>* user, const Vec& size,
                                               PartitionId partition) const {
  if (standing == Standing::kParked) return WaitReason::kAppLimit;
  if (standing == Standing::kInactive) {
    // No AM percentage would help a cluster with nothing in it.
    if (calculator_.cluster() == Vec{}) return WaitReason::kClusterFull;
    const auto& lane = leaf.in[partition];
    return (lane.masters_used + size).fits_in(lane.master_limit) ? WaitReason::kUserAmLimit : WaitReason::kQueueAmLimit;
  }
  for (const Queue<N>* queue = &leaf.queue(partition); queue != nullptr && queue->capped; queue = queue->parent) {
    if (!(queue->used + size).fits_in(queue->maximum)) return WaitReason::kQueueMaximum;
  }
  if (calculator_.less(leaf.users.limit(*user, partition), user->in[partition].used)) {
    return leaf.settings.origin == Creation::kReserved ? WaitReason::kPlanReservation : WaitReason::kUserLimit;
  }
  return std::nullopt;
}

template <std::size_t N>
template <typename HasRoom>
WaitReason WaitReasons<N>::unheld(const Vec& size, PartitionId partition, HasRoom&& has_room) const {
  if (!has_room(NodeTable<N>::kAnywhere)) return nodes_.shortage(size);
  if (tree_.partitions() > 1 && !has_room(partition)) return WaitReason::kLabel;
  // Room on a node is no use once containers and reservations together claim the whole partition.
  const Queue<N>& root = tree_.root(partition);
  return (root.used + size).fits_in(root.maximum) ? WaitReason::kBehindOthers : WaitReason::kClusterFull;
}

template <std::size_t N>
const Amounts<N>& WaitReasons<N>::checked_size(const App<N>& app) {
  return app.standing == Standing::kActive ? app.asks.oldest().size : app.master_size;
}

template <std::size_t N>
std::optional<WaitReason> WaitReasons<N>::from_scratch(const App<N>& app) const {
  if (app.asks.empty()) return std::nullopt;
  const Vec& size = checked_size(app);
  const PartitionId partition = app.asks.oldest().partition;
  return hold(*app.leaf, app.standing, app.user, size, partition)
      .value_or(unheld(size, partition, [&](PartitionId where) { return nodes_.count_with_room(size, where) > 0; }));
}

template <std::size_t N>
void WaitReasons<N>::settle() {
  for (App<N>* app : apps_) regroup(*app, app->asks.empty() ? nullptr : &group_for(*app));
  apps_.clear();
  for (Leaf<N>* leaf : leaves_) {
    leaf->to_regroup = false;
    for (WaitGroup<N>& group : leaf->wait_groups) {
      const std::optional<WaitReason> held = hold(*leaf, group.standing, group.user, group.size, group.partition);
      if (std::exchange(group.hold, held) != held) clocks_.set_hold(*group.clock, held);
    }
  }
  leaves_.clear();
  clocks_.update_sizes([&](SizeId id) {
    const auto& [size, partition] = sizes_[id];
    return unheld(size, partition, [&](PartitionId where) { return nodes_.has_room(size, where); });
  });
  changed_ = false;
}

template <std::size_t N>
void WaitReasons<N>::regroup(App<N>& app, WaitClocks::Group* group) {
  app.to_regroup = false;
  WaitClocks::Group* old_group = app.clock.group;
  if (group == old_group) return;
  clocks_.move(app.clock, group);
  if (old_group != nullptr && old_group->members == 0) {
    clocks_.retire(*old_group);
    std::erase_if(app.leaf->wait_groups, [&](const auto& other) { return other.clock.get() == old_group; });
  }
}

template <std::size_t N>
WaitClocks::Group& WaitReasons<N>::group_for(App<N>& app) {
  const Key<N>& key = app.asks.oldest();
  const Vec& size = checked_size(app);
  const User<N>* user = app.standing == Standing::kActive ? app.user : nullptr;
  for (const WaitGroup<N>& group : app.leaf->wait_groups) {
    if (group.user == user && group.size == size && group.partition == key.partition && group.standing == app.standing)
      return *group.clock;
  }
  if (key.size_id >= sizes_.size()) sizes_.resize(key.size_id + 1);
  sizes_[key.size_id] = {key.size, key.partition};
  largest_ = max_each(largest_, key.size);

  const WaitGroup<N>& group = app.leaf->wait_groups.emplace_back(
      size, key.partition, user, app.standing, hold(*app.leaf, app.standing, user, size, key.partition),
      std::make_unique<WaitClocks::Group>(key.size_id));
  clocks_.set_hold(*group.clock, group.hold);
  return *group.clock;
}

template <std::size_t N>
void WaitReasons<N>::forget(App<N>& app) {
  if (app.to_regroup) std::erase(apps_, &app);
  regroup(app, nullptr);
}

template class WaitReasons<1>;
template class WaitReasons<2>;
template class WaitReasons<kMaxResourceTypes>;

}  // namespace yardage::capacity
