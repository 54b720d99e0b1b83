#pragma once

#include <functional>
#include <queue>
#include <set>
#include <utility>
#include <vector>

#include "base/prefetch.h"
#include "sim/masters/master.h"

namespace yardage {

// Runs a graph of stages: a task is ready when its stage's parents are done and its release time has come. Each of a
// task's recorded attempts is run again.
class GraphMaster : public Master {
 public:
  // Release times count from `releases_from_ms`, or not at all if that is kNoTime.
  GraphMaster(const MasterSetup& setup, TimeMs releases_from_ms);

  void collect(TimeMs now_ms, std::vector<Attempt>& ready) override;
  Ending launch(const Attempt& attempt, TimeMs now_ms) override;
  bool ended(const Attempt& attempt) override;
  void preempted(const Attempt& attempt) override;
  void expect(const Attempt& attempt) const override { prefetch(&stages_[attempt.stage - first_stage_]); }
  TimeMs next_timer_ms() const override { return timers_.empty() ? kNever : timers_.top().first; }
  bool done(TimeMs /*now_ms*/) const override { return stages_left_ == 0; }
  TimeMs ideal_ms() const override;

 protected:
  // A held stage waits for `let_go` as it would for one more parent.
  void hold(StageId stage) { ++progress_of(stage).parents_left; }
  void let_go(StageId stage);
  bool is_last(const Attempt& attempt) const { return attempt.index == later_attempts_of(attempt.task).size(); }
  bool is_reduce(const Attempt& attempt) const { return stages_[attempt.stage - first_stage_].reduce; }

  const Workload& workload() const { return workload_; }
  const Job& job() const { return job_; }

 private:
  struct StageProgress {
    std::uint32_t attempts_left = 0;
    std::uint32_t parents_left = 0;
    std::uint32_t children_end = 0;
    bool reduce = false;
  };
  using Timer = std::pair<TimeMs, Attempt>;

  StageProgress& progress_of(StageId stage) { return stages_[stage - first_stage_]; }
  std::span<const LaterAttempt> later_attempts_of(TaskId task) const {
    return has_later_attempts_ ? tasks_.later_attempts_of(task) : std::span<const LaterAttempt>();
  }
  TimeMs release_ms(TaskId task) const { return releases_from_ms_ == kNoTime ? 0 : tasks_.release_of(task); }

  StageId first_stage_;
  std::uint32_t stages_left_;
  bool has_later_attempts_ = false;
  std::vector<StageProgress> stages_;
  const Tasks& tasks_;
  std::vector<StageId> unblocked_;
  std::vector<Attempt> retries_;
  std::priority_queue<Timer, std::vector<Timer>, std::greater<>> timers_;

  const Workload& workload_;
  const Job& job_;
  TimeMs releases_from_ms_;
  std::vector<StageId> children_;
  std::set<Attempt> copied_;  // Preempted attempts whose speculative copy is already under way.
};

}  // namespace yardage
