#include "model/workload.h"

#include <algorithm>

#include "model/stage_ends.h"

namespace yardage {

std::span<const LaterAttempt> Tasks::later_attempts_of(TaskId task) const {
  return std::ranges::equal_range(later_attempts, task, {}, &LaterAttempt::task);
}

std::span<const LaterAttempt> Tasks::later_attempts_of(const Stage& stage) const {
  const auto from = [&](TaskId task) {
    return std::ranges::lower_bound(later_attempts, task, {}, &LaterAttempt::task);
  };
  return {from(stage.first_task), from(stage.first_task + stage.task_count)};
}

Adjustments& Adjustments::operator+=(const Adjustments& other) {
  invalid_records += other.invalid_records;
  maps_left_out += other.maps_left_out;
  reduces_left_out += other.reduces_left_out;
  setup_tasks_left_out += other.setup_tasks_left_out;
  attempts_left_out += other.attempts_left_out;
  core_ms_added += other.core_ms_added;
  task_ms_left_out += other.task_ms_left_out;
  return *this;
}

double Observed::mb_seconds() const {
  double sum = 0;
  for (const ObservedJob& job : jobs) sum += job.mb_seconds;
  return sum;
}

std::optional<double> coverage(const Workload& workload) {
  const Observed& observed = workload.observed;
  if (observed.cluster_mb_seconds <= 0) return std::nullopt;
  return std::min(observed.mb_seconds() / observed.cluster_mb_seconds, 1.0);
}

AttemptTimes attempt_times(const Tasks& tasks, TaskId task) {
  TimeMs start_ms = 0;
  TimeMs end_ms = tasks.duration_ms[task];
  TimeMs span_ms = end_ms;
  for (const LaterAttempt& attempt : tasks.later_attempts_of(task)) {
    start_ms = attempt.overlap_after_ms == kNoTime ? end_ms : start_ms + attempt.overlap_after_ms;
    end_ms = start_ms + attempt.duration_ms;
    span_ms = std::max(span_ms, end_ms);
  }
  return {start_ms, end_ms, span_ms};
}

TimeMs longest_path_ms(const Workload& workload, const Job& job) {
  if (job.master == MasterKind::kStream && job.duration_ms != kNoTime) return job.duration_ms;
  TimeMs before_reduces_ms = 0;
  TimeMs reduces_ms = 0;
  StageEnds(workload, job).run_all([&](const Stage& stage, TimeMs ready_ms) {
    const TimeMs end_ms =
        ready_ms + last_task_end_ms(stage, [&](TaskId task) { return task_span_ms(workload.tasks, task); });
    TimeMs& longest_ms = stage.kind == StageKind::kReduce ? reduces_ms : before_reduces_ms;
    longest_ms = std::max(longest_ms, end_ms);
    return end_ms;
  });
  return before_reduces_ms + reduces_ms;
}

}  // namespace yardage
