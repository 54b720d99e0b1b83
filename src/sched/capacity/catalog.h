#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "conf/capacity_settings.h"
#include "sched/scheduler.h"

namespace yardage::capacity {

// What one queue is entitled to in one partition. Floats hold exactly Hadoop's values.
struct Share {
  bool accessible = false;
  float capacity = 0;  // Of its parent. It stays 0 for a queue with a weight.
  float absolute_capacity = 0;
  float absolute_maximum = 0;
  float master_share = 0;  // maximum-am-resource-percent
  Resources guarantee;     // Hadoop's effective minimum and maximum resources.
  Resources maximum;
  Resources configured_minimum;  // Zero unless the capacity is given as absolute resources.
  Resources use_base;            // What use is measured against: the guarantee, or the template's for a leaf denied it.
};

struct Change {
  enum class Kind : std::uint8_t {
    kCreated,
    kDeleted,
    kUpdated,  // Hadoop works out the limits of the whole subtree again, and activates applications in its leaves.
  };

  Kind kind = Kind::kUpdated;
  QueueId queue = 0;
};
using Changes = std::vector<Change>;

// Which queues exist, what each is entitled to, and where a job lands. Calls append what they change to `changes`.
class Catalog {
 public:
  // Both must outlive it.
  Catalog(const Scenario& scenario, const Topology& topology);

  // Deleted queues count too: one keeps its id, and gets it back if it is made again.
  QueueId count() const { return static_cast<QueueId>(entries_.size()); }
  // Its address never changes. Its children are the live ones, in Hadoop's order.
  const QueueSettings& queue(QueueId id) const { return entries_[id].settings; }
  const Share& share(QueueId id, PartitionId partition) const { return entries_[id].shares[partition]; }

  OrRefusal<QueueId> place(const Applicant& applicant, TimeMs now_ms, Changes& changes);
  // Once the leaf has accepted an application, before its first attempt; and once its last attempt is gone.
  void application_added(QueueId leaf, TimeMs now_ms, Changes& changes);
  void application_removed(QueueId leaf, TimeMs now_ms, Changes& changes);

  // After `now_ms`, or kNever.
  TimeMs next_tick_ms(TimeMs now_ms) const;
  void tick(TimeMs now_ms, Changes& changes);

 private:
  struct Entry {
    QueueSettings settings;
    std::vector<Share> shares;  // By PartitionId.
  };

  std::deque<Entry> entries_;
};

}  // namespace yardage::capacity
