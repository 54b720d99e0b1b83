#pragma once

#include <ankerl/unordered_dense.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/workload.h"

namespace yardage {

// Builds a Workload from front to back: a job, then each of its stages followed by that stage's tasks.
//
//   WorkloadBuilder builder;
//   builder.add_job({.id = "nightly", .queue = builder.name("etl"), .submit_ms = 5000});
//   builder.add_stage(builder.request({.size = Resources::of(2048, 1)}), StageKind::kMap);
//   builder.add_tasks(10, 60'000);
//   const Workload workload = builder.finish();
class WorkloadBuilder {
 public:
  // Request 0 is the default Request, so a Job need not name one for its master.
  WorkloadBuilder();

  // These give equal values the same id.
  NameId name(std::string_view text);
  RequestId request(const Request& request);
  HostId host(std::string_view name, std::string_view rack);
  // From "/rack/host", "/switch/rack/host" or a bare "host", which stands for the first of that name in any rack.
  HostId host(std::string_view path);
  // The type's place in a Resources; nothing if all places are taken by others.
  std::optional<std::size_t> resource_type(std::string_view name);

  // The builder keeps the job's stage range.
  JobId add_job(Job job);
  // Parents are earlier stages of the same job.
  StageId add_stage(RequestId request, StageKind kind = StageKind::kTask, std::span<const StageId> parents = {});
  TaskId add_task(TimeMs duration_ms) {
    ++workload_.stages.back().task_count;
    workload_.tasks.duration_ms.push_back(duration_ms);
    return static_cast<TaskId>(workload_.tasks.size() - 1);
  }
  void add_tasks(std::size_t count, TimeMs duration_ms);

  // Describes the stage added last.
  void set_driver_stage(const DriverStage& stage);

  // These describe the task added last. A column stays empty until some task needs it.
  void set_outcome(Outcome outcome);
  void set_release(TimeMs release_ms);
  void set_task_id(std::string_view id);
  void set_observed_wait(TimeMs wait_ms);
  void add_host(HostId host);
  void add_attempt(Outcome outcome, TimeMs duration_ms, TimeMs overlap_after_ms = kNoTime);

  // These describe the job added last.
  void set_observed(const ObservedJob& observed);
  void set_plan(const ExecutorPlan& plan);

  // For the fields that have no method here, such as the notes. Optional columns may be short until finish().
  Workload& workload() { return workload_; }
  // Leaves the builder spent.
  Workload finish();

 private:
  struct Hash {
    using is_transparent = void;
    using is_avalanching = void;
    std::uint64_t operator()(std::string_view text) const;
    std::uint64_t operator()(const Request& request) const;
  };
  template <typename Key>
  using Ids = ankerl::unordered_dense::map<Key, std::uint32_t, Hash, std::equal_to<>>;

  // Brings each optional column that is in use to the length of its table.
  void fit_columns();

  Workload workload_;
  Ids<std::string> name_ids_;
  Ids<std::string> host_ids_;
  Ids<Request> request_ids_;
};

}  // namespace yardage
