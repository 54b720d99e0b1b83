#include "plan/compare.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <set>
#include <tuple>

#include "base/words.h"
#include "conf/keys.h"
#include "conf/scheduler_keys.h"
#include "plan/goal.h"
#include "plan/levers.h"
#include "report/layout.h"
#include "report/words.h"

namespace yardage {
namespace {

using Json = nlohmann::ordered_json;
using Trials = std::vector<Trial>;  // Of one run, with its own seed first.

constexpr std::size_t kJobsShown = 5;
constexpr double kLeastMs = 2 * kSecondMs;  // Heartbeats alone move a time by this much.

// A figure under the run's own seed, and its range over all.
struct Ranged {
  double value = 0;
  double low = 0;
  double high = 0;

  static Ranged over(const Trials& trials, const auto& figure) {
    const auto values = trials |
                        std::views::transform([&](const Trial& trial) { return static_cast<double>(figure(trial)); }) |
                        std::ranges::to<std::vector>();
    return {values.front(), std::ranges::min(values), std::ranges::max(values)};
  }
  // Below zero if `other` is lower under every seed than this is under any, and above if it is higher.
  int side_of(const Ranged& other, double least) const {
    return std::abs(other.value - value) < least ? 0 : other.high < low ? -1 : other.low > high ? 1 : 0;
  }
  Json json() const { return {{"value", value}, {"low", low}, {"high", high}}; }
};

std::string time_words(double time_ms) { return brief_duration(std::llround(time_ms)); }
std::string verdict_of(int side) { return side < 0 ? "wins" : side > 0 ? "loses" : "within the spread"; }

// A job that does not finish has taken until the run's end, and more.
TimeMs completion_ms(const Trial& trial, JobId job) {
  const JobResult& result = trial.run.jobs[job];
  return (result.state == JobState::kFinished ? result.finish_ms : trial.run.end_ms + kDayMs) -
         trial.workload->jobs[job].submit_ms;
}

class Comparer {
 public:
  Comparer(const std::string& first_name, const Trials& first, const std::string& name, const Trials& other,
           Answer& answer)
      : names_{first_name, name},
        sides_{&first, &other},
        page_(answer.page),
        json_(answer.json["comparisons"].emplace_back(Json{{"run", name}, {"against", first_name}})) {
    const auto leaf_of = [](const Trial& trial, JobId job) {
      const QueueId leaf = trial.run.jobs[job].queue;
      return leaf == kNoQueue ? "(no queue)" : trial.run.queues[leaf].path;
    };
    const Trial& before = first.front();
    std::map<std::string_view, JobId> unmatched;
    for (const JobId job : jobs_under(other.front(), "root"))
      unmatched.emplace(other.front().workload->jobs[job].id, job);
    for (const JobId job : jobs_under(before, "root")) {
      auto& [path, jobs] = *by_queue_.try_emplace(leaf_of(before, job)).first;
      jobs[0].push_back(job);
      const auto twin = unmatched.extract(before.workload->jobs[job].id);
      if (!twin) continue;
      jobs[1].push_back(twin.mapped());
      shared_.push_back({job, twin.mapped(), &path});
    }
    for (const auto& [id, job] : unmatched) by_queue_[leaf_of(other.front(), job)][1].push_back(job);
  }

  void compare() {
    queues();
    jobs();
  }

