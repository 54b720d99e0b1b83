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

// Turns a trace's requests into containers of the scheduler's sizes, or says why it cannot.
class Sizing {
 public:
  Sizing(const Workload& workload, const Scenario& scenario, const Topology& topology, Scheduler& scheduler);

  // Checks everything that a job will ask for. Returns the size of its master, if that takes a container.
  OrRefusal<std::optional<SizeId>> admit(const Job& job, QueueId queue, std::string_view user);
  // For a request of a job that was admitted to this queue.
  Needs needs(RequestId request, QueueId queue) { return *known(request, queue, false); }
  Resources total(const Needs& needs) const;

 private:
  const OrRefusal<Needs>& known(RequestId request, QueueId queue, bool master);
  OrRefusal<Needs> work_out(const Request& request, QueueId queue, bool master);
  OrRefusal<Resources> translate(const Resources& stated, const Resources& defaults) const;
  OrRefusal<SizeId> container(const Resources& size, QueueId queue, bool master);
  OrRefusal<Needs> split(const Resources& whole, bool memory_stated, QueueId queue);
  // How many containers of this size a node holds beside `taken`.
  std::int64_t fitting(const Resources& size, const Resources& node, const Resources& taken = {}) const;

  const Workload& workload_;
  const Scenario& scenario_;
  const Topology& topology_;
  Scheduler& scheduler_;
  ankerl::unordered_dense::map<std::uint64_t, OrRefusal<Needs>> known_;
};

}  // namespace yardage
