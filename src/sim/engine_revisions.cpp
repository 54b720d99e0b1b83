// The engine's handling of masters that change their minds: asks that they take back, and containers that last until
// they say, as executors do.
#include "sim/engine.h"

namespace yardage {

void Engine::revise(JobRun& run) {
  const auto [endings, request, surplus] = run.master->revise(now_ms_);
  for (const auto& [attempt, ending] : endings) give_end(run, attempt, ending);
  if (surplus > 0) {
    const SizeId size = sizing_.needs(request, run.queue).size;
    const KeyId key = run.asks.key_for(workload_.requests[request], size, false);
    for (std::int32_t count = 0; count < surplus; ++count) run.master->taken_back(run.asks.take_back(key));
    ledger_.add_pending(run.queue, scheduler_.size(size), -surplus);
    add_waiting(run, -surplus);
  }
  if (run.executors == nullptr || run.executors->driver().progress() <= run.most_attempts_done) return;
  run.most_attempts_done = run.executors->driver().progress();
  last_progress_ms_ = now_ms_;
}

// The container exits then, and its node reports that.
void Engine::give_end(JobRun& run, Attempt attempt, const Master::Ending& ending) {
  const std::uint32_t slot = run.open_slots.extract(attempt).mapped();
  running_[slot].runs_again = ending.runs_again;
  running_[slot].exit = ending.exit;
  running_[slot].finish_ms = ending.time_ms;
  report_later(slot);
}

void Engine::executor_ended(JobRun& run, const Running& running) {
  --running_tasks_;
  if (run.open_slots.erase(running.attempt) == 0) return;
  lose_executor(run, running);
  wake_soon(run);
}

void Engine::lose_executor(JobRun& run, const Running& running) {
  run.executors->advance(now_ms_);
  const double seconds = static_cast<double>(run.executors->lose(running.attempt.index)) / kSecondMs;
  const Resources& size = scheduler_.size(running.container.size);
  for (std::size_t type = 0; type < kMaxResourceTypes; ++type) {
    result_.jobs[run.job].lost[type] += static_cast<double>(size[type]) * seconds;
  }
}

}  // namespace yardage
