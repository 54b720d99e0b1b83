#include "sim/masters/mapreduce_master.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "model/stage_ends.h"

namespace yardage {

MapReduceMaster::MapReduceMaster(const MasterSetup& setup) : GraphMaster(setup, setup.start_ms) {
  for (StageId id = job().first_stage; id < job().first_stage + job().stage_count; ++id) {
    if (workload().stages[id].kind == StageKind::kReduce) {
      hold(id);
      held_.push_back(id);
    } else {
      maps_to_launch_ += workload().stages[id].task_count;
    }
  }
  // In 32 bits, as MapReduce does: 0.05 of 100 maps is then 5 and not 6.
  const double share = job().slow_start == kUnstated ? setup.settings.reduce_slow_start : job().slow_start;
  const float wanted = static_cast<float>(share) * static_cast<float>(maps_to_launch_);
  maps_before_reduces_ = std::min(static_cast<std::int64_t>(std::ceil(wanted)), maps_to_launch_);
}

void MapReduceMaster::let_reduces_go() {
  for (const StageId stage : std::exchange(held_, {})) let_go(stage);
}

TimeMs MapReduceMaster::reduce_end_ms(TimeMs start_ms, TimeMs duration_ms) const {
  const TimeMs shuffle_ms = job().overheads.shuffle_ms;
  const TimeMs after_maps_ms = shuffle_ms == kNoTime ? 0 : std::max<TimeMs>(duration_ms - shuffle_ms, 0);
  return std::max(start_ms + duration_ms, maps_end_ms_ + after_maps_ms);
}

void MapReduceMaster::collect(TimeMs now_ms, std::vector<Attempt>& ready) {
  if (reduces_due()) let_reduces_go();
  GraphMaster::collect(now_ms, ready);
}

Master::Ending MapReduceMaster::launch(const Attempt& attempt, TimeMs now_ms) {
  Ending ending = GraphMaster::launch(attempt, now_ms);
  if (!is_reduce(attempt)) {
    maps_to_launch_ -= is_last(attempt);
    maps_end_ms_ = std::max(maps_end_ms_, ending.time_ms);
  } else if (ending.exit == ContainerExit::kSucceeded) {
    ending.time_ms = reduce_end_ms(now_ms, ending.time_ms - now_ms);
  }
  return ending;
}

bool MapReduceMaster::ended(const Attempt& attempt) {
  maps_done_ += !is_reduce(attempt) && is_last(attempt);
  return GraphMaster::ended(attempt) || reduces_due();
}

void MapReduceMaster::preempted(const Attempt& attempt) {
  maps_to_launch_ += !is_reduce(attempt) && is_last(attempt);
  GraphMaster::preempted(attempt);
}

TimeMs MapReduceMaster::ideal_ms() const {
  const Tasks& tasks = workload().tasks;
  const auto reduces = [](const Stage& stage) { return stage.kind == StageKind::kReduce; };
  // A job's own limit on running tasks is a chain of stages.
  StageEnds stages(workload(), job());
  std::vector<TimeMs> map_ends_ms;
  TimeMs reduces_ready_ms = 0;
  const TimeMs maps_end_ms = stages.run(std::not_fn(reduces), 0, [&](const Stage& stage, TimeMs ready_ms) {
    return last_task_end_ms(stage, [&](TaskId task) {
      const TimeMs start_ms = std::max(ready_ms, tasks.release_of(task));
      const AttemptTimes times = attempt_times(tasks, task);
      map_ends_ms.push_back(start_ms + times.last_end_ms);
      reduces_ready_ms = std::max(reduces_ready_ms, start_ms + times.last_start_ms);
      return start_ms + times.span_ms;
    });
  });
  if (maps_before_reduces_ > 0) {
    const auto last_needed = map_ends_ms.begin() + maps_before_reduces_ - 1;
    std::ranges::nth_element(map_ends_ms, last_needed);
    reduces_ready_ms = std::max(reduces_ready_ms, *last_needed);
  }
  return stages.run(reduces, reduces_ready_ms, [&](const Stage& stage, TimeMs ready_ms) {
    return last_task_end_ms(stage, [&](TaskId task) {
      const TimeMs own_end_ms = std::max(ready_ms, tasks.release_of(task)) + task_span_ms(tasks, task);
      return tasks.outcome_of(task) == Outcome::kSucceeded ? std::max(own_end_ms, maps_end_ms) : own_end_ms;
    });
  });
}

}  // namespace yardage
