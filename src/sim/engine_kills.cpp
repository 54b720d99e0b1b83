// The engine's handling of work that is cut short: preempted containers and masters, and jobs that outlive a limit.

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "sim/engine.h"
#include "sim/fleet.h"

namespace yardage {

void Engine::tick() {
  scheduler_.tick(decisions_);
  const auto of_kind = [&](Decision::Kind kind) {
    return decisions_ | std::views::filter([kind](const Decision& decision) { return decision.kind == kind; }) |
           std::ranges::to<Decisions>();
  };
  const Decisions kills = of_kind(Decision::Kind::kKill);
  const Decisions ends = of_kind(Decision::Kind::kEnd);
  apply_decisions();

  answer_kills(kills);
  for (const Decision& end : ends) {
    JobRun* run = runs_[end.container.app].get();
    if (run != nullptr && !run->exited) kill(*run, "It was killed when its reservation ended.");
  }
  scheduler_.end_tick();
  if (!kills.empty()) check_for_circles();
}

// The scheduler has freed all of these, so a job restarts only once each is off its books.
void Engine::answer_kills(std::span<const Decision> kills) {
  std::vector<AppId> headless;
  for (const Decision& kill : kills) {
    JobRun& run = *runs_[kill.container.app];
    if (kill.key == kMasterKey && !run.exited) headless.push_back(run.app);
    preempt(run, kill);
  }
  for (const AppId app : headless) restart(*runs_[app]);
}

void Engine::check_for_circles() {
  const TimeMs cycle_ms = fleet_ != nullptr ? fleet_->longest_cycle_ms() : 0;
  const TimeMs since_ms = std::max(last_progress_ms_, fleet_ != nullptr ? fleet_->settled_ms() : 0);
  abandoned_ =
      to_submit_.empty() && now_ms_ - since_ms > settings_.stuck_after_ms + 2 * longest_loss_ms_ + 20 * cycle_ms;
}

void Engine::preempt(JobRun& run, const Decision& kill) {
  if (preempt_unstarted(run, kill)) return;
  const std::uint32_t slot = cut_short(run.slots.at(kill.container.number), ContainerExit::kPreempted);
  const Running victim = running_[slot];
  if (victim.piece && victim.exit == ContainerExit::kPreempted) {
    run.displaced = true;
    // A parallel task is no use without this piece, so the others stop too, and their nodes report them.
    for (const std::uint32_t other : slots_by_number(run)) {
      const Running& piece = running_[other];
      if (!piece.piece || piece.attempt != victim.attempt || piece.exit == ContainerExit::kPreempted) continue;
      report_later(cut_short(other, ContainerExit::kPreempted));
      --expected_events_;
    }
  }
  ended(slot);
}

bool Engine::preempt_unstarted(JobRun& run, const Decision& kill) {
  const std::uint32_t number = kill.container.number;
  if (std::erase_if(run.grants, [&](const Decision& grant) { return grant.container.number == number; }) > 0)
    return true;
  if (!run.gathering) return false;
  Gathering& gathering = *run.gathering;
  const auto piece = std::ranges::find(gathering.held, number, &Container::number);
  if (piece == gathering.held.end()) return false;
  gathering.held_since_ms.erase(gathering.held_since_ms.begin() + (piece - gathering.held.begin()));
  gathering.held.erase(piece);
  run.asks.add(kill.key, gathering.gang.attempt, gathering.gang.ready_ms);
  wake_soon(run);
  return true;
}

std::vector<std::uint32_t> Engine::slots_by_number(const JobRun& run) {
  auto numbered = run.slots.values();
  std::ranges::sort(numbered);
  return std::ranges::to<std::vector>(std::views::values(numbered));
}

// Ends a container now, unless it has ended by itself. Returns its slot, which awaits one call of `ended`.
std::uint32_t Engine::cut_short(std::uint32_t slot, ContainerExit exit) {
  const bool has_report = running_[slot].exit != ContainerExit::kRunning;
  if (has_report) {
    // The report that is on its way keeps the old slot, and will find it empty.
    const std::uint32_t old_slot = std::exchange(slot, take_slot());
    running_[slot] = running_[old_slot];
    running_[old_slot].run = nullptr;
    running_[slot].run->slots[running_[slot].container.number] = slot;
  } else {
    ++expected_events_;
  }
  Running& running = running_[slot];
  if (has_report && running.finish_ms <= now_ms_) return slot;
  longest_loss_ms_ = std::max(longest_loss_ms_, std::max(running.finish_ms, now_ms_) - running.start_ms);
  running.exit = exit;
  running.finish_ms = now_ms_;
  return slot;
}

void Engine::account_for(JobRun& run, const Running& running) {
  run.slots.erase(running.container.number);
  JobResult& result = result_.jobs[run.job];
  const bool preempted = running.exit == ContainerExit::kPreempted;
  (running.lost ? result.containers_lost : result.containers_preempted) += preempted;
  // An executor has mostly done lasting work, and its driver knows how much.
  const bool executor = running.attempt.task == kExecutorTask;
  const Resources& size = scheduler_.size(running.container.size);
  const double seconds = static_cast<double>(running.finish_ms - running.start_ms) / kSecondMs;
  for (std::size_t type = 0; type < kMaxResourceTypes; ++type) {
    (preempted && !executor ? result.lost : run.work)[type] += static_cast<double>(size[type]) * seconds;
  }
  if (!preempted && !running.runs_again && run.executors == nullptr && running.exit != ContainerExit::kReleased &&
      ++run.attempts_done > run.most_attempts_done) {
    run.most_attempts_done = run.attempts_done;
    last_progress_ms_ = now_ms_;
  }
}

// Takes back all that the job's present attempt holds or waits for. Returns what the scheduler must free.
std::vector<Container> Engine::abort_attempt(JobRun& run, ContainerExit exit) {
  moved();
  const bool driver_survives = run.executors != nullptr && run.executors->plan().client_mode;
  std::vector<Container> held;
  for (const std::uint32_t old_slot : slots_by_number(run)) {
    const std::uint32_t slot = cut_short(old_slot, exit);
    Running& running = running_[slot];
    held.push_back(running.container);
    write_row(run, running);
    if (running.attempt.task == kExecutorTask && driver_survives) lose_executor(run, running);
    running.run = nullptr;
    free_slots_.push_back(slot);
    --expected_events_;
    running_tasks_ -= running.attempt.task != kNoTask;
  }
  for (const Decision& grant : std::exchange(run.grants, {})) held.push_back(grant.container);
  if (const std::unique_ptr<Gathering> gathering = std::move(run.gathering)) {
    held.insert(held.end(), gathering->held.begin(), gathering->held.end());
    count_idle_pieces(*gathering);
  }

  Resources pending = gangs_.forget(run.app);
  for (KeyId key = kMasterKey + 1; key < run.asks.key_count(); ++key) {
    if (!run.asks.holds_pieces(key)) pending += scheduler_.size(run.asks.size_of(key)) * run.asks.withdraw(key);
  }
  if (!run.master && run.master_size) pending += scheduler_.size(*run.master_size);
  ledger_.add_pending(run.queue, pending, -1);
  if (run.master && settings_.overheads) scheduler_.stop_master(run.app);

  add_waiting(run, -run.waiting);
  count_in_line(run, -run.gangs_in_line);
  run.asks.reset();
  if (driver_survives && run.master) {
    run.executors->forget_asks();
    run.last_master = std::move(run.master);
    run.work = {};
  }
  if (!driver_survives) run.executors = nullptr;
  run.master.reset();
  run.open_slots.clear();
  run.pieces_running.clear();
  run.containers = 0;
  run.woken_ms = run.timer_ms = kNoTime;
  return held;
}

void Engine::restart(JobRun& run) {
  const std::vector<Container> held = abort_attempt(run, ContainerExit::kReleased);
  JobResult& result = result_.jobs[run.job];
  ++result.restarts;
  run.displaced = true;
  std::ranges::transform(result.lost, std::exchange(run.work, {}), result.lost.begin(), std::plus());
  run.attempts_done = 0;
  run.master_asked_ms = now_ms_;
  add_waiting(run, 1);
  ledger_.add_pending(run.queue, scheduler_.size(*run.master_size), 1);
  scheduler_.restart(run.app, held, decisions_);
  apply_decisions();
  retry_gangs();
}

void Engine::expire_later(JobRun& run) {
  const TimeMs lifetime_ms = scheduler_.lifetime_ms(run.queue);
  if (lifetime_ms == kNever) return;
  run.expires = run.tracked = true;
  push({next_beat_ms(now_ms_ + lifetime_ms + 1, 0, settings_.lifetime_check_ms), Event::Kind::kExpire, run.app});
}

void Engine::expire(JobRun& run) {
  kill(run, std::format("It was killed after the {} s that {} lets an application live.",
                        scheduler_.lifetime_ms(run.queue) / kSecondMs, result_.queues[run.queue].path));
}

void Engine::kill(JobRun& run, std::string why) {
  expected_events_ -= std::exchange(run.expires, false);
  JobResult& result = result_.jobs[run.job];
  if (result.start_ms == kNoTime) result.accepted_ms = now_ms_ - workload_.jobs[run.job].submit_ms;
  const std::vector<Container> held = abort_attempt(run, ContainerExit::kKilled);
  settle_waits(run);
  result.state = JobState::kFailed;
  result.finish_ms = now_ms_;
  result.diagnostic = std::move(why);
  remove(run, held);
  retry_gangs();
}

}  // namespace yardage
