#include "sim/masters/graph_master.h"

#include <algorithm>

#include "model/stage_ends.h"

namespace yardage {
namespace {

ContainerExit exit_of(Outcome outcome) {
  if (outcome == Outcome::kSucceeded) return ContainerExit::kSucceeded;
  return outcome == Outcome::kFailed ? ContainerExit::kFailed : ContainerExit::kKilled;
}

}  // namespace

GraphMaster::GraphMaster(const MasterSetup& setup, TimeMs releases_from_ms)
    : first_stage_(setup.job.first_stage),
      stages_left_(setup.job.stage_count),
      stages_(stages_left_),
      tasks_(setup.workload.tasks),
      workload_(setup.workload),
      job_(setup.job),
      releases_from_ms_(releases_from_ms) {
  for (const Stage& stage : workload_.stages_of(job_)) {
    for (const StageId parent : workload_.parents_of(stage)) ++progress_of(parent).children_end;
  }
  // Each stage's count of children becomes the start of its range, and filling the range moves that to its end.
  std::uint32_t edges = 0;
  for (StageProgress& stage : stages_) edges += std::exchange(stage.children_end, edges);
  children_.resize(edges);

  for (StageId id = job_.first_stage; id < job_.first_stage + job_.stage_count; ++id) {
    const Stage& stage = workload_.stages[id];
    for (const StageId parent : workload_.parents_of(stage)) children_[progress_of(parent).children_end++] = id;
    progress_of(id).parents_left = stage.parent_count;
    progress_of(id).attempts_left = stage.task_count + tasks_.later_attempts_of(stage).size();
    progress_of(id).reduce = stage.kind == StageKind::kReduce;
    has_later_attempts_ |= progress_of(id).attempts_left > stage.task_count;
    if (stage.parent_count == 0) unblocked_.push_back(id);
  }
}

void GraphMaster::let_go(StageId stage) {
  if (--progress_of(stage).parents_left == 0) unblocked_.push_back(stage);
}

void GraphMaster::collect(TimeMs now_ms, std::vector<Attempt>& ready) {
  ready.insert(ready.end(), retries_.begin(), retries_.end());
  retries_.clear();
  for (; !timers_.empty() && timers_.top().first <= now_ms; timers_.pop()) ready.push_back(timers_.top().second);

  // A stage that was held since it was listed is listed again when it is let go.
  std::ranges::sort(unblocked_);
  unblocked_.erase(std::ranges::unique(unblocked_).begin(), unblocked_.end());
  for (const StageId id : unblocked_) {
    if (progress_of(id).parents_left > 0) continue;
    const Stage& stage = workload_.stages[id];
    for (TaskId task = stage.first_task; task < stage.first_task + stage.task_count; ++task) {
      const TimeMs due_ms = releases_from_ms_ + release_ms(task);
      if (due_ms > now_ms) {
        timers_.emplace(due_ms, Attempt{id, task});
      } else {
        ready.push_back({id, task});
      }
    }
  }
  unblocked_.clear();
}

Master::Ending GraphMaster::launch(const Attempt& attempt, TimeMs now_ms) {
  const std::span<const LaterAttempt> later = later_attempts_of(attempt.task);
  if (attempt.index < later.size() && later[attempt.index].overlap_after_ms != kNoTime && copied_.erase(attempt) == 0) {
    timers_.emplace(now_ms + later[attempt.index].overlap_after_ms, attempt.next());
  }
  if (attempt.index == 0) return {now_ms + tasks_.duration_ms[attempt.task], exit_of(tasks_.outcome_of(attempt.task))};
  return {now_ms + later[attempt.index - 1].duration_ms, exit_of(later[attempt.index - 1].outcome)};
}

bool GraphMaster::ended(const Attempt& attempt) {
  const std::span<const LaterAttempt> later = later_attempts_of(attempt.task);
  if (attempt.index < later.size() && later[attempt.index].overlap_after_ms == kNoTime) {
    retries_.push_back(attempt.next());
  }
  StageProgress& stage = progress_of(attempt.stage);
  if (--stage.attempts_left == 0) {
    --stages_left_;
    const std::uint32_t first = attempt.stage == first_stage_ ? 0 : progress_of(attempt.stage - 1).children_end;
    for (std::uint32_t child = first; child < stage.children_end; ++child) let_go(children_[child]);
  }
  return stages_left_ == 0 || !retries_.empty() || !unblocked_.empty();
}

void GraphMaster::preempted(const Attempt& attempt) {
  const std::span<const LaterAttempt> later = later_attempts_of(attempt.task);
  if (attempt.index < later.size() && later[attempt.index].overlap_after_ms != kNoTime) copied_.insert(attempt);
  retries_.push_back(attempt);
}

TimeMs GraphMaster::ideal_ms() const {
  return StageEnds(workload_, job_).run_all([&](const Stage& stage, TimeMs ready_ms) {
    return last_task_end_ms(
        stage, [&](TaskId task) { return std::max(ready_ms, release_ms(task)) + task_span_ms(tasks_, task); });
  });
}

}  // namespace yardage
