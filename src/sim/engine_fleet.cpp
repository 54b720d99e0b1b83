// The engine's handling of nodes that come and go, and of settings that change.
#include <algorithm>
#include <ranges>

#include "sim/engine.h"
#include "sim/succession.h"

namespace yardage {

void Engine::follow(Fleet& fleet, Succession& succession) {
  fleet_ = &fleet;
  succession_ = &succession;
  result_.cluster.push_back(fleet.size_at(now_ms_));
  await_fleet();
}

void Engine::await_fleet() {
  if (fleet_->next_ms() == kNever || (to_submit_.empty() && live_jobs_ == 0)) return;
  const Event event(fleet_->next_ms(), Event::Kind::kFleet, fleet_->promises_more() ? 1 : 0);
  fleet_->promises_more() ? push(event) : events_.push(event);
}

// Started or not.
std::vector<Container> Engine::containers_of(const JobRun& run) const {
  std::vector<Container> containers = run.gathering ? run.gathering->held : std::vector<Container>();
  for (const std::uint32_t slot : slots_by_number(run)) containers.push_back(running_[slot].container);
  for (const Decision& grant : run.grants) containers.push_back(grant.container);
  return containers;
}

void Engine::step_fleet() {
  const auto live = [&] {
    return runs_ | std::views::filter([](const std::unique_ptr<JobRun>& run) { return run != nullptr; });
  };
  const auto used_mb_by_node = [&] {
    std::vector<std::int64_t> used_mb(layout_.topology().node_count());
    for (const std::unique_ptr<JobRun>& run : live()) {
      for (const Container& container : containers_of(*run))
        used_mb[container.node] += std::max<std::int64_t>(scheduler_.size(container.size).memory_mb(), 1);
    }
    return used_mb;
  };
  const Fleet::Changes changes =
      fleet_->step(now_ms_, {used_mb_by_node, ledger_.used().memory_mb(), ledger_.pending().memory_mb()});
  if (changes.any) {
    if (changes.promised) last_promise_ms_ = now_ms_;
    result_.cluster.push_back(fleet_->size_at(now_ms_));
    // Masters take what they were granted a little early, so that only what has started is handed over.
    for (const std::unique_ptr<JobRun>& run : live()) {
      if (!run->grants.empty()) wake(*run);
    }
    if (!changes.gone.empty()) lose_containers(changes.gone);

    std::vector<AppId> apps;
    for (const std::unique_ptr<JobRun>& run : live()) apps.push_back(run->app);
    succession_->renew(fleet_->states(), changes.settings, apps);
    // Those that run count against the limits before any other is let in.
    std::ranges::stable_partition(apps, [&](AppId app) { return runs_[app]->master != nullptr; });
    for (const AppId app : apps) hand_over(*runs_[app]);
    add_queues();
    apply_decisions();
    retry_gangs();
    if ((fleet_->longest_cycle_ms() > 0 && !changes.gone.empty()) || (scenario_.fleet.autoscaling && idle()))
      check_for_circles();
  }
  await_fleet();
}

void Engine::lose_containers(const std::vector<bool>& gone) {
  Decisions kills;
  for (const std::unique_ptr<JobRun>& run : runs_) {
    for (const Container& container : run ? containers_of(*run) : std::vector<Container>()) {
      if (!gone[container.node]) continue;
      const auto slot = run->slots.find(container.number);
      if (slot != run->slots.end()) running_[slot->second].lost = true;
      const bool master = slot != run->slots.end() && running_[slot->second].attempt.task == kNoTask;
      const KeyId key = master                     ? kMasterKey
                        : slot == run->slots.end() ? run->asks.key_of(container.size, true)
                                                   : kMasterKey + 1;
      kills.push_back({.kind = Decision::Kind::kKill, .key = key, .container = container});
      scheduler_.allocate(run->app, {}, {&container, 1});
    }
  }
  answer_kills(kills);
}

void Engine::hand_over(JobRun& run) {
  Submission submission = submission_of(run.job, run.app, run.master_size);
  submission.past = run.master ? Submission::Past::kRunning : Submission::Past::kAccepted;
  check(scheduler_.submit(submission, decisions_).has_value(), "a scheduler takes over every application");
  if (!run.master) return;
  if (settings_.overheads && !run.exited) scheduler_.start_master(run.app, run.phase_ms);
  run.asks.restate();
  scheduler_.allocate(run.app, run.asks.changes(), {});
  const std::vector<Container> containers = containers_of(run);
  if (!containers.empty())
    scheduler_.number_after(run.app, std::ranges::max(containers, {}, &Container::number).number);
  for (const Container& container : containers) {
    const auto slot = run.slots.find(container.number);
    const bool master = slot != run.slots.end() && running_[slot->second].attempt.task == kNoTask;
    scheduler_.recover(container, master ? kMasterKey : run.asks.key_of(container.size, false));
  }
  scheduler_.fetched(run.app);
}

}  // namespace yardage
