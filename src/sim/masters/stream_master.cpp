#include "sim/masters/stream_master.h"

namespace yardage {

StreamMaster::StreamMaster(const MasterSetup& setup)
    : tasks_(setup.workload.tasks),
      duration_ms_(setup.job.duration_ms),
      end_ms_(setup.start_ms + duration_ms_),
      restart_period_ms_(setup.settings.master_heartbeat_ms) {
  for (StageId id = setup.job.first_stage; id < setup.job.first_stage + setup.job.stage_count; ++id) {
    const Stage& stage = setup.workload.stages[id];
    for (TaskId task = stage.first_task; task < stage.first_task + stage.task_count; ++task)
      idle_.push_back({id, task});
  }
}

void StreamMaster::collect(TimeMs now_ms, std::vector<Attempt>& ready) {
  // Even without heartbeats it asks once a period at most, or a task that takes no time would stop the clock.
  if (idle_.empty() || now_ms < next_restart_ms_) return;
  next_restart_ms_ = now_ms + restart_period_ms_;
  ready.insert(ready.end(), idle_.begin(), idle_.end());
  idle_.clear();
}

Master::Ending StreamMaster::launch(const Attempt& attempt, TimeMs now_ms) {
  const TimeMs end_ms = now_ms + tasks_.duration_ms[attempt.task];
  return end_ms <= end_ms_ ? Ending{end_ms, ContainerExit::kSucceeded} : Ending{end_ms_, ContainerExit::kReleased};
}

bool StreamMaster::ended(const Attempt& attempt) {
  idle_.push_back(attempt);
  return true;
}

}  // namespace yardage