 private:
  void queues() {
    Page::Table table{std::format("Queues: {} against {}", names_[1], names_[0]),
                      "<>>>>><",
                      {{"Queue", "Jobs", "Mean wait", "Becomes", "p95 wait", "Becomes", "Verdict"}}};
    std::array<std::vector<std::string>, 2> moved;  // Winners and losers.
    json_["queues"] = Json::array();
    for (const auto& [path, jobs] : by_queue_) {
      const std::string count = with_commas(std::ssize(jobs[0])) +
                                (jobs[0].size() == jobs[1].size() ? "" : " → " + with_commas(std::ssize(jobs[1])));
      if (jobs[0].empty() || jobs[1].empty()) {
        table.rows.push_back({path, count, "-", "-", "-", "-", "only in " + names_[jobs[0].empty() ? 1 : 0]});
        continue;
      }
      const auto ranged = [&](std::size_t side, const auto& figure) {
        return Ranged::over(*sides_[side], [&](const Trial& trial) { return figure(trial, jobs[side]); });
      };
      const auto p95 = [](const Trial& trial, const std::vector<JobId>& ids) {
        return std::max<TimeMs>(spread_of(waits_of(trial, ids)).p95_ms, 0);
      };
      const auto unfinished = [](const Trial& trial, const std::vector<JobId>& ids) {
        return std::ranges::count_if(ids, [&](JobId job) { return trial.run.jobs[job].state != JobState::kFinished; });
      };
      // A rejected job does not wait, so finishing comes first.
      const int by_finishing = ranged(0, unfinished).side_of(ranged(1, unfinished), 1);
      const Ranged before = ranged(0, mean_wait_of);
      const Ranged after = ranged(1, mean_wait_of);
      const int side = by_finishing != 0 ? by_finishing : before.side_of(after, kLeastMs);
      const std::string how =
          by_finishing != 0
              ? std::format("{:.0f} → {:.0f} jobs unfinished", ranged(0, unfinished).value, ranged(1, unfinished).value)
              : std::format("mean wait {} → {}", time_words(before.value), time_words(after.value));
      if (side != 0) moved[side > 0 ? 1 : 0].push_back(std::format("{} ({})", path, how));
      table.rows.push_back({path, count, time_words(before.value), time_words(after.value),
                            time_words(ranged(0, p95).value), time_words(ranged(1, p95).value),
                            verdict_of(side) + (by_finishing != 0 ? ": " + how : "")});
      json_["queues"].push_back({{"queue", path},
                                 {"jobs", {jobs[0].size(), jobs[1].size()}},
                                 {"mean_wait_ms", {before.json(), after.json()}},
                                 {"p95_wait_ms", {ranged(0, p95).json(), ranged(1, p95).json()}},
                                 {"verdict", verdict_of(side)},
                                 {"exceeds_spread", side != 0}});
    }
    if (json_["queues"].empty())
      page_.findings.push_back(std::format("{} and {} have no queue with jobs in both.", names_[0], names_[1]));
    else if (moved[0].empty() && moved[1].empty())
      page_.findings.push_back(std::format(
          "Under {}, no queue's wait differs from {} by more than the spread between seeds.", names_[1], names_[0]));
    if (!moved[0].empty())
      page_.findings.push_back(std::format("Winners under {}: {}.", names_[1], list_some(moved[0], 4)));
    if (!moved[1].empty())
      page_.findings.push_back(std::format("Losers under {}: {}.", names_[1], list_some(moved[1], 4)));
    page_.tables.push_back(std::move(table));
  }

