#include "trace/history/spark_run.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace yardage {
namespace {

using Change = std::pair<TimeMs, std::int64_t>;

// A job waits for at most this many others, the latest to end, so that edges stay in proportion to jobs.
constexpr std::size_t kMostJobsBefore = 16;

TimeMs first_launch_ms(const SparkLog::Stage& stage) {
  return std::ranges::min(stage.attempts, {}, &RecordedAttempt::start_ms).start_ms;
}

// The running sum after each moment with a change.
std::vector<Change> levels_of(std::vector<Change> changes) {
  std::ranges::sort(changes);
  std::vector<Change> levels;
  std::int64_t level = 0;
  for (const auto& [time_ms, change] : changes) {
    if (levels.empty() || levels.back().first != time_ms) levels.emplace_back(time_ms, 0);
    levels.back().second = level += change;
  }
  return levels;
}

void add_executors(const SparkLog& log, std::int64_t each, std::vector<Change>& changes) {
  for (const SparkLog::Executor& executor : log.executors) {
    changes.emplace_back(executor.added_ms, each);
    if (executor.removed_ms != kNoTime) changes.emplace_back(executor.removed_ms, -each);
  }
}

std::vector<Change> task_changes(const SparkLog& log, std::int64_t each) {
  std::vector<Change> changes;
  for (const SparkLog::Stage& stage : log.stages) {
    for (const RecordedAttempt& attempt : stage.attempts)
      changes.insert(changes.end(), {{attempt.start_ms, each}, {attempt.finish_ms, -each}});
  }
  return changes;
}

// Returns the times at which a slot came free after all had been taken. Also sums the time with a task running.
std::vector<TimeMs> sweep_slots(SparkRun& run) {
  std::vector<Change> changes = levels_of(task_changes(run.log, 1));
  for (const auto& [from, to] : std::views::pairwise(changes))
    run.busy_ms += from.second > 0 ? to.first - from.first : 0;
  for (std::int64_t before = 0; auto& [time_ms, level] : changes) level = std::exchange(before, level) - level;
  add_executors(run.log, run.asks.plan.slots, changes);
  std::vector<TimeMs> openings_ms;
  for (std::int64_t before = 0; const auto& [time_ms, free] : levels_of(std::move(changes))) {
    if (std::exchange(before, free) <= 0) openings_ms.push_back(time_ms);
  }
  return openings_ms;
}

// Platforms such as EMR ask for executors ahead of need, which no setting shows.
std::int32_t executors_ahead_of_need(const SparkLog& log, const ExecutorPlan& plan) {
  if (log.stages.empty()) return 0;
  const TimeMs until_ms = std::ranges::max(log.stages.front().attempts, {}, &RecordedAttempt::finish_ms).finish_ms;
  std::int64_t tasks = 0;
  for (const SparkLog::Stage& stage : log.stages) tasks += stage.submit_ms <= until_ms ? std::ssize(stage.attempts) : 0;
  const auto count = std::ranges::count_if(log.executors, [&](const SparkLog::Executor& executor) {
    return executor.added_ms <= until_ms && (executor.removed_ms == kNoTime || executor.removed_ms > until_ms);
  });
  return (count - 1) * plan.slots >= tasks ? static_cast<std::int32_t>(std::min<std::int64_t>(count, plan.most)) : 0;
}

void measure_executors(SparkRun& run) {
  const SparkLog& log = run.log;
  ExecutorPlan& plan = run.asks.plan;
  std::vector<Change> changes;
  add_executors(log, 1, changes);
  for (const auto& [time_ms, count] : levels_of(std::move(changes))) {
    plan.recorded = static_cast<std::int32_t>(std::clamp<std::int64_t>(count, plan.recorded, kMaxExecutors));
  }
  const std::int32_t configured = plan.initial;
  if (plan.dynamic) plan.initial = std::max(plan.initial, executors_ahead_of_need(log, plan));
  // On YARN a job that states no count asks for two, even if a full cluster gave it fewer.
  if (plan.most == 0) plan.least = plan.initial = plan.most = std::max(plan.recorded, run.asks.on_yarn ? 2 : 1);
  if (configured == 0) plan.share_to_begin = 0;
  if (log.executors.empty()) return;

  // Those of the first round that took over twice as long as the quickest were waiting for room. Of the rest the
  // lower quartile counts, since the first few are what an early stage waits for.
  const TimeMs asked_ms =
      plan.initial > 0 || log.stages.empty() ? run.first_ask_ms : log.stages.front().submit_ms + plan.backlog_ms;
  const auto startup_ms = [&](std::size_t place) {
    return std::max<TimeMs>(log.executors[place].added_ms - asked_ms, 0);
  };
  std::size_t prompt = 1;
  while (prompt < std::min<std::size_t>(plan.initial, log.executors.size()) && startup_ms(prompt) <= 2 * startup_ms(0))
    ++prompt;
  plan.startup_ms = startup_ms((prompt - 1) / 4);
}

// When the driver stopped waiting for its first executors.
TimeMs measure_beginning(SparkRun& run) {
  const SparkLog& log = run.log;
  ExecutorPlan& plan = run.asks.plan;
  const auto wanted = static_cast<std::size_t>(std::ceil(plan.share_to_begin * plan.initial));
  if (wanted == 0) return run.first_ask_ms;
  const TimeMs enough_ms =
      wanted > log.executors.size() ? kNever : std::max(log.executors[wanted - 1].added_ms, run.first_ask_ms);
  const TimeMs begin_ms = std::min(enough_ms, run.first_ask_ms + plan.wait_to_begin_ms);
  if (begin_ms <= (log.stages.empty() ? log.last_ms : log.stages.front().submit_ms)) return begin_ms;
  plan.share_to_begin = 0;  // It did not wait, so its platform has another default.
  return run.first_ask_ms;
}

// A log does not say why a job was submitted when it was. It is taken to have waited for those that had just ended.
// Returns the stages that each job follows, given the last stage of each.
std::map<std::int32_t, std::vector<std::uint32_t>> order_jobs(
    const SparkLog& log, const std::map<std::int32_t, std::uint32_t>& last_stages) {
  std::vector<std::tuple<TimeMs, bool, std::int32_t>> moments;  // With whether it is a start.
  for (const auto& [id, job] : log.jobs) {
    if (!last_stages.contains(id)) continue;
    moments.emplace_back(job.submit_ms, true, id);
    if (job.end_ms != kNoTime) moments.emplace_back(std::max(job.end_ms, job.submit_ms + 1), false, id);
  }
  std::ranges::sort(moments);
  std::map<std::int32_t, std::vector<std::uint32_t>> before;
  std::vector<std::uint32_t> latest;
  for (const auto& [time_ms, starts, id] : moments) {
    if (starts) {
      before[id] = latest;
      continue;
    }
    std::erase_if(latest, [&](std::uint32_t stage) { return std::ranges::contains(before[id], stage); });
    if (latest.size() == kMostJobsBefore) latest.erase(latest.begin());
    latest.push_back(last_stages.at(id));
  }
  return before;
}

void link_stages(SparkRun& run) {
  const SparkLog& log = run.log;
  std::map<std::int32_t, std::uint32_t> last_stages;
  for (std::uint32_t place = 0; place < log.stages.size(); ++place) last_stages[log.stages[place].job] = place;
  std::map<std::int32_t, std::vector<std::uint32_t>> jobs_before = order_jobs(log, last_stages);
  std::map<std::int32_t, std::uint32_t> latest_attempts;
  for (std::uint32_t place = 0; place < log.stages.size(); ++place) {
    const SparkLog::Stage& stage = log.stages[place];
    std::set<std::uint32_t> parents;
    for (const std::int32_t id : stage.parents) {
      if (const auto ran = latest_attempts.find(id); ran != latest_attempts.end()) parents.insert(ran->second);
    }
    // A stage that runs again follows its earlier attempt.
    if (const auto [earlier, first] = latest_attempts.try_emplace(stage.id, place); !first)
      parents.insert(std::exchange(earlier->second, place));
    if (std::ranges::none_of(parents, [&](std::uint32_t parent) { return log.stages[parent].job == stage.job; })) {
      parents.insert(jobs_before[stage.job].begin(), jobs_before[stage.job].end());
    }
    run.stages.push_back({.parents = {parents.begin(), parents.lower_bound(place)}});
  }
}

}  // namespace

