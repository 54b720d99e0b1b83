// The engine's handling of parallel tasks, whose containers are gathered first and started together.

#include <format>
#include <utility>

#include "sim/engine.h"

namespace yardage {

void Engine::count_in_line(JobRun& run, std::int32_t change) {
  if (run.gangs_in_line == 0) run.in_line_ms -= now_ms_;
  run.gangs_in_line += change;
  if (run.gangs_in_line == 0) run.in_line_ms += now_ms_;
}

void Engine::submit_parallel_jobs() {
  while (const std::optional<MasterGate::Claim> claim = masters_.admit()) {
    moved();
    if (const OrRefusal<void> accepted = submit(claim->job, claim->master); !accepted) {
      reject(claim->job, accepted.error());
      masters_.leave(claim->job);
    }
  }
}

void Engine::admit_gangs() {
  while (const std::optional<Gang> gang = gangs_.admit()) {
    JobRun& run = *runs_[gang->app];
    count_in_line(run, -1);
    run.gathering = std::make_unique<Gathering>(*gang);
    wake_soon(run);
  }
}

void Engine::retry_gangs() {
  gangs_.retry();
  if (gangs_.has_displaced()) gangs_.offer_room(ledger_.used(), running_tasks_ > 0);
  if (gangs_.has_news()) admit_gangs();
}

void Engine::tend_gathering(JobRun& run) {
  Gathering& gathering = *run.gathering;
  if (gathering.wanted == 0) {
    const RequestId request = workload_.stages[gathering.gang.attempt.stage].request;
    const Needs needs = sizing_.needs(request, run.queue);
    const auto ask = [&](SizeId size, std::int32_t count) {
      const KeyId key = run.asks.key_for(workload_.requests[request], size, true);
      while (count-- > 0) run.asks.add(key, gathering.gang.attempt, gathering.gang.ready_ms);
    };
    ask(needs.size, needs.count);
    if (needs.remainder) ask(*needs.remainder, 1);
    gathering.wanted = needs.containers();
    moved();
  } else if (std::ssize(gathering.held) == gathering.wanted) {
    launch_gang(run);
  } else if (gathering.to_stand_aside) {
    stand_aside(run);
  }
}

void Engine::launch_gang(JobRun& run) {
  const Gathering gathering = std::move(*std::exchange(run.gathering, nullptr));
  const Gang& gang = gathering.gang;
  count_idle_pieces(gathering);
  const Master::Ending ending = run.master->launch(gang.attempt, now_ms_);
  for (const Container& container : gathering.held) {
    report_later(start(run, {.container = container,
                             .attempt = gang.attempt,
                             .exit = ending.exit,
                             .piece = true,
                             .ready_ms = gang.ready_ms,
                             .finish_ms = ending.time_ms}));
  }
  run.displaced = false;
  run.pieces_running[gang.attempt] = gathering.wanted;
  add_waiting(run, -1);
  gangs_.gathered(run.queue);
  admit_gangs();
}

bool Engine::break_stall() {
  const std::optional<Gang> gang = gangs_.pick_to_stand_aside();
  if (!gang) return false;
  JobRun& run = *runs_[gang->app];
  run.gathering->to_stand_aside = true;
  wake_soon(run);
  return true;
}

void Engine::stand_aside(JobRun& run) {
  // Other changes go first, in a call of their own: Hadoop takes the keys of one call in no set order.
  give_back(run, {});
  for (KeyId key = kMasterKey + 1; key < run.asks.key_count(); ++key) {
    if (run.asks.holds_pieces(key)) run.asks.withdraw(key);
  }
  give_back(run, run.gathering->held);
  count_idle_pieces(*run.gathering);
  run.gathering.reset();
  moved();
  count_in_line(run, 1);
  gangs_.stood_aside(run.queue);
  admit_gangs();
}

void Engine::count_idle_pieces(const Gathering& gathering) {
  for (std::size_t piece = 0; piece < gathering.held.size(); ++piece) {
    const double seconds = static_cast<double>(now_ms_ - gathering.held_since_ms[piece]) / kSecondMs;
    const Resources& size = scheduler_.size(gathering.held[piece].size);
    for (std::size_t type = 0; type < kMaxResourceTypes; ++type)
      idle_pieces_[type] += static_cast<double>(size[type]) * seconds;
  }
}

void Engine::close_parallel_jobs() {
  for (const auto& [queue, line] : masters_.lines()) {
    for (const MasterGate::Claim& claim : line) {
      JobResult& result = result_.jobs[claim.job];
      result.wait_ms = result.accepted_ms = now_ms_ - workload_.jobs[claim.job].submit_ms;
      result.wait_by_reason_ms[std::to_underlying(WaitReason::kBehindOthers)] = result.wait_ms;
      result.diagnostic = "It is behind a parallel job that cannot finish.";
    }
  }
  double share = 0;
  const double seconds = static_cast<double>(result_.end_ms - result_.begin_ms) / kSecondMs;
  for (std::size_t type = 0; type < kMaxResourceTypes; ++type) {
    if (idle_pieces_[type] == 0 || !scheduler_.counts(type)) continue;
    share = std::max(share, idle_pieces_[type] / (seconds * static_cast<double>(layout_.topology().total()[type])));
  }
  if (share < 0.01) return;
  result_.notes.warnings.push_back(std::format(
      "Parallel tasks held {:.0f}% of the cluster idle while they waited for the rest of their containers. Other jobs "
      "could not use that room, and utilisation does not count it.",
      100 * share));
}

}  // namespace yardage
