#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>

#include <string>
#include <string_view>
#include <vector>

#include "base/prefetch.h"
#include "base/time.h"
#include "conf/capacity_settings.h"
#include "sched/calculator.h"
#include "sched/java_hash.h"

namespace yardage::capacity {

// One user in one leaf queue.
template <std::size_t N>
struct alignas(kCacheLineBytes) User {
  Amounts<N> used;  // Reservations included.
  float weight = 1;
  float usage_ratio = 0;
  bool shares = false;  // Among the users between whom the queue is divided.
  std::int32_t reservations = 0;
  Amounts<N> masters_used;
  std::int32_t inactive_apps = 0;  // Admitted, but held by an AM limit.
  std::int32_t active_apps = 0;
  std::int32_t asking_apps = 0;
  std::uint32_t name_hash = 0;
};

// The users of one leaf queue and their limits.
//
// The user limit follows from the state, so it is computed when needed. The number of users whose applications are all
// inactive does not: Hadoop recounts it only when something reads the user limit after a change, and every heartbeat
// of a master does so. Those reads are inferred from the masters' phases, just before the answer matters.
template <std::size_t N>
class Users {
 public:
  using Vec = Amounts<N>;

  Users(const QueueSettings& settings, const Calculator<N>& calculator, const Vec& guarantee, const Vec& maximum)
      : calculator_(calculator),
        floor_(calculator.greater(guarantee, calculator.minimum())),
        cap_(settings.user_limit_factor == -1 || guarantee == Vec{}
                 ? calculator.round_down(maximum)
                 : calculator.scale(floor_, settings.user_limit_factor)),
        percent_(settings.user_limit_percent),
        settings_(settings),
        guarantee_(guarantee) {}

  User<N>& named(std::string_view name);
  // The user's limit when nobody else wants anything.
  Vec highest_limit(std::string_view name) const { return weigh(calculator_.round_up(cap_), weight_of(name)); }

  // A user who has no more than this may take one more container.
  Vec limit(const User<N>& user) {
    if (!limit_known_) compute_limit();
    return user.weight == 1 ? limit_ : weigh(limit_, user.weight);
  }
  // The user's share of the queue's AM limit.
  Vec master_limit(const User<N>& user, const Vec& queue_master_limit) const;

  void add_usage(User<N>& user, const Vec& change, TimeMs now_ms) {
    user.used += change;
    if (user.shares) sharers_used_ += change;
    // A running 32-bit sum, which drifts as Hadoop's does.
    const float ratio = calculator_.ratio(user.used, calculator_.cluster());
    usage_ratio_ += ratio - user.usage_ratio;
    user.usage_ratio = ratio;
    changed(now_ms);
  }
  void add_asking_app(User<N>& user, TimeMs now_ms);
  void remove_asking_app(User<N>& user, TimeMs now_ms);
  // `infer_reads` comes first.
  void count_apps(User<N>& user, std::int32_t inactive_change, std::int32_t active_change);

  // Hadoop would read the user limit now.
  void read() {
    if (unread_) idle_users_seen_ = idle_users_;
    unread_ = false;
  }
  void infer_reads(TimeMs now_ms, TimeMs master_heartbeat_ms);
  void add_master(TimeMs phase_ms) {
    master_phases_ms_.insert(std::ranges::lower_bound(master_phases_ms_, phase_ms), phase_ms);
  }
  void remove_master(TimeMs phase_ms) {
    master_phases_ms_.erase(std::ranges::lower_bound(master_phases_ms_, phase_ms));
  }

  Vec total_used() const;

 private:
  float weight_of(std::string_view name) const;
  Vec weigh(const Vec& limit, float weight) const { return calculator_.round_down(calculator_.scale(limit, weight)); }
  void compute_limit();
  void set_shares(User<N>& user, bool shares);
  void changed(TimeMs now_ms) {
    limit_known_ = false;
    if (!unread_) first_unread_ms_ = now_ms;
    last_unread_ms_ = now_ms;
    unread_ = true;
  }

  // What every container touches comes first.
  const Calculator<N>& calculator_;
  Vec floor_;
  Vec cap_;
  float percent_;
  float usage_ratio_ = 0;
  float sharers_weight_ = 0;
  bool limit_known_ = false;
  bool unread_ = true;
  Vec limit_;
  Vec sharers_used_;
  TimeMs first_unread_ms_ = 0;
  TimeMs last_unread_ms_ = 0;
  std::int32_t idle_users_ = 0;  // With inactive applications only.
  std::int32_t idle_users_seen_ = 0;

  const QueueSettings& settings_;
  Vec guarantee_;
  std::int32_t asking_users_ = 0;
  std::vector<TimeMs> master_phases_ms_;  // In order.
  JavaHashSet<const User<N>*> sharers_;
  std::map<std::string, User<N>, std::less<>> users_;
};

}  // namespace yardage::capacity
