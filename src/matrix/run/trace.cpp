#include "matrix/run/trace.h"

#include <algorithm>
#include <format>

#include "model/workload_builder.h"

namespace yardage::matrix {

Workload workload_of(std::span<const StageRecord> stages, const TraceNames& names, TimeMs started_ms) {
  WorkloadBuilder builder;
  builder.workload().format = "matrix";
  builder.workload().origin_ms = started_ms;
  builder.add_job({.id = std::format("{}_{}", names.job, started_ms),
                   .name = builder.name(names.job),
                   .queue = builder.name(names.queue),
                   .user = builder.name(names.user),
                   .master = MasterKind::kWorkflow});
  std::vector<StageId> parents;
  for (const auto& [role, tasks] : stages) {
    const std::int64_t memory_mb = (std::ranges::max(tasks, {}, &TaskRecord::peak_bytes).peak_bytes >> 20) + 1;
    parents = {builder.add_stage(builder.request({.size = Resources::of(memory_mb, 1)}), StageKind::kTask, parents)};
    for (const TaskRecord& task : tasks) builder.add_task(std::max<TimeMs>(task.duration_ms, 1));
  }
  return builder.finish();
}

}  // namespace yardage::matrix
