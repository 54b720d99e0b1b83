#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/prefetch.h"
#include "base/time.h"
#include "conf/capacity/catalog.h"
#include "model/calculator.h"
#include "sched/capacity/by_partition.h"
#include "sched/java_hash.h"

namespace yardage::capacity {

template <std::size_t N>
struct WaitGroup;

// One user in one leaf queue.
template <std::size_t N>
struct alignas(kCacheLineBytes) User {
  struct Use {
    Amounts<N> used;  // Reservations included.
    float usage_ratio = 0;
    Amounts<N> masters_used;
  };

  float weight = 1;
  bool shares = false;  // Among the users between whom the queue is divided.
  bool known = false;   // Hadoop drops a user whose last application has gone.
  ByPartition<Use> in;
  std::vector<WaitGroup<N>*> wait_groups;
  std::int32_t inactive_apps = 0;  // Admitted, but held by an AM limit.
  std::int32_t active_apps = 0;
  std::int32_t asking_apps = 0;
  std::uint32_t name_hash = 0;
};

// The users of one leaf queue and their limits.
//
// The user limit follows from the state, so it is computed when needed. The number of users whose applications are all
// inactive does not: Hadoop recounts it only when something reads a user limit after a change, and every heartbeat
// of a master does so. Those reads are inferred from the masters' phases, just before the answer matters.
template <std::size_t N>
class Users {
 public:
  using Vec = Amounts<N>;

  // `calculators` are by partition.
  Users(const QueueEntry& queue, std::span<const Calculator<N>> calculators);

  // Takes the queue's present guarantees and maxima. `infer_reads` comes first.
  void take_shares();
  // Sums every partition's use afresh, as Hadoop does when the cluster or a queue's siblings change.
  void recount(TimeMs now_ms);

  User<N>& named(std::string_view name);
  void remember(User<N>& user);

  // The user's limit when nobody else wants anything.
  Vec highest_limit(std::string_view name, PartitionId partition) const {
    return weigh(lanes_[partition].calculator->round_up(lanes_[partition].cap), weight_of(name));
  }

  // A user who has no more than this may take one more container.
  Vec limit(const User<N>& user, PartitionId partition) { return weigh(unweighed_limit(partition), user.weight); }
  const Vec& unweighed_limit(PartitionId partition) {
    Lane& lane = lanes_[partition];
    if (lane.known != version_) compute_limit(lane);
    return lane.limit;
  }
  Vec weigh(const Vec& limit, float weight) const {
    if (weight == 1) [[likely]]
      return limit;
    return lanes_[kDefaultPartition].calculator->round_down(Calculator<N>::scale(limit, weight));
  }

  // These two are reads. The first is for idle room of a label that is not exclusive, and the second divides the queue
  // between all users, asking or not.
  Vec borrowing_limit(const User<N>& user, PartitionId partition);
  Vec limit_among_all(const User<N>& user, PartitionId partition);

  // The user's share of the queue's AM limit, before that limit caps it.
  Vec master_share(const User<N>& user, PartitionId partition) const;

  void add_usage(User<N>& user, PartitionId partition, const Vec& change, TimeMs now_ms) {
    Lane& lane = lanes_[partition];
    auto& use = user.in[partition];
    use.used += change;
    if (user.shares) lane.sharers_used += change;
    // A running 32-bit sum, which drifts as Hadoop's does.
    const float ratio = Calculator<N>::ratio(use.used, lane.calculator->cluster());
    lane.usage_ratio += ratio - use.usage_ratio;
    use.usage_ratio = ratio;
    changed(now_ms);
  }

  void add_asking_app(User<N>& user, TimeMs now_ms);
  void remove_asking_app(User<N>& user, TimeMs now_ms);
  // `infer_reads` comes first.
  void count_apps(User<N>& user, std::int32_t inactive_change, std::int32_t active_change);

  // Hadoop would read the user limit now.
  void read(PartitionId partition) { note_read(lanes_[partition].read); }
  void infer_reads(TimeMs now_ms, TimeMs master_heartbeat_ms);
  // A master reads the limit of each partition in which it has ever asked.
  void add_master(PartitionId partition, TimeMs phase_ms);
  void remove_master(PartitionId partition, TimeMs phase_ms);

  Vec total_used(PartitionId partition) const;

 private:
  using Version = std::uint64_t;  // Counts the changes that make Hadoop work out a limit again.

  struct Cached {
    Version read = 0;
    Vec limit;
  };

  // One partition. What every container touches comes first.
  struct Lane {
    const Calculator<N>* calculator = nullptr;
    float usage_ratio = 0;
    Version read = 0;
    Version known = 0;
    TimeMs first_unread_ms = 0;
    Vec sharers_used;
    Vec limit;
    Vec floor;
    Vec cap;
    std::vector<TimeMs> master_phases_ms;  // In order.
    Cached borrowing;
    Cached among_all;
  };

  float weight_of(std::string_view name) const;
  Vec to_divide(const Lane& lane) const;
  Vec divide(const Lane& lane, const Vec& pool, float weights, const Vec& cap) const;
  void compute_limit(Lane& lane);
  void set_shares(User<N>& user, bool shares);
  void keep_what_was_read();

  // Returns whether there was a change since that limit was last read.
  bool note_read(Version& read) {
    if (std::exchange(read, version_) == version_) return false;
    idle_users_seen_ = idle_users_;
    return true;
  }

  void changed(TimeMs now_ms) {
    lanes_.for_each([&](Lane& lane) {
      if (lane.read == version_) lane.first_unread_ms = now_ms;
    });
    last_change_ms_ = now_ms;
    ++version_;
  }

  Version version_ = 1;
  TimeMs last_change_ms_ = 0;
  float percent_;
  float sharers_weight_ = 0;
  std::int32_t idle_users_ = 0;  // With inactive applications only.
  std::int32_t idle_users_seen_ = 0;
  ByPartition<Lane> lanes_;

  const QueueEntry& queue_;
  std::int32_t asking_users_ = 0;
  JavaHashSet<const User<N>*> sharers_;
  JavaHashSet<User<N>*, true> known_;
  std::map<std::string, User<N>, std::less<>> users_;
};

}  // namespace yardage::capacity
