#pragma once

#include <ankerl/unordered_dense.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "model/workload.h"
#include "sched/scheduler.h"

namespace yardage {

// The containers that one attempt needs: one, or for a parallel job wider than any container, several at once.
struct Needs {
  SizeId size = 0;
  std::int32_t count = 1;
  std::optional<SizeId> remainder;  // One more, with the cores that are left over.

  std::int32_t containers() const { return count + remainder.has_value(); }
};

// What a job's widest parallel task leaves, of the cluster and of the most that its queue lets it have.
struct Slack {
  Resources in_cluster = Resources::filled(kNever);
  Resources in_queue = Resources::filled(kNever);
};

struct Admitted {
  std::optional<SizeId> master;  // If that takes a container.
  std::optional<Slack> slack;    // If the job has a parallel task.
};

// Turns a trace's requests into containers of the scheduler's sizes, or says why it cannot.
class Sizing {
 public:
  Sizing(const Workload& workload, const Scenario& scenario, const Topology& topology, Scheduler& scheduler);

  // Checks everything that a job will ask for.
  OrRefusal<Admitted> admit(const Job& job, QueueId queue, std::string_view user);
  // For a request of a job that was admitted to this queue.
  Needs needs(RequestId request, QueueId queue) { return *known(request, queue, false); }
  Resources total(const Needs& needs) const;

 private:
  const OrRefusal<Needs>& known(RequestId request, QueueId queue, bool master);
  OrRefusal<Needs> work_out(const Request& request, QueueId queue, bool master);
  std::string_view label_of(const Request& request) const;
  OrRefusal<Resources> translate(const Resources& stated, const Resources& defaults) const;
  OrRefusal<SizeId> container(const Wanted& wanted, QueueId queue);
  bool may_use(SizeId size, const Topology::Shape& shape) const;
  OrRefusal<Needs> split(const Request& request, const Resources& whole, QueueId queue);
  // How many containers of this size a node holds beside `taken`.
  std::int64_t fitting(const Resources& size, const Resources& node, const Resources& taken = {}) const;
  // How many the cluster holds with masters on every node.
  std::int64_t fitting_beside_masters(SizeId size) const;
  bool masters_could_shut_out(SizeId size) const;

  const Workload& workload_;
  const Scenario& scenario_;
  const Topology& topology_;
  Scheduler& scheduler_;
  ankerl::unordered_dense::map<std::uint64_t, OrRefusal<Needs>> known_;
};

}  // namespace yardage
