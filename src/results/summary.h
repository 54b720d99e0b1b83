#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/costs.h"
#include "model/notes.h"
#include "model/resources.h"
#include "model/run.h"
#include "model/workload.h"

namespace yardage {

// What a summary repeats of the scenario.
struct RunSetup {
  std::string scheduler;  // "capacity", "fair" or "fifo".
  std::uint64_t seed = 1;
  std::map<std::string, std::string> settings;
  ResourceNames resource_names = basic_resource_names();
  bool counts_every_resource = false;  // Or else memory alone is scheduled.
  bool asynchronous = false;
  std::int64_t nodes = 0;
  std::int64_t racks = 0;
  Resources total;  // When the run begins.
  Costs costs;
  Notes notes;
};

// Percentiles by nearest rank. All are kNoTime if there were no values.
struct Spread {
  TimeMs mean_ms = kNoTime;
  TimeMs p50_ms = kNoTime;
  TimeMs p95_ms = kNoTime;
  TimeMs p99_ms = kNoTime;
  TimeMs max_ms = kNoTime;
};
Spread spread_of(std::vector<TimeMs> values_ms);

// Figures over some of a run's jobs.
struct JobFigures {
  std::int64_t jobs = 0;
  std::array<std::int64_t, kJobStateNames.size()> by_state{};
  Spread wait;      // Of all but rejected jobs.
  Spread run_time;  // From its master's start to its end, of those that ended.
  WaitSplit wait_by_reason_ms{};
  std::int64_t containers_preempted = 0;
  std::int64_t containers_lost = 0;
  std::int64_t restarts = 0;
  ResourceSeconds lost{};

  std::int64_t in_state(JobState state) const { return by_state[static_cast<std::size_t>(state)]; }
};

using PerResource = std::array<double, kMaxResourceTypes>;

struct QueueSummary {
  QueueResult queue;
  JobFigures figures;  // A parent counts its children's jobs.
  PerResource mean_used{};
  std::optional<double> use_of_guarantee;  // Of the scheduled resource where it is highest. None with no guarantee.
};

// Jobs that did not finish and were told the same.
struct Diagnosis {
  JobState state = JobState::kStuck;
  std::string text;
  std::int64_t jobs = 0;
  std::string first_job;
};

struct Summary {
  RunSetup setup;
  std::string trace_format;
  std::int64_t tasks = 0;
  std::int64_t containers = 0;
  std::int64_t containers_delayed = 0;
  TimeMs origin_ms = 0;
  TimeMs makespan_ms = 0;
  std::int64_t jobs_warm_up = 0;  // Which no other figure counts.
  std::optional<double> coverage;
  JobFigures figures;
  std::int64_t deadlines = 0;
  std::int64_t deadlines_missed = 0;
  std::int64_t reservations_accepted = 0;
  std::int64_t reservations_refused = 0;
  double reserved_mb_seconds = 0;         // Each occurrence that began within the run counts.
  std::vector<Diagnosis> refusals;        // Of reservations, in place of jobs: the commonest few.
  PerResource utilization_by_resource{};  // Above 1 if the scheduler does not count that resource and overfills nodes.
  std::size_t dominant_resource = kMemory;  // The busiest of those that are scheduled.
  double node_hours = 0;
  double cost = 0;
  double energy_kwh = 0;
  std::int64_t fewest_nodes = 0;
  std::int64_t most_nodes = 0;
  std::vector<QueueSummary> queues;
  std::vector<Diagnosis> diagnoses;  // The commonest few of each state, commonest first.
  Notes notes;                       // The workload's, the scenario's and the run's.

  double utilization() const { return utilization_by_resource[dominant_resource]; }
};

// Leaves out the warm-up.
Summary summarize(const Workload& workload, const RunResult& run, RunSetup setup);

// By nearest rank, of values that are sorted and not empty.
TimeMs percentile_of(std::span<const TimeMs> sorted_ms, double percent);

// The reason with the most time, or the earlier of equals. None if there was no wait.
std::optional<WaitReason> main_reason(const WaitSplit& split_ms);
bool met_deadline(const Job& job, const JobResult& result);

}  // namespace yardage
