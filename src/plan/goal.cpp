#include "plan/goal.h"

#include <re2/re2.h>
#include <array>
#include <cmath>
#include <format>
#include <ranges>
#include <set>

#include "base/quantities.h"
#include "base/words.h"
#include "report/layout.h"

namespace yardage {
namespace {

using Measure = Goal::Measure;

constexpr auto kMeasures =
    std::to_array<std::pair<std::string_view, Measure>>({{"wait", Measure::kWait},
                                                         {"wait time", Measure::kWait},
                                                         {"run time", Measure::kRunTime},
                                                         {"runtime", Measure::kRunTime},
                                                         {"completion", Measure::kCompletion},
                                                         {"completion time", Measure::kCompletion},
                                                         {"deadlines missed", Measure::kDeadlinesMissed},
                                                         {"missed deadlines", Measure::kDeadlinesMissed},
                                                         {"deadlines met", Measure::kDeadlinesMissed},
                                                         {"utilisation", Measure::kUtilization},
                                                         {"utilization", Measure::kUtilization}});

[[noreturn]] void refuse(
    const Goal& goal, std::string_view cause,
    std::string_view remedy =
        "Write such as 'root.etl: p95 wait < 5m', 'deadlines missed <= 1%' or 'utilisation > 60%'") {
  throw InputError(std::format("--goal '{}'", goal.text), cause, remedy);
}

// Returns the measure's name.
std::string read_measure(std::string words, Goal& goal) {
  static const RE2 statistic(R"((?:p(\d+(?:\.\d+)?)|(median|mean|average|avg|max|maximum|longest)) (.*))");
  RE2::GlobalReplace(&words, R"([\s_-]+)", " ");
  std::string rank;
  std::string word;
  std::string name = words;
  const bool has_statistic = RE2::FullMatch(words, statistic, &rank, &word, &name);
  if (!rank.empty()) goal.percentile = parse_typed_number(rank);
  if (word == "median") goal.percentile = 50;
  if (word.starts_with("max") || word == "longest") goal.percentile = 100;
  if (goal.percentile && (*goal.percentile <= 0 || *goal.percentile > 100))
    refuse(goal, "a percentile is from p1 to p100");

  const auto known = std::ranges::find(kMeasures, name, [](const auto& entry) { return entry.first; });
  if (known == kMeasures.end()) {
    const std::vector<std::string_view> names = std::ranges::to<std::vector>(std::views::keys(kMeasures));
    const std::string_view meant = closest_spelling(name, names);
    if (meant.empty()) refuse(goal, std::format("\"{}\" is not a measure", name));
    refuse(goal, std::format("\"{}\" is not a measure", name), std::format("Try {}", meant));
  }
  goal.measure = known->second;
  if (goal.is_time() && !has_statistic)
    refuse(goal, "it does not say of which job", std::format("Try p95 {0}, median {0}, mean {0} or max {0}", name));
  if (!goal.is_time() && goal.percentile) refuse(goal, std::format("{} has no percentiles", name));
  return name;
}

void read_limit(std::string_view text, Goal& goal) {
  goal.is_share = text.ends_with('%');
  std::optional<double> limit = goal.is_time()
                                    ? std::optional<double>(parse_duration(text))
                                    : parse_typed_number(text.substr(0, text.size() - (goal.is_share ? 1 : 0)));
  if (limit && goal.is_share) *limit /= 100;
  goal.is_share |= goal.measure == Measure::kUtilization;
  if (!limit || (goal.is_share && *limit > 1)) {
    refuse(goal,
           std::format("\"{}\" is not a {}", text,
                       goal.is_time()  ? "duration"
                       : goal.is_share ? "share"
                                       : "count or a share"),
           goal.is_time() ? "Give a unit, as in 90s, 5m or 2h" : "Write such as 5%");
  }
  goal.limit = *limit;
}

std::optional<double> value_of(const Goal& goal, const Trial& trial) {
  if (goal.measure == Measure::kUtilization) return trial.summary.utilization();
  std::vector<TimeMs> values;
  for (const JobId id : jobs_under(trial, goal.queue)) {
    if (const std::optional<TimeMs> figure = figure_of_job(goal, trial, id)) values.push_back(*figure);
  }
  if (values.empty()) return std::nullopt;
  std::ranges::sort(values);
  if (goal.percentile) return percentile_of(values, *goal.percentile);
  const double sum = std::ranges::fold_left(values, 0.0, std::plus());
  return goal.is_time() || goal.is_share ? sum / static_cast<double>(values.size()) : sum;
}

}  // namespace

std::string Goal::words(std::optional<double> value) const {
  if (!value) return "no jobs";
  const std::string amount = is_time()  ? brief_duration(std::llround(*value))
                             : is_share ? std::format("{:.1f}%", 100 * *value)
                                        : with_commas(std::llround(*value));
  return measure == Measure::kDeadlinesMissed ? amount + " missed" : amount;
}

Goal parse_goal(std::string_view text) {
  static const RE2 form(R"(\s*(?:([^:<>=≤≥]*?)\s*:)?\s*([^:<>=≤≥]*?)\s*(<=|>=|≤|≥|<|>|==?)\s*(.*?)\s*)");
  Goal goal{.text = std::string(trimmed(text))};
  std::string queue;
  std::string measure;
  std::string relation;
  std::string limit;
  if (!RE2::FullMatch(text, form, &queue, &measure, &relation, &limit)) refuse(goal, "it compares nothing");
  if (!queue.empty()) goal.queue = queue;
  const bool of_those_met = read_measure(lower_case(measure), goal) == "deadlines met";
  read_limit(limit, goal);
  goal.strict = relation == "<" || relation == ">";
  goal.is_floor = relation.starts_with('>') || relation == "≥" || (of_those_met && relation.starts_with('='));
  if (of_those_met) {
    if (!goal.is_share) refuse(goal, "deadlines met go by share", "Write such as 'deadlines met >= 99%'");
    goal.is_floor = !goal.is_floor;
    goal.limit = 1 - goal.limit;
  }
  if (goal.measure == Measure::kUtilization ? goal.queue != "root" : goal.is_floor) {
    refuse(goal, goal.is_floor && goal.measure != Measure::kUtilization ? "it asks for jobs to do worse"
                                                                        : "utilisation is the whole cluster's");
  }
  if (goal.strict && !goal.is_floor && goal.limit == 0) refuse(goal, "nothing is below zero", "Write <= in place of <");
  return goal;
}

bool is_under(std::string_view path, std::string_view queue) {
  return path.starts_with(queue) && (path.size() == queue.size() || path[queue.size()] == '.');
}

std::string resolve_queue(std::string_view name, std::span<const std::string> leaves, std::string_view place) {
  std::set<std::string_view> paths = {"root"};
  for (std::string_view path : leaves) {
    while (path.contains('.') && paths.insert(path).second) path = path.substr(0, path.rfind('.'));
  }
  if (paths.contains(name)) return std::string(name);
  std::vector<std::string> fitting;
  std::vector<std::string_view> spellings(paths.begin(), paths.end());
  for (const std::string_view path : paths) {
    if (path.ends_with(std::format(".{}", name))) fitting.emplace_back(path);
    spellings.push_back(path.substr(path.rfind('.') + 1));
  }
  if (fitting.size() == 1) return fitting.front();
  if (fitting.size() > 1)
    throw InputError(place, std::format("several queues are called {}", name), "Choose among " + list_some(fitting));
  const std::string_view meant = closest_spelling(name, spellings);
  throw InputError(place, std::format("no job runs in a queue \"{}\"", name),
                   "Try " + (meant.empty() ? list_some(std::vector<std::string>(paths.begin(), paths.end()), 8)
                                           : std::string(meant)));
}

void resolve_goals(std::vector<Goal>& goals, const Inputs& inputs) {
  if (goals.empty()) return;
  const std::vector<std::string> leaves = place_jobs(inputs);
  for (Goal& goal : goals) {
    goal.queue = resolve_queue(goal.queue, leaves, std::format("--goal '{}'", goal.text));
    const auto counts = [&](const auto& entry) {
      return std::get<0>(entry).deadline_ms != kNoTime && is_under(std::get<1>(entry), goal.queue);
    };
    if (goal.measure == Measure::kDeadlinesMissed &&
        std::ranges::none_of(std::views::zip(inputs.workload->jobs, leaves), counts)) {
      refuse(goal, std::format("no job of {} has a deadline", goal.queue),
             "Set a goal for their completion, such as 'max completion < 2h'");
    }
  }
}

std::vector<JobId> jobs_under(const Trial& trial, std::string_view queue) {
  std::vector<JobId> ids;
  for (JobId id = 0; id < trial.run.jobs.size(); ++id) {
    const QueueId leaf = trial.run.jobs[id].queue;
    if (!trial.workload->is_warm_up(trial.workload->jobs[id]) &&
        is_under(leaf == kNoQueue ? "root" : std::string_view(trial.run.queues[leaf].path), queue))
      ids.push_back(id);
  }
  return ids;
}

std::optional<TimeMs> figure_of_job(const Goal& goal, const Trial& trial, JobId id) {
  const Job& job = trial.workload->jobs[id];
  const JobResult& result = trial.run.jobs[id];
  if (goal.measure == Measure::kDeadlinesMissed)
    return job.deadline_ms == kNoTime ? std::nullopt : std::optional<TimeMs>(met_deadline(job, result) ? 0 : 1);
  if (result.state == JobState::kRejected) return std::nullopt;
  if (goal.measure == Measure::kWait || goal.measure == Measure::kUtilization) return result.wait_ms;
  if (result.state != JobState::kFinished) return std::nullopt;
  return result.finish_ms - (goal.measure == Measure::kRunTime ? result.start_ms : job.submit_ms);
}

std::vector<TimeMs> waits_of(const Trial& trial, std::span<const JobId> jobs) {
  std::vector<TimeMs> waits_ms;
  for (const JobId job : jobs) {
    if (trial.run.jobs[job].state != JobState::kRejected) waits_ms.push_back(trial.run.jobs[job].wait_ms);
  }
  return waits_ms;
}

TimeMs mean_wait_of(const Trial& trial, std::span<const JobId> jobs) {
  const std::vector<TimeMs> waits_ms = waits_of(trial, jobs);
  if (waits_ms.empty()) return 0;
  return std::llround(std::ranges::fold_left(waits_ms, 0.0, std::plus()) / static_cast<double>(waits_ms.size()));
}

Verdict judge(std::span<const Goal> goals, const Trial& trial) {
  const JobFigures& figures = trial.summary.figures;
  Verdict verdict{.unfinished = figures.jobs - figures.in_state(JobState::kFinished)};
  for (const Goal& goal : goals) {
    const std::optional<double> value = verdict.values.emplace_back(value_of(goal, trial));
    const double margin = !value ? 1 : goal.is_floor ? *value - goal.limit : goal.limit - *value;
    verdict.holds.push_back(goal.strict ? margin > 1e-12 : margin > -1e-12);
    // A second, a hundredth or one deadline keeps a limit of zero from making every miss infinite.
    const double unit = goal.is_time() ? kSecondMs : goal.is_share ? 0.01 : 1;
    if (!verdict.holds.back()) verdict.shortfall += 0.01 + std::abs(std::log((*value + unit) / (goal.limit + unit)));
  }
  return verdict;
}

nlohmann::ordered_json verdict_json(std::span<const Goal> goals, const Verdict& verdict) {
  nlohmann::ordered_json list = nlohmann::ordered_json::array();
  for (const auto [goal, value, holds] : std::views::zip(goals, verdict.values, verdict.holds)) {
    list.push_back({{"goal", goal.text},
                    {"value", value ? nlohmann::ordered_json(*value) : nullptr},
                    {"holds", static_cast<bool>(holds)}});
  }
  return {{"met", verdict.met()}, {"jobs_unfinished", verdict.unfinished}, {"goals", list}};
}

}  // namespace yardage
