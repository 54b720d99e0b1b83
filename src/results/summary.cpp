#include "results/summary.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <ranges>
#include <span>
#include <string_view>
#include <utility>

namespace yardage {
namespace {

constexpr std::size_t kDiagnosesPerState = 10;

std::size_t scheduled_types(const RunSetup& setup) {
  return setup.counts_every_resource ? setup.resource_names.size() : 1;
}

JobFigures figures_of(std::span<const JobResult* const> jobs) {
  JobFigures figures{.jobs = std::ssize(jobs)};
  std::vector<TimeMs> waits_ms;
  std::vector<TimeMs> run_times_ms;
  for (const JobResult* job : jobs) {
    ++figures.by_state[static_cast<std::size_t>(job->state)];
    if (job->state == JobState::kRejected) continue;
    waits_ms.push_back(job->wait_ms);
    if (job->start_ms != kNoTime && job->finish_ms != kNoTime) run_times_ms.push_back(job->finish_ms - job->start_ms);
    std::ranges::transform(figures.wait_by_reason_ms, job->wait_by_reason_ms, figures.wait_by_reason_ms.begin(),
                           std::plus());
    figures.containers_preempted += job->containers_preempted;
    figures.containers_lost += job->containers_lost;
    figures.restarts += job->restarts;
    std::ranges::transform(figures.lost, job->lost, figures.lost.begin(), std::plus());
  }
  figures.wait = spread_of(std::move(waits_ms));
  figures.run_time = spread_of(std::move(run_times_ms));
  return figures;
}

std::vector<QueueSummary> summarize_queues(const RunResult& run, std::span<const JobResult* const> jobs,
                                           const RunSetup& setup, TimeMs makespan_ms) {
  std::vector<std::vector<const JobResult*>> members(run.queues.size());
  for (const JobResult* job : jobs) {
    for (QueueId queue = job->queue; queue != kNoQueue; queue = run.queues[queue].parent) members[queue].push_back(job);
  }
  std::vector<QueueSummary> summaries;
  for (std::size_t id = 0; id < run.queues.size(); ++id) {
    QueueSummary& summary = summaries.emplace_back(run.queues[id], figures_of(members[id]));
    for (std::size_t type = 0; type < setup.resource_names.size() && makespan_ms > 0; ++type) {
      summary.mean_used[type] = summary.queue.used[type] * kSecondMs / static_cast<double>(makespan_ms);
    }
  }
  return summaries;
}

// Adds what the nodes cost over the makespan, and returns the mean of those in service.
PerResource add_cluster(const RunResult& run, Summary& summary) {
  const RunSetup& setup = summary.setup;
  const std::vector<ClusterStep> fixed = {{run.begin_ms, setup.nodes, setup.total, setup.total}};
  const std::vector<ClusterStep>& steps = run.cluster.empty() ? fixed : run.cluster;
  summary.fewest_nodes = steps.size() == 1 ? setup.nodes : kNever;
  summary.most_nodes = steps.size() == 1 ? setup.nodes : 0;
  PerResource mean{};
  for (std::size_t place = 0; place < steps.size(); ++place) {
    const ClusterStep& step = steps[place];
    const TimeMs end_ms = std::min(place + 1 < steps.size() ? steps[place + 1].time_ms : kNever, run.end_ms);
    const auto span_ms = static_cast<double>(end_ms - std::max(step.time_ms, run.end_ms - summary.makespan_ms));
    if (span_ms <= 0) continue;
    const double hours = span_ms / kHourMs;
    summary.fewest_nodes = std::min(summary.fewest_nodes, step.nodes);
    summary.most_nodes = std::max(summary.most_nodes, step.nodes);
    summary.node_hours += hours * static_cast<double>(step.nodes);
    summary.cost += hours * setup.costs.per_hour(step.nodes, step.paid);
    summary.energy_kwh += hours * static_cast<double>(step.paid.vcores()) * setup.costs.idle_watts / 1000;
    for (std::size_t type = 0; type < kMaxResourceTypes; ++type)
      mean[type] += static_cast<double>(step.in_service[type]) * (span_ms / static_cast<double>(summary.makespan_ms));
  }
  summary.fewest_nodes = std::min(summary.fewest_nodes, summary.most_nodes);
  return mean;
}

// Guarantees are those of the cluster as it began, and grow and shrink with it.
void add_use_of_guarantees(const PerResource& capacity, Summary& summary) {
  for (QueueSummary& queue : summary.queues) {
    for (std::size_t type = 0; type < scheduled_types(summary.setup); ++type) {
      if (queue.queue.guarantee[type] <= 0) continue;
      const double growth = capacity[type] > 0 ? capacity[type] / static_cast<double>(summary.setup.total[type]) : 1;
      const double use = queue.mean_used[type] / (growth * static_cast<double>(queue.queue.guarantee[type]));
      queue.use_of_guarantee = std::max(queue.use_of_guarantee.value_or(0), use);
    }
  }
}

void add_utilization(const RunResult& run, Summary& summary) {
  const PerResource capacity = add_cluster(run, summary);
  if (summary.queues.empty()) return;
  PerResource& shares = summary.utilization_by_resource;
  for (std::size_t type = 0; type < summary.setup.resource_names.size(); ++type) {
    if (capacity[type] == 0) continue;
    shares[type] = summary.queues.front().mean_used[type] / capacity[type];
    if (type >= scheduled_types(summary.setup)) continue;
    shares[type] = std::min(shares[type], 1.0);  // A full cluster's sum of doubles can round upwards.
    if (shares[type] > summary.utilization()) summary.dominant_resource = type;
  }
  const double busy_vcore_hours =
      summary.utilization() * capacity[kVcores] * static_cast<double>(summary.makespan_ms) / kHourMs;
  summary.energy_kwh += busy_vcore_hours * (summary.setup.costs.busy_watts - summary.setup.costs.idle_watts) / 1000;
  add_use_of_guarantees(capacity, summary);
}

// `each(count)` calls `count(state, text, name)` for every case.
std::vector<Diagnosis> diagnose(const auto& each) {
  std::vector<Diagnosis> all;
  std::map<std::pair<JobState, std::string_view>, std::size_t> places;
  each([&](JobState state, const std::string& text, const std::string& name) {
    const auto [place, is_new] = places.try_emplace({state, text}, all.size());
    if (is_new) all.push_back({.state = state, .text = text, .first_job = name});
    ++all[place->second].jobs;
  });
  std::ranges::stable_sort(all, std::greater(), &Diagnosis::jobs);
  std::vector<Diagnosis> commonest;
  std::map<JobState, std::size_t> kept;
  for (Diagnosis& diagnosis : all) {
    if (++kept[diagnosis.state] <= kDiagnosesPerState) commonest.push_back(std::move(diagnosis));
  }
  return commonest;
}

void add_reservations(const RunResult& run, Summary& summary) {
  summary.reservations_accepted = std::ranges::count_if(run.reservations, &ReservationResult::accepted);
  summary.reservations_refused = std::ssize(run.reservations) - summary.reservations_accepted;
  summary.refusals = diagnose([&](const auto& count) {
    for (const ReservationResult& reservation : run.reservations) {
      if (!reservation.accepted()) count(JobState::kRejected, reservation.refusal, reservation.request.name);
    }
  });
  for (const auto& [request, allocation, refusal] : run.reservations) {
    const TimeMs span_ms = std::max<TimeMs>(run.end_ms - request.arrival_ms, 0);
    const std::int64_t occurrences = request.period_ms == 0 ? 1 : span_ms / request.period_ms + 1;
    summary.reserved_mb_seconds += allocation.resource_seconds(kMemory) * static_cast<double>(occurrences);
  }
}

}  // namespace

TimeMs percentile_of(std::span<const TimeMs> sorted_ms, double percent) {
  const auto rank = static_cast<std::size_t>(std::ceil(static_cast<double>(sorted_ms.size()) * percent / 100 - 1e-9));
  return sorted_ms[std::clamp<std::size_t>(rank, 1, sorted_ms.size()) - 1];
}

Spread spread_of(std::vector<TimeMs> values_ms) {
  if (values_ms.empty()) return {};
  std::ranges::sort(values_ms);
  const auto percentile = [&](double percent) { return percentile_of(values_ms, percent); };
  const double sum_ms = std::ranges::fold_left(values_ms, 0.0, std::plus());
  return {.mean_ms = std::llround(sum_ms / static_cast<double>(values_ms.size())),
          .p50_ms = percentile(50),
          .p95_ms = percentile(95),
          .p99_ms = percentile(99),
          .max_ms = values_ms.back()};
}

std::optional<WaitReason> main_reason(const WaitSplit& split_ms) {
  const auto longest = std::ranges::max_element(split_ms);
  if (*longest == 0) return std::nullopt;
  return static_cast<WaitReason>(longest - split_ms.begin());
}

bool met_deadline(const Job& job, const JobResult& result) {
  return result.state == JobState::kFinished && result.finish_ms <= job.deadline_ms;
}

Summary summarize(const Workload& workload, const RunResult& run, RunSetup setup) {
  Summary summary{.setup = std::move(setup),
                  .trace_format = workload.format,
                  .tasks = static_cast<std::int64_t>(workload.tasks.size()),
                  .containers = run.containers,
                  .containers_delayed = run.containers_delayed,
                  .origin_ms = workload.origin_ms,
                  .makespan_ms = std::max<TimeMs>(run.end_ms - std::max(run.begin_ms, run.warm_up_ms), 0),
                  .coverage = coverage(workload),
                  .notes = workload.notes};
  std::vector<const JobResult*> jobs;
  for (std::size_t id = 0; id < run.jobs.size(); ++id) {
    if (workload.is_warm_up(workload.jobs[id])) continue;
    jobs.push_back(&run.jobs[id]);
    if (workload.jobs[id].deadline_ms == kNoTime) continue;
    ++summary.deadlines;
    if (!met_deadline(workload.jobs[id], run.jobs[id])) ++summary.deadlines_missed;
  }
  summary.diagnoses = diagnose([&](const auto& count) {
    for (const auto [job, result] : std::views::zip(workload.jobs, run.jobs)) {
      if (result.state != JobState::kFinished && !workload.is_warm_up(job))
        count(result.state, result.diagnostic, job.id);
    }
  });
  add_reservations(run, summary);
  summary.figures = figures_of(jobs);
  summary.jobs_warm_up = std::ssize(run.jobs) - std::ssize(jobs);
  summary.queues = summarize_queues(run, jobs, summary.setup, summary.makespan_ms);
  add_utilization(run, summary);
  summary.notes.append(summary.setup.notes);
  summary.notes.append(run.notes);
  return summary;
}

}  // namespace yardage
