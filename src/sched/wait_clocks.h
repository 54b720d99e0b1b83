#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "sched/scheduler.h"

namespace yardage {

// Charges each moment of each job's wait to one reason, without touching every job when the state changes.
//
// A job follows the clock of its group: the jobs that the same limits hold or let go together. A group that no limit
// holds follows the clock of its container size, which knows whether the cluster has room. Time in which nothing
// stands in the way runs as kBehindOthers, and a grant claims the last part of it as locality and latency.
class WaitClocks {
 public:
  struct Group {
    SizeId size = 0;
    std::int32_t members = 0;
    std::optional<WaitReason> hold = WaitReason::kBehindOthers;  // Empty while it follows its size.
    WaitSplit base{};
  };
  struct Job {
    Group* group = nullptr;
    WaitSplit base{};
    TimeMs behind_at_last_grant_ms = 0;
  };

  explicit WaitClocks(TimeMs node_heartbeat_ms) : node_heartbeat_ms_(node_heartbeat_ms) {}

  // Changes take effect from this time on.
  void advance(TimeMs now_ms) { now_ms_ = now_ms; }
  TimeMs now_ms() const { return now_ms_; }

  // A new group is given its hold before its first member, and is retired after its last has left.
  void set_hold(Group& group, std::optional<WaitReason> hold) {
    if (group.hold != hold) change_hold(group, hold);
  }
  void retire(Group& group) { set_hold(group, WaitReason::kBehindOthers); }
  // With no group the job is not waiting.
  void move(Job& job, Group* group);

  // `reason_for(size)` is kClusterFull, kNoNodeFits or kBehindOthers. It is asked only about sizes that are followed.
  template <typename ReasonFor>
  void update_sizes(ReasonFor&& reason_for) {
    for (const SizeId size : followed_) {
      SizeClock& clock = sizes_[size];
      const WaitReason reason = reason_for(size);
      if (reason == clock.reason) continue;
      clock.base[std::to_underlying(clock.reason)] += now_ms_;
      clock.base[std::to_underlying(reason)] -= now_ms_;
      clock.reason = reason;
    }
  }

  void granted(Job& job, TimeMs held_out_ms);
  WaitSplit read(const Job& job) const;

 private:
  // Every clock reads as its base, plus the clock that it follows or the time now under its own reason.
  struct SizeClock {
    WaitReason reason = WaitReason::kBehindOthers;
    std::int32_t followers = 0;
    WaitSplit base{};
  };

  void change_hold(Group& group, std::optional<WaitReason> hold);
  void add_source(WaitSplit& sum, const Group& group, TimeMs sign) const;
  void add_reading(WaitSplit& sum, const Group& group, TimeMs sign) const;
  TimeMs behind_ms(const Job& job) const;

  TimeMs node_heartbeat_ms_;
  TimeMs now_ms_ = 0;
  TimeMs last_grant_ms_ = 0;
  std::vector<SizeClock> sizes_;
  std::vector<SizeId> followed_;
};

}  // namespace yardage
