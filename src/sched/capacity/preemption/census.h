#pragma once

#include <vector>

#include "conf/capacity/catalog.h"
#include "sched/scheduler.h"

namespace yardage::capacity {

// A container or a reservation that could be taken.
struct Candidate {
  Container container;
  KeyId key = 0;
  std::uint32_t attempt = 1;
  Resources size;
  PartitionId asked = kDefaultPartition;
  PartitionId partition = kDefaultPartition;  // Of its node.
  bool master = false;
  bool reserved = false;
  bool was_reserved = false;
  bool ambiguous = false;  // Hadoop knows its leaf only by a name that another queue had too.
  // Hadoop lists a borrowed container that was once reserved under its old reservation, which killing does not free.
  bool stale = false;
};

// What a round of preemption may ask about the scheduler. Amounts are in one partition.
class Census {
 public:
  struct Demand {
    Resources pending;     // As far as user limits would let it be granted.
    Resources unreserved;  // The same for asks that have no reservation.
  };

  struct Application {
    AppId id = 0;
    std::uint32_t attempt = 1;
    std::string_view user;
    std::int32_t priority = 0;
    std::size_t place = 0;  // In its queue's order, were it active.
    bool active = false;
    bool started = false;
    Resources master;
    Resources used;
    Resources reserved;
    Resources pending;
  };

  virtual ~Census() = default;

  // Whether the subtree holds or wants anything.
  virtual bool is_busy(QueueId queue, PartitionId partition) = 0;
  virtual Resources used(QueueId queue, PartitionId partition) = 0;
  virtual Demand demand(QueueId leaf, PartitionId partition) = 0;
  virtual Resources limit_among_all(QueueId leaf, PartitionId partition, std::string_view user) = 0;

  // The active ones, from the last to be served.
  virtual std::vector<AppId> last_first(QueueId leaf) = 0;
  // Those that wait at an AM limit, and then the active ones.
  virtual std::vector<Application> applications(QueueId leaf, PartitionId partition) = 0;
  // In Hadoop's order, which for containers is from the least urgent key and the newest.
  virtual std::vector<Candidate> reservations(AppId app) = 0;
  virtual std::vector<Candidate> containers(AppId app) = 0;
  // What Hadoop lists as held under the label by asks with none, in no order.
  virtual std::vector<Candidate> borrowed(QueueId leaf, PartitionId partition) = 0;
};

}  // namespace yardage::capacity