SparkRun make_spark_run(SparkLog whole_log) {
  SparkRun run{.log = std::move(whole_log)};
  SparkLog& log = run.log;
  run.asks = read_spark_asks(log);
  std::erase_if(log.stages, [](const SparkLog::Stage& stage) { return stage.attempts.empty(); });
  for (SparkLog::Stage& stage : log.stages) {
    if (stage.submit_ms == kNoTime || stage.submit_ms > first_launch_ms(stage))
      stage.submit_ms = first_launch_ms(stage);
  }
  run.first_ask_ms =
      std::max(log.start_ms, std::min(log.driver_up_ms, log.stages.empty() ? kNever : log.stages.front().submit_ms));
  measure_executors(run);
  const TimeMs begin_ms = run.last_end_ms = measure_beginning(run);
  const std::vector<TimeMs> openings_ms = sweep_slots(run);
  link_stages(run);

  for (auto [logged, stage] : std::views::zip(log.stages, run.stages)) {
    // The driver goes on working after it submits a stage, for as long as it leaves a slot unused.
    const TimeMs launch_ms = first_launch_ms(logged);
    const auto later = std::ranges::upper_bound(openings_ms, launch_ms);
    const TimeMs ready_ms =
        logged.submit_ms + launch_ms - std::max(later == openings_ms.begin() ? 0 : later[-1], logged.submit_ms);
    TimeMs unblocked_ms = begin_ms;
    for (const std::uint32_t parent : stage.parents) unblocked_ms = std::max(unblocked_ms, run.stages[parent].end_ms);
    const bool tracked = logged.shuffles && run.asks.tracks_shuffles;
    run.has_cached_data |= logged.caches;
    run.has_tracked_shuffles |= tracked;
    stage.driver = {.delay_ms = std::max<TimeMs>(ready_ms - unblocked_ms, 0),
                    .job = logged.job,
                    .pool = log.jobs[logged.job].pool,
                    .shuffles = logged.shuffles,
                    .keeps_data = logged.caches || tracked};
    stage.attempts = std::move(logged.attempts);
    stage.attempts.shrink_to_fit();
    stage.end_ms = std::ranges::max(stage.attempts, {}, &RecordedAttempt::finish_ms).finish_ms;
    run.last_end_ms = std::max(run.last_end_ms, stage.end_ms);
  }
  log.jobs.clear();
  log.settings.clear();
  log.stages = std::vector<SparkLog::Stage>();
  return run;
}

}  // namespace yardage
