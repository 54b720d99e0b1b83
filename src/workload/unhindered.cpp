#include "workload/unhindered.h"

#include <algorithm>

#include "model/stage_ends.h"

namespace yardage {
namespace {

Load container_for(const Request& request, const Load& usual, const Load& minimum) {
  Load size;
  for (const std::size_t type : {kMemory, kVcores}) {
    const std::int64_t step = std::max<std::int64_t>(minimum[type], 1);
    const std::int64_t wanted = request.size[type] == kUnstated ? usual[type] : request.size[type];
    size[type] = std::max<std::int64_t>((wanted + step - 1) / step, 1) * step;
  }
  return size;
}

// Returns when its last attempt ends.
TimeMs add_task(const Tasks& tasks, TaskId task, TimeMs start_ms, const Load& size, JobRecord& record) {
  TimeMs end_ms = start_ms + tasks.duration_ms[task];
  record.held.push_back({start_ms, end_ms, size});
  for (const LaterAttempt& attempt : tasks.later_attempts_of(task)) {
    const JobRecord::Held before = record.held.back();
    start_ms = attempt.overlap_after_ms == kNoTime ? before.end_ms : before.start_ms + attempt.overlap_after_ms;
    end_ms = std::max(end_ms, record.held.emplace_back(start_ms, start_ms + attempt.duration_ms, size).end_ms);
  }
  return end_ms;
}

void add_stages(const Workload& workload, JobId id, const ContainerSizes& sizes, JobRecord& record) {
  const Job& job = workload.jobs[id];
  const TimeMs begin_ms = record.finish_ms;
  const bool streams = job.master == MasterKind::kStream && job.duration_ms != kNoTime;
  const auto end_of = [&](const Stage& stage, TimeMs ready_ms) {
    const Load size = container_for(workload.requests[stage.request], sizes.usual_task, sizes.minimum);
    if (streams) return record.held.emplace_back(begin_ms, begin_ms + job.duration_ms, size, stage.task_count).end_ms;
    return last_task_end_ms(stage, [&](TaskId task) {
      const TimeMs release_ms = job.master == MasterKind::kWorkflow ? 0 : workload.tasks.release_of(task);
      return add_task(workload.tasks, task, std::max(ready_ms, begin_ms + release_ms), size, record);
    });
  };
  StageEnds stages(workload, job);
  for (const bool reduces : {false, true}) {
    const auto is_due = [&](const Stage& stage) {
      return (job.master == MasterKind::kMapReduce && stage.kind == StageKind::kReduce) == reduces;
    };
    record.finish_ms = std::max(record.finish_ms, stages.run(is_due, record.finish_ms, end_of));
  }
}

// As many as it had at most, for as long as it ran.
void add_executors(const Workload& workload, JobId id, const ContainerSizes& sizes, JobRecord& record) {
  const Job& job = workload.jobs[id];
  const ExecutorPlan& plan = workload.plans[job.plan];
  const ObservedJob observed = workload.observed.of(id);
  const TimeMs ran_ms = observed.finish_ms - std::max(observed.start_ms, job.submit_ms) - job.overheads.startup_ms -
                        job.overheads.wrap_up_ms;
  const TimeMs begin_ms = record.finish_ms;
  record.finish_ms += std::max(ran_ms, longest_path_ms(workload, job));
  record.held.push_back({begin_ms, record.finish_ms,
                         container_for(workload.requests[plan.request], sizes.usual_task, sizes.minimum),
                         plan.recorded});
}

}  // namespace

JobRecord unhindered_record(const Workload& workload, JobId id, const ContainerSizes& sizes) {
  const Job& job = workload.jobs[id];
  const TimeMs submit_ms = workload.origin_ms + job.submit_ms;
  JobRecord record{.id = job.id,
                   .name = workload.names[job.name],
                   .queue = workload.names[job.queue],
                   .user = workload.names[job.user],
                   .submit_ms = submit_ms,
                   .finish_ms = submit_ms + job.overheads.startup_ms,
                   .outcome = workload.observed.of(id).outcome};
  (job.holds_executors() ? add_executors : add_stages)(workload, id, sizes, record);
  record.finish_ms += std::max<TimeMs>(job.overheads.wrap_up_ms, 0);
  record.held.push_back({submit_ms, record.finish_ms,
                         container_for(workload.requests[job.master_request], sizes.usual_master, sizes.minimum), 1,
                         true});
  return record;
}

}  // namespace yardage