  void jobs() {
    std::vector<std::tuple<double, JobId, JobId, const std::string*>> moved;
    for (const auto& [job, twin, path] : shared_) {
      const Ranged before = Ranged::over(*sides_[0], [&](const Trial& trial) { return completion_ms(trial, job); });
      const Ranged after = Ranged::over(*sides_[1], [&](const Trial& trial) { return completion_ms(trial, twin); });
      const bool either = std::min(sides_[0]->front().run.jobs[job].state, sides_[1]->front().run.jobs[twin].state) ==
                          JobState::kFinished;
      if (either && before.side_of(after, kLeastMs) != 0)
        moved.emplace_back(after.value - before.value, job, twin, path);
    }
    std::ranges::sort(moved);
    const std::int64_t sooner = std::ranges::count_if(moved, [](const auto& entry) { return std::get<0>(entry) < 0; });
    json_["jobs"] = {{"shared", shared_.size()},
                     {"sooner", sooner},
                     {"later", std::ssize(moved) - sooner},
                     {"most_moved", Json::array()}};
    const bool all = std::ranges::all_of(
        sides_, [&](const Trials* side) { return side->front().summary.figures.jobs == std::ssize(shared_); });
    page_.findings.push_back(shared_.empty()
                                 ? "They have no job's id in common, so only queues are compared."
                                 : std::format("Of {}{}, {} finish sooner and {} later, beyond the spread.",
                                               count_of(std::ssize(shared_), "job"), all ? "" : " that both have",
                                               with_commas(sooner), with_commas(std::ssize(moved) - sooner)));
    Page::Table table{std::format("Jobs that gain and lose the most under {}", names_[1]),
                      "<<>>",
                      {{"Job", "Queue", "Took", "Takes"}}};
    const auto took = [](const Trial& trial, JobId job) {
      const JobState state = trial.run.jobs[job].state;
      return state == JobState::kFinished ? brief_duration(completion_ms(trial, job))
                                          : std::string(kJobStateNames[std::to_underlying(state)]);
    };
    for (std::size_t rank = 0; rank < moved.size(); ++rank) {
      const auto& [more_ms, job, twin, path] = moved[rank];
      if ((more_ms < 0 ? rank : moved.size() - 1 - rank) >= kJobsShown) continue;
      const std::string& id = sides_[0]->front().workload->jobs[job].id;
      table.rows.push_back({id, *path, took(sides_[0]->front(), job), took(sides_[1]->front(), twin)});
      json_["jobs"]["most_moved"].push_back({{"job_id", id}, {"queue", *path}, {"change_ms", more_ms}});
    }
    if (!moved.empty()) page_.tables.push_back(std::move(table));
  }

