#pragma once

#include <algorithm>
#include <vector>

#include "model/workload.h"

namespace yardage {

// When each stage of one job ends, if no task waits for a container.
class StageEnds {
 public:
  StageEnds(const Workload& workload, const Job& job) : workload_(workload), job_(job), ends_ms_(job.stage_count) {}

  // Runs the stages that are `wanted`, each from `earliest_ms` or from the end of its parents. `end_of(stage,
  // ready_ms)` says when one ends. Returns the latest end of any stage so far.
  TimeMs run(auto&& wanted, TimeMs earliest_ms, auto&& end_of) {
    for (std::size_t place = 0; place < ends_ms_.size(); ++place) {
      const Stage& stage = workload_.stages_of(job_)[place];
      if (!wanted(stage)) continue;
      TimeMs ready_ms = earliest_ms;
      for (const StageId parent : workload_.parents_of(stage))
        ready_ms = std::max(ready_ms, ends_ms_[parent - job_.first_stage]);
      ends_ms_[place] = end_of(stage, ready_ms);
      latest_ms_ = std::max(latest_ms_, ends_ms_[place]);
    }
    return latest_ms_;
  }
  TimeMs run_all(auto&& end_of) {
    return run([](const Stage& /*stage*/) { return true; }, 0, end_of);
  }

 private:
  const Workload& workload_;
  const Job& job_;
  std::vector<TimeMs> ends_ms_;
  TimeMs latest_ms_ = 0;
};

// The latest of `end_of(task)` over a stage's tasks.
TimeMs last_task_end_ms(const Stage& stage, auto&& end_of) {
  TimeMs end_ms = 0;
  for (TaskId task = stage.first_task; task < stage.first_task + stage.task_count; ++task)
    end_ms = std::max<TimeMs>(end_ms, end_of(task));
  return end_ms;
}

}  // namespace yardage
