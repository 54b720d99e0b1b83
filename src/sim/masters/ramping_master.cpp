#include "sim/masters/ramping_master.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace yardage {
namespace {

constexpr double kMostForReduces = 0.5;  // The default of both of MapReduce's limits, on ramping up and on killing.

}  // namespace

// The real master acts on the headroom that the scheduler reports. Maps that get nothing in two heartbeats show that
// there is none, and while any map waits there is taken to be none.
RampingMaster::RampingMaster(const MasterSetup& setup)
    : MapReduceMaster(setup),
      patience_ms_(2 * std::max(setup.settings.master_heartbeat_ms, setup.settings.node_heartbeat_ms)),
      maps_(maps_to_launch()) {
  for (const Stage& stage : workload().stages_of(job())) {
    const std::int64_t stated_mb = workload().requests[stage.request].size.memory_mb();
    const bool reduce = stage.kind == StageKind::kReduce;
    (reduce ? reduce_mb_ : map_mb_) = static_cast<double>(
        std::max<std::int64_t>(stated_mb == kUnstated ? setup.settings.default_container.memory_mb() : stated_mb, 1));
    if (reduce) reduce_request_ = stage.request;
  }
  let_reduces_go();
}

std::int64_t RampingMaster::reduces_wanted() const {
  if (!slow_start_is_over()) return 0;
  if (maps_asked_ == 0) return std::numeric_limits<std::int32_t>::max();
  if (maps_running_ == 0) return 0;
  const double held_mb =
      static_cast<double>(maps_running_) * map_mb_ + static_cast<double>(reduces_running_) * reduce_mb_;
  const double share = std::min(static_cast<double>(maps_done()) / static_cast<double>(maps_), kMostForReduces);
  const double spare_mb = held_mb - static_cast<double>(maps_asked_ + maps_running_) * map_mb_;
  return static_cast<std::int64_t>(std::max(held_mb * share, spare_mb) / reduce_mb_);
}

void RampingMaster::collect(TimeMs now_ms, std::vector<Attempt>& ready) {
  std::vector<Attempt> due;
  MapReduceMaster::collect(now_ms, due);
  for (const Attempt& attempt : due) {
    is_reduce(attempt) ? reduces_held_.push_back(attempt) : ready.push_back(attempt);
    maps_asked_ += is_reduce(attempt) ? 0 : 1;
  }
  for (const std::int64_t wanted = reduces_wanted();
       !reduces_held_.empty() && reduces_asked_ + reduces_running_ < wanted; ++reduces_asked_) {
    ready.push_back(reduces_held_.front());
    reduces_held_.pop_front();
  }
  const bool starving = maps_asked_ > 0 && maps_running_ == 0 && !shuffling_.empty();
  starving_ms_ = starving ? std::min(starving_ms_, now_ms + patience_ms_) : kNever;
}

Master::Ending RampingMaster::launch(const Attempt& attempt, TimeMs now_ms) {
  --(is_reduce(attempt) ? reduces_asked_ : maps_asked_);
  ++(is_reduce(attempt) ? reduces_running_ : maps_running_);
  if (!is_reduce(attempt) || maps_to_launch() == 0) return MapReduceMaster::launch(attempt, now_ms);
  const Ending own =
      GraphMaster::launch(attempt, now_ms);  // NOLINT(bugprone-parent-virtual-call): before any wait for maps.
  if (own.exit != ContainerExit::kSucceeded) return own;
  shuffling_.push_back({attempt, now_ms, own.time_ms - now_ms});
  return {0, ContainerExit::kRunning};
}

Master::Revisions RampingMaster::revise(TimeMs now_ms) {
  Revisions revisions{.request = reduce_request_};
  revisions.surplus = static_cast<std::int32_t>(
      std::clamp<std::int64_t>(reduces_asked_ + reduces_running_ - reduces_wanted(), 0, reduces_asked_));
  if (maps_to_launch() == 0) {
    for (const auto& [attempt, start_ms, duration_ms] : std::exchange(shuffling_, {})) {
      revisions.endings.push_back({attempt, {std::max(reduce_end_ms(start_ms, duration_ms), now_ms)}});
    }
  } else if (starving_ms_ <= now_ms && maps_running_ == 0) {
    make_room_for_maps(now_ms, revisions);
  }
  return revisions;
}

// The youngest reduces go: enough for one map, or half of them, but no more than all the maps need.
void RampingMaster::make_room_for_maps(TimeMs now_ms, Revisions& revisions) {
  starving_ms_ = kNever;
  const double for_some = std::max(map_mb_ / reduce_mb_, kMostForReduces * static_cast<double>(reduces_running_));
  const double for_all = static_cast<double>(maps_asked_) * map_mb_ / reduce_mb_;
  for (std::int64_t left = std::llround(std::ceil(std::min(for_some, for_all))); left > 0 && !shuffling_.empty();
       --left) {
    revisions.endings.push_back(
        {shuffling_.back().attempt, {.time_ms = now_ms, .exit = ContainerExit::kKilled, .runs_again = true}});
    killed_.insert(shuffling_.back().attempt);
    shuffling_.pop_back();
  }
}

void RampingMaster::taken_back(const Attempt& attempt) {
  --reduces_asked_;
  reduces_held_.push_front(attempt);
}

bool RampingMaster::ended(const Attempt& attempt) {
  if (killed_.erase(attempt) > 0) {
    preempted(attempt);
    return true;
  }
  --(is_reduce(attempt) ? reduces_running_ : maps_running_);
  return MapReduceMaster::ended(attempt) || !reduces_held_.empty() || reduces_asked_ > 0 || !shuffling_.empty();
}

void RampingMaster::preempted(const Attempt& attempt) {
  --(is_reduce(attempt) ? reduces_running_ : maps_running_);
  std::erase_if(shuffling_, [&](const Shuffling& reduce) { return reduce.attempt == attempt; });
  MapReduceMaster::preempted(attempt);
}

}  // namespace yardage
