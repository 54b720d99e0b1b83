#include "sched/capacity/users.h"

#include <iterator>

namespace yardage::capacity {

template <std::size_t N>
float Users<N>::weight_of(std::string_view name) const {
  const auto weight = settings_.user_weights.find(name);
  return weight == settings_.user_weights.end() ? 1 : weight->second;
}

template <std::size_t N>
User<N>& Users<N>::named(std::string_view name) {
  auto user = users_.find(name);
  if (user == users_.end()) {
    user = users_.emplace(name, User<N>{.weight = weight_of(name), .name_hash = java_hash(name)}).first;
  }
  return user->second;
}

template <std::size_t N>
void Users<N>::compute_limit() {
  const Vec& minimum = calculator_.minimum();
  const Vec consumed = calculator_.scale_and_round_up(calculator_.cluster(), usage_ratio_);
  const Vec to_divide = calculator_.less(consumed, floor_) ? floor_ : consumed + minimum;

  const Vec equal_share = calculator_.divide_up(sharers_used_ + minimum, sharers_weight_);
  Vec promised = calculator_.scale(to_divide, percent_);
  for (std::int64_t& amount : promised.amounts) amount = (amount + 99) / 100;

  limit_ = calculator_.round_up(calculator_.lesser(calculator_.greater(equal_share, promised), cap_));
  limit_known_ = true;
}

template <std::size_t N>
Amounts<N> Users<N>::master_limit(const User<N>& user, const Vec& queue_master_limit) const {
  float share = settings_.master_share;
  if (settings_.user_limit_factor != -1) {
    const float equal_part = 1.0F / static_cast<float>(std::max(asking_users_ + idle_users_seen_, 1));
    const float part = std::min(std::max(settings_.user_limit_percent / 100.0F, equal_part) * user.weight, 1.0F);
    share = share * part * settings_.user_limit_factor;
  }
  return calculator_.lesser(calculator_.scale_and_round_up(guarantee_, share), queue_master_limit);
}

template <std::size_t N>
void Users<N>::set_shares(User<N>& user, bool shares) {
  if (user.shares == shares) return;
  user.shares = shares;
  sharers_used_ += user.used * (shares ? 1 : -1);
  if (shares) {
    sharers_.insert(user.name_hash, &user);
  } else {
    sharers_.erase(user.name_hash, &user);
  }
  if (settings_.user_weights.empty()) {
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

  // Hadoop forgets a user whose only applications wait at a parallel limit, and does not take that for a change.
  if (user.shares && user.inactive_apps + user.active_apps == 0) {
    if (!limit_known_) compute_limit();
    set_shares(user, false);
    limit_known_ = !unread_;
  }
}

template <std::size_t N>
void Users<N>::infer_reads(TimeMs now_ms, TimeMs master_heartbeat_ms) {
  if (!unread_ || master_phases_ms_.empty()) return;
  const TimeMs phase_ms = now_ms % master_heartbeat_ms;
  const auto next = std::ranges::upper_bound(master_phases_ms_, phase_ms);
  const TimeMs last_read_ms =
      now_ms - phase_ms +
      (next == master_phases_ms_.begin() ? master_phases_ms_.back() - master_heartbeat_ms : *std::prev(next));
  // Within a millisecond, empty heartbeats come before any change.
  if (last_read_ms > first_unread_ms_) idle_users_seen_ = idle_users_;
  unread_ = last_read_ms <= last_unread_ms_;
  first_unread_ms_ = now_ms;
}

template <std::size_t N>
Amounts<N> Users<N>::total_used() const {
  Vec sum;
  for (const auto& [name, user] : users_) sum += user.used;
  return sum;
}

template class Users<1>;
template class Users<2>;
template class Users<kMaxResourceTypes>;

}  // namespace yardage::capacity