  std::array<std::string, 2> names_;
  std::array<const Trials*, 2> sides_;
  Page& page_;
  Json& json_;
  // Each side's jobs, by leaf. A job that both have goes by its leaf in the first.
  std::map<std::string, std::array<std::vector<JobId>, 2>> by_queue_;
  std::vector<std::tuple<JobId, JobId, const std::string*>> shared_;  // With that leaf.
};

void tell_settings(const std::vector<std::string>& names, const std::vector<Trials>& runs, Answer& answer) {
  std::map<std::string, std::vector<std::string>> values;
  for (std::size_t place = 0; place < runs.size(); ++place) {
    const RunSetup& setup = runs[place].front().summary.setup;
    std::map<std::string, std::string> settings = setup.settings;
    std::erase_if(settings, [&](const auto& setting) {
      const std::optional<SchedulerKind> owner = owner_of(setting.first);
      return setting.first == key::kSchedulerClass || (owner && scheduler_name(*owner) != setup.scheduler);
    });
    settings.insert(
        {{"(cluster)", std::format("{}, {}", count_of(setup.nodes, "node"), memory_words(setup.total.memory_mb()))},
         {"(scheduler)", setup.scheduler},
         {"(seed)", std::to_string(setup.seed)}});
    for (const auto& [key, value] : settings) values.try_emplace(key, runs.size(), "-").first->second[place] = value;
  }
  Page::Table table{"Settings that differ", std::string(names.size() + 1, '<'), {{"Setting"}}};
  table.rows.front().insert(table.rows.front().end(), names.begin(), names.end());
  answer.json["settings"] = Json::object();
  for (auto& [key, row] : values) {
    if (std::ranges::count(row, row.front()) == std::ssize(row)) continue;
    answer.json["settings"][key] = row;
    row.emplace(row.begin(), short_key(key));
    table.rows.push_back(row);
  }
  if (table.rows.size() > 1) answer.page.tables.push_back(std::move(table));
}

void tell_overall(const std::vector<std::string>& names, const std::vector<Trials>& runs, Answer& answer) {
  Page::Table table{"Overall",
                    "<" + std::string(names.size(), '>'),
                    {{""}},
                    std::format("A star marks a difference from {} that exceeds the spread over {}.", names.front(),
                                count_of(std::ssize(runs.front()), "seed"))};
  table.rows.front().insert(table.rows.front().end(), names.begin(), names.end());
  const auto add = [&](const std::string& title, std::string_view key, const auto& words, const auto& figure) {
    const auto of = [&](const Trials& trials) {
      return Ranged::over(trials, [&](const Trial& trial) { return figure(trial.summary); });
    };
    std::vector<std::string>& row = table.rows.emplace_back(1, title);
    for (const Trials& trials : runs) {
      const Ranged ranged = of(trials);
      const Ranged first = of(runs.front());
      row.push_back((first.side_of(ranged, 0) != 0 && words(first.value) != words(ranged.value) ? "* " : "") +
                    words(ranged.value));
      answer.json["overall"][key].push_back(ranged.json());
    }
  };
  const auto count = [](double value) { return with_commas(std::llround(value)); };
  add("Jobs unfinished", "jobs_unfinished", count,
      [](const Summary& one) { return one.figures.jobs - one.figures.in_state(JobState::kFinished); });
  add("Mean wait", "mean_wait_ms", time_words,
      [](const Summary& one) { return std::max<TimeMs>(one.figures.wait.mean_ms, 0); });
  add("p95 wait", "p95_wait_ms", time_words,
      [](const Summary& one) { return std::max<TimeMs>(one.figures.wait.p95_ms, 0); });
  add("Makespan", "makespan_ms", time_words, [](const Summary& one) { return one.makespan_ms; });
  add("Utilisation", "utilization", percent, [](const Summary& one) { return one.utilization(); });
  add("Deadlines missed", "deadlines_missed", count, [](const Summary& one) { return one.deadlines_missed; });
  add("Containers preempted", "containers_preempted", count,
      [](const Summary& one) { return one.figures.containers_preempted; });
  add("Cost", "cost", amount_words, [](const Summary& one) { return one.cost; });
  answer.page.tables.push_back(std::move(table));
}

Page::Plot wait_plot(const std::vector<std::string>& names, const std::vector<Trials>& runs) {
  Page::Plot plot{"Wait", "percentile of jobs", true};
  for (const auto [name, trials] : std::views::zip(names, runs)) {
    std::vector<TimeMs> waits_ms = waits_of(trials.front(), jobs_under(trials.front(), "root"));
    if (waits_ms.empty()) continue;
    std::ranges::sort(waits_ms);
    Page::Plot::Series& series = plot.series.emplace_back(name);
    for (const double rank : {10, 25, 50, 60, 70, 80, 85, 90, 95, 99})
      series.points.emplace_back(rank, percentile_of(waits_ms, rank));
  }
  return plot;
}

}  // namespace

Answer compare(std::span<const std::pair<std::string, Study>> studies, std::size_t seeds, const Progress& progress) {
  std::vector<std::string> names;
  std::vector<Trials> runs;
  for (const auto& [name, study] : studies) {
    std::vector<Variant> variants(seeds);
    for (std::uint64_t seed = study.base().scenario.seed; Variant& variant : variants) variant.seed = seed++;
    const Progress part{
        progress.stop, [&](double done) {
          progress.update((static_cast<double>(names.size()) + done) / static_cast<double>(studies.size()));
        }};
    Trials& trials = runs.emplace_back();
    for (TrialOrError& trial : study.run(variants, part)) {
      trials.push_back(required(std::move(trial), name));
    }
    names.push_back(name);
  }
  Answer answer{.page = {.title = "Comparison", .plots = {wait_plot(names, runs)}},
                .json = {{"runs", names}, {"seeds", seeds}}};
  tell_settings(names, runs, answer);
  tell_overall(names, runs, answer);
  for (std::size_t place = 1; place < runs.size(); ++place)
    Comparer(names.front(), runs.front(), names[place], runs[place], answer).compare();
  return answer;
}

}  // namespace yardage
