#include "sched/capacity/users.h"

#include <algorithm>

namespace yardage::capacity {

template <std::size_t N>
Users<N>::Users(const QueueEntry& queue, std::span<const Calculator<N>> calculators)
    : percent_(queue.user_limit_percent), lanes_(calculators.size()), queue_(queue) {
  for (PartitionId partition = 0; partition < calculators.size(); ++partition)
    lanes_[partition].calculator = &calculators[partition];
}

// Comes before a change that Hadoop does not count as one, so that a limit which it has read stays as it was.
template <std::size_t N>
void Users<N>::keep_what_was_read() {
  lanes_.for_each([&](Lane& lane) {
    if (lane.read != version_) {
      lane.known = 0;
    } else if (lane.known != version_) {
      compute_limit(lane);
    }
  });
}

template <std::size_t N>
void Users<N>::take_shares() {
  keep_what_was_read();
  for (PartitionId partition = 0; partition < lanes_.size(); ++partition) {
    Lane& lane = lanes_[partition];
    const Share& share = queue_.shares[partition];
    lane.floor = lane.calculator->greater(Vec::from(share.guarantee), lane.calculator->minimum());
    lane.cap = queue_.user_limit_factor == -1 || share.guarantee == Resources{}
                   ? lane.calculator->round_down(Vec::from(share.maximum))
                   : Calculator<N>::scale(lane.floor, queue_.user_limit_factor);
  }
}

template <std::size_t N>
void Users<N>::recount(TimeMs now_ms) {
  for (PartitionId partition = 0; partition < lanes_.size(); ++partition) {
    float& sum = lanes_[partition].usage_ratio = 0;
    known_.for_each([&](const User<N>* user) { sum += user->in[partition].usage_ratio; });
  }
  changed(now_ms);
}

template <std::size_t N>
float Users<N>::weight_of(std::string_view name) const {
  const auto weight = queue_.user_weights.find(name);
  return weight == queue_.user_weights.end() ? 1 : weight->second;
}

template <std::size_t N>
User<N>& Users<N>::named(std::string_view name) {
  auto user = users_.find(name);
  if (user == users_.end()) {
    user = users_
               .emplace(name, User<N>{.weight = weight_of(name),
                                      .in = ByPartition<typename User<N>::Use>(lanes_.size()),
                                      .name_hash = java_hash(name)})
               .first;
  }
  return user->second;
}

template <std::size_t N>
void Users<N>::remember(User<N>& user) {
  if (!std::exchange(user.known, true)) known_.insert(user.name_hash, &user);
}

template <std::size_t N>
Amounts<N> Users<N>::to_divide(const Lane& lane) const {
  const Calculator<N>& calculator = *lane.calculator;
  const Vec consumed = calculator.scale_and_round_up(calculator.cluster(), lane.usage_ratio);
  return calculator.less(consumed, lane.floor) ? lane.floor : consumed + calculator.minimum();
}

// An equal share of `pool` or the promised percentage, whichever is more, up to `cap`.
template <std::size_t N>
Amounts<N> Users<N>::divide(const Lane& lane, const Vec& pool, float weights, const Vec& cap) const {
  const Calculator<N>& calculator = *lane.calculator;
  Vec promised = calculator.scale(to_divide(lane), percent_);
  for (std::int64_t& amount : promised.amounts) amount = (amount + 99) / 100;
  return calculator.round_up(calculator.lesser(calculator.greater(calculator.divide_up(pool, weights), promised), cap));
}

template <std::size_t N>
void Users<N>::compute_limit(Lane& lane) {
  lane.limit = divide(lane, lane.sharers_used + lane.calculator->minimum(), sharers_weight_, lane.cap);
  lane.known = version_;
}

template <std::size_t N>
Amounts<N> Users<N>::borrowing_limit(const User<N>& user, PartitionId partition) {
  Lane& lane = lanes_[partition];
  if (note_read(lane.borrowing.read)) {
    lane.borrowing.limit =
        divide(lane, lane.sharers_used + lane.calculator->minimum(), sharers_weight_, lane.calculator->cluster());
  }
  return weigh(lane.borrowing.limit, user.weight);
}

template <std::size_t N>
Amounts<N> Users<N>::limit_among_all(const User<N>& user, PartitionId partition) {
  Lane& lane = lanes_[partition];
  if (note_read(lane.among_all.read)) {
    float weights = 0;
    known_.for_each([&](const User<N>* other) { weights += other->weight; });
    lane.among_all.limit = divide(lane, to_divide(lane), weights, lane.cap);
  }
  return weigh(lane.among_all.limit, user.weight);
}

template <std::size_t N>
Amounts<N> Users<N>::master_share(const User<N>& user, PartitionId partition) const {
  float share = queue_.shares[partition].master_share;
  if (queue_.user_limit_factor != -1) {
    const float equal_part = 1.0F / static_cast<float>(std::max(asking_users_ + idle_users_seen_, 1));
    const float part = std::min(std::max(percent_ / 100.0F, equal_part) * user.weight, 1.0F);
    share = share * part * queue_.user_limit_factor;
  }
  return lanes_[partition].calculator->scale_and_round_up(Vec::from(queue_.shares[partition].guarantee), share);
}

template <std::size_t N>
void Users<N>::set_shares(User<N>& user, bool shares) {
  if (user.shares == shares) return;
  user.shares = shares;
  for (PartitionId partition = 0; partition < lanes_.size(); ++partition) {
    lanes_[partition].sharers_used += user.in[partition].used * (shares ? 1 : -1);
  }
  if (shares) {
    sharers_.insert(user.name_hash, &user);
  } else {
    sharers_.erase(user.name_hash, &user);
  }
  if (queue_.user_weights.empty()) {
    sharers_weight_ = static_cast<float>(sharers_.size());
  } else {
    // The order of a 32-bit sum shows in its last bit.
    sharers_weight_ = 0;
    sharers_.for_each([&](const User<N>* sharer) { sharers_weight_ += sharer->weight; });
  }
}

template <std::size_t N>
void Users<N>::add_asking_app(User<N>& user, TimeMs now_ms) {
  if (user.asking_apps++ > 0) return;
  ++asking_users_;
  set_shares(user, true);
  changed(now_ms);
}

template <std::size_t N>
void Users<N>::remove_asking_app(User<N>& user, TimeMs now_ms) {
  if (--user.asking_apps > 0) return;
  --asking_users_;
  set_shares(user, false);
  changed(now_ms);
}

template <std::size_t N>
void Users<N>::count_apps(User<N>& user, std::int32_t inactive_change, std::int32_t active_change) {
  const auto idle = [&] { return user.inactive_apps > 0 && user.active_apps == 0; };
  idle_users_ -= idle();
  user.inactive_apps += inactive_change;
  user.active_apps += active_change;
  idle_users_ += idle();
  if (user.inactive_apps + user.active_apps > 0) return remember(user);

  // Hadoop forgets a user whose only applications wait at a parallel limit, and does not take that for a change.
  if (std::exchange(user.known, false)) known_.erase(user.name_hash, &user);
  if (user.shares) keep_what_was_read();
  set_shares(user, false);
}

template <std::size_t N>
void Users<N>::infer_reads(TimeMs now_ms, TimeMs master_heartbeat_ms) {
  lanes_.for_each([&](Lane& lane) {
    const std::vector<TimeMs>& phases_ms = lane.master_phases_ms;
    if (lane.read == version_ || phases_ms.empty()) return;
    const TimeMs phase_ms = now_ms % master_heartbeat_ms;
    const auto next = std::ranges::upper_bound(phases_ms, phase_ms);
    const TimeMs last_read_ms =
        now_ms - phase_ms + (next == phases_ms.begin() ? phases_ms.back() - master_heartbeat_ms : *std::prev(next));
    // Within a millisecond, empty heartbeats come before any change.
    if (last_read_ms > lane.first_unread_ms) idle_users_seen_ = idle_users_;
    if (last_read_ms > last_change_ms_) lane.read = version_;
    lane.first_unread_ms = now_ms;
  });
}

template <std::size_t N>
void Users<N>::add_master(PartitionId partition, TimeMs phase_ms) {
  std::vector<TimeMs>& phases_ms = lanes_[partition].master_phases_ms;
  phases_ms.insert(std::ranges::lower_bound(phases_ms, phase_ms), phase_ms);
}

template <std::size_t N>
void Users<N>::remove_master(PartitionId partition, TimeMs phase_ms) {
  std::vector<TimeMs>& phases_ms = lanes_[partition].master_phases_ms;
  phases_ms.erase(std::ranges::lower_bound(phases_ms, phase_ms));
}

template <std::size_t N>
Amounts<N> Users<N>::total_used(PartitionId partition) const {
  Vec sum;
  for (const auto& [name, user] : users_) sum += user.in[partition].used;
  return sum;
}

template class Users<1>;
template class Users<2>;
template class Users<kMaxResourceTypes>;

}  // namespace yardage::capacity
