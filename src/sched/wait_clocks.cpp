#include "sched/wait_clocks.h"

#include <algorithm>

namespace yardage {
namespace {

constexpr auto kBehind = std::to_underlying(WaitReason::kBehindOthers);

void add(WaitSplit& sum, const WaitSplit& part, TimeMs sign) {
  for (std::size_t reason = 0; reason < sum.size(); ++reason) sum[reason] += sign > 0 ? part[reason] : -part[reason];
}

}  // namespace

void WaitClocks::add_source(WaitSplit& sum, const Group& group, TimeMs sign) const {
  if (!group.hold) add(sum, sizes_[group.size].base, sign);
  sum[std::to_underlying(group.hold ? *group.hold : sizes_[group.size].reason)] += sign * now_ms_;
}

void WaitClocks::add_reading(WaitSplit& sum, const Group& group, TimeMs sign) const {
  add(sum, group.base, sign);
  add_source(sum, group, sign);
}

void WaitClocks::change_hold(Group& group, std::optional<WaitReason> hold) {
  if (group.size >= sizes_.size()) sizes_.resize(group.size + 1);
  add_source(group.base, group, 1);
  std::int32_t& followers = sizes_[group.size].followers;
  if (!group.hold && --followers == 0) std::erase(followed_, group.size);
  if (!hold && followers++ == 0) followed_.push_back(group.size);
  group.hold = hold;
  add_source(group.base, group, -1);
}

void WaitClocks::move(Job& job, Group* group) {
  if (job.group != nullptr) {
    add_reading(job.base, *job.group, 1);
    --job.group->members;
  }
  job.group = group;
  if (group != nullptr) {
    add_reading(job.base, *group, -1);
    ++group->members;
  }
}

TimeMs WaitClocks::behind_ms(const Job& job) const {
  if (job.group == nullptr) return job.base[kBehind];
  const Group& group = *job.group;
  TimeMs total_ms = job.base[kBehind] + group.base[kBehind];
  if (group.hold) return total_ms + (group.hold == WaitReason::kBehindOthers ? now_ms_ : 0);
  const SizeClock& size = sizes_[group.size];
  return total_ms + size.base[kBehind] + (size.reason == WaitReason::kBehindOthers ? now_ms_ : 0);
}

void WaitClocks::granted(Job& job, TimeMs held_out_ms) {
  const TimeMs total_ms = behind_ms(job);
  const TimeMs unhindered_ms = total_ms - job.behind_at_last_grant_ms;
  const TimeMs locality_ms = std::min(unhindered_ms, held_out_ms);
  // Since the last grant to anyone this job was next in line, and within one period every node has reported.
  const TimeMs next_in_line_ms = std::min({unhindered_ms, now_ms_ - last_grant_ms_, node_heartbeat_ms_});
  const TimeMs latency_ms = std::max<TimeMs>(next_in_line_ms - locality_ms, 0);

  job.base[std::to_underlying(WaitReason::kLocality)] += locality_ms;
  job.base[std::to_underlying(WaitReason::kSchedulerLatency)] += latency_ms;
  job.base[kBehind] -= locality_ms + latency_ms;
  job.behind_at_last_grant_ms = total_ms - locality_ms - latency_ms;
  last_grant_ms_ = now_ms_;
}

WaitSplit WaitClocks::read(const Job& job) const {
  WaitSplit sum = job.base;
  if (job.group != nullptr) add_reading(sum, *job.group, 1);
  return sum;
}

}  // namespace yardage
