#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/study.h"

namespace yardage {

// Such as "root.etl: p95 wait < 5m". docs/questions.md has the grammar.
struct Goal {
  enum class Measure : std::uint8_t { kWait, kRunTime, kCompletion, kDeadlinesMissed, kUtilization };

  std::string text;
  std::string queue = "root";
  Measure measure = Measure::kWait;
  std::optional<double> percentile;  // Of a time; without it, the mean.
  bool is_share = false;
  bool is_floor = false;  // The value is to be above the limit.
  bool strict = true;
  double limit = 0;

  bool is_time() const { return measure <= Measure::kCompletion; }
  std::string words(std::optional<double> value) const;
};

// Throws InputError, with a suggestion if it has one.
Goal parse_goal(std::string_view text);
// Gives each goal its queue's full path. Throws InputError if no job would count towards one.
void resolve_goals(std::vector<Goal>& goals, const Inputs& inputs);
// The path that `name` stands for, among these leaves and their parents. Throws InputError at `place`.
std::string resolve_queue(std::string_view name, std::span<const std::string> leaves, std::string_view place);
bool is_under(std::string_view path, std::string_view queue);

// How a run stands to some goals.
struct Verdict {
  std::vector<std::optional<double>> values;  // Nothing where no job counts.
  std::vector<bool> holds;                    // By its value alone.
  std::int64_t unfinished = 0;                // Jobs that were rejected, stuck or killed, in any queue.
  double shortfall = 0;                       // The sum of the logarithms of the factors by which goals are missed.

  bool met() const { return unfinished == 0 && !std::ranges::contains(holds, false); }
};

// A job's time by the goal's measure, or 1 for a missed deadline and 0 for a met one. Nothing if it does not count.
std::optional<TimeMs> figure_of_job(const Goal& goal, const Trial& trial, JobId id);
Verdict judge(std::span<const Goal> goals, const Trial& trial);
// The jobs that count, of a queue and those below it.
std::vector<JobId> jobs_under(const Trial& trial, std::string_view queue);
// Of those that were not rejected. The mean of none is zero.
std::vector<TimeMs> waits_of(const Trial& trial, std::span<const JobId> jobs);
TimeMs mean_wait_of(const Trial& trial, std::span<const JobId> jobs);
nlohmann::ordered_json verdict_json(std::span<const Goal> goals, const Verdict& verdict);

}  // namespace yardage
