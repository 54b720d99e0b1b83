#include "plan/tune.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "base/words.h"
#include "conf/keys.h"
#include "conf/site_patch.h"
#include "plan/settings_search.h"
#include "report/layout.h"
#include "workload/copier.h"
#include "workload/shape.h"

namespace yardage {
namespace {

using Json = nlohmann::ordered_json;

// When the unseen part begins. It has a third of the goals' jobs, and begins on a whole day of a longer trace.
TimeMs choose_cut(const Inputs& inputs, std::span<const Goal> goals) {
  std::vector<std::vector<TimeMs>> submissions(goals.size());
  for (const auto [job, leaf] : std::views::zip(inputs.workload->jobs, place_jobs(inputs))) {
    for (const auto [goal, times] : std::views::zip(goals, submissions)) {
      const bool counts = goal.measure != Goal::Measure::kDeadlinesMissed || job.deadline_ms != kNoTime;
      if (counts && !inputs.workload->is_warm_up(job) && (goal.queue == "root" || is_under(leaf, goal.queue)))
        times.push_back(job.submit_ms);
    }
  }
  auto all = std::ranges::to<std::vector>(std::views::join(submissions));
  std::ranges::sort(all);
  const auto splits_each = [&](TimeMs cut_ms) {
    return std::ranges::all_of(submissions, [&](const std::vector<TimeMs>& times) {
      return !times.empty() && std::ranges::min(times) < cut_ms && cut_ms <= std::ranges::max(times);
    });
  };
  const TimeMs exact_ms = all.empty() ? 0 : all[2 * all.size() / 3];
  const TimeMs day_ms = (exact_ms + (kDayMs / 2)) / kDayMs * kDayMs;
  if (!all.empty() && all.back() - all.front() > 2 * kDayMs && splits_each(day_ms)) return day_ms;
  if (splits_each(exact_ms)) return exact_ms;
  throw InputError("--goal", "the trace is too short to keep back a part in which every goal has jobs",
                   "Give a longer history, or use yardage explain");
}

// Tuning can shorten a backlog, and so keep a queue under its limit on applications. It cannot help a job that is
// rejected even when it has the cluster to itself.
std::optional<JobId> find_hopeless(const Inputs& inputs, const RunResult& run, const std::stop_token& stop) {
  constexpr std::size_t kMostTried = 20;  // One job for each message.
  std::set<std::string_view> tried;
  for (JobId id = 0; id < run.jobs.size() && tried.size() < kMostTried; ++id) {
    if (run.jobs[id].state != JobState::kRejected || inputs.workload->is_warm_up(inputs.workload->jobs[id]) ||
        !tried.insert(run.jobs[id].diagnostic).second)
      continue;
    WorkloadBuilder alone;
    Copier(*inputs.workload, alone).copy_job(id, 0);
    if (simulate(alone.finish(), inputs.scenario, {.progress = {stop}}).jobs.front().state == JobState::kRejected)
      return id;
  }
  return std::nullopt;
}

class Tuner {
 public:
  Tuner(const Study& study, std::span<const Goal> goals)
      : study_(study), base_(study.base()), goals_(goals), cut_ms_(choose_cut(base_, goals)) {}

  Answer tune(std::size_t budget, const Progress& progress) && {
    // The earlier jobs run too, so that their backlog is there, but they do not count.
    Workload unseen = *base_.workload;
    unseen.warm_up_ms = cut_ms_;
    const Study whole = study_.with(std::move(unseen));
    const auto try_on_unseen = [&](const Change& change) {
      checks_.push_back(required(whole.run(whole.prepare({overrides_of(change)}), progress.stop), "the unseen part"));
    };
    try_on_unseen({});
    hopeless_ = find_hopeless(base_, checks_.front().run, progress.stop);
    // A budget of one run only measures the present settings.
    found_ = search_settings(study_.with(shape(*base_.workload, {.until_ms = cut_ms_}, base_.scenario.seed)), goals_,
                             hopeless_ ? 1 : budget - 2, progress);
    if (!found_.change.empty()) try_on_unseen(found_.change);
    before_ = judge(goals_, checks_.front());
    after_ = judge(goals_, checks_.back());
    const bool accepted =
        !found_.change.empty() && (after_.met() || std::pair(after_.unfinished, after_.shortfall) <
                                                       std::pair(before_.unfinished, before_.shortfall));

    answer_.page.title = "Tuning";
    answer_.json = {
        {"accepted", accepted},
        {"settings", Json::object()},
        {"runs", found_.runs + checks_.size()},
        {"unseen_from_ms", cut_ms_},
        {"searched", {{"before", verdict_json(goals_, found_.before)}, {"after", verdict_json(goals_, found_.after)}}},
        {"unseen", {{"before", verdict_json(goals_, before_)}, {"after", verdict_json(goals_, after_)}}}};
    tell_findings(accepted);
    tell_goals();
    if (!found_.change.empty()) tell_change();
    if (accepted) patch_files();
    return std::move(answer_);
  }

 private:
  void tell_findings(bool accepted) {
    std::vector<std::string>& findings = answer_.page.findings;
    if (hopeless_) {
      findings.push_back(
          std::format("No search was made, since no goal is met while a job is rejected, and {} is rejected even on an "
                      "idle cluster: {}",
                      base_.workload->jobs[*hopeless_].id, checks_.front().run.jobs[*hopeless_].diagnostic));
      findings.emplace_back(
          "Mend that first, or send such jobs to another queue with --move. See them all with yardage simulate.");
    } else if (found_.change.empty()) {
      findings.emplace_back(
          found_.before.met() && before_.met() ? "The present settings meet the goals, so nothing needs to change."
          : found_.before.met() ? "The present settings meet the goals on the part searched, which so gives nothing to "
                                  "go by, and miss them on the rest. Tune on a window with more busy days."
          : found_.out_of_runs
              ? "None of the settings tried does better than the present ones. Try a larger --budget, or yardage size."
              : "No change of the settings that act on these waits does better. Try yardage size.");
    } else if (accepted) {
      const std::string change = "A change of " + count_of(std::ssize(found_.change), "setting");
      findings.push_back(change + (after_.met() ? " meets the goals, on jobs that the search did not see."
                                                : " comes closer on jobs that the search did not see, but still misses "
                                                  "a goal. Try yardage size with it."));
    } else {
      findings.emplace_back(
          "The best change found does no better on the jobs that the search did not see, so keep the present "
          "settings.");
    }
    if (after_.unfinished > 0 && !hopeless_)
      findings.push_back(std::format("{} there cannot finish: {}", count_of(after_.unfinished, "job"),
                                     checks_.back().summary.diagnoses.front().text));
    answer_.page.facts = {
        {"Searched", std::format("jobs of the first {}, in {}", brief_duration(cut_ms_),
                                 count_of(static_cast<std::int64_t>(found_.runs), "run"))},
        {"Unseen", std::format("the {} after that", count_of(checks_.front().summary.figures.jobs, "job"))}};
  }

  void tell_goals() {
    const bool changed = !found_.change.empty();
    Page::Table table = changed ? Page::Table{"Goals", "<>>>>", {{"Goal", "Searched", "Tuned", "Unseen", "Tuned"}}}
                                : Page::Table{"Goals", "<>>", {{"Goal", "Searched", "Unseen"}}};
    const auto columns =
        changed ? std::vector{&found_.before, &found_.after, &before_, &after_} : std::vector{&found_.before, &before_};
    for (std::size_t goal = 0; goal < goals_.size(); ++goal) {
      std::vector<std::string>& row = table.rows.emplace_back(1, goals_[goal].text);
      for (const Verdict* verdict : columns) row.push_back(goals_[goal].words(verdict->values[goal]));
    }
    answer_.page.tables.push_back(std::move(table));
  }

  void tell_change() {
    Page::Table edits{"The change", "<>>", {{"Setting", "From", "To"}}};
    for (const auto& [key, from, to] : found_.change) {
      answer_.json["settings"][key] = to;
      edits.rows.push_back({std::string(short_key(key)), from, to});
    }
    answer_.page.tables.insert(answer_.page.tables.begin(), std::move(edits));
    std::vector<std::string> payers;
    Page::Table table{"Each queue's wait, on the unseen jobs", "<>>>>", {{"Queue", "Mean", "Tuned", "p95", "Tuned"}}};
    for (const QueueSummary& queue : checks_.front().summary.queues) {
      const auto twin = std::ranges::find(checks_.back().summary.queues, queue.queue.path,
                                          [](const QueueSummary& one) { return one.queue.path; });
      if (!queue.queue.leaf || twin == checks_.back().summary.queues.end() ||
          std::min(queue.figures.wait.mean_ms, twin->figures.wait.mean_ms) < 0)
        continue;
      const Spread& was = queue.figures.wait;
      const Spread& becomes = twin->figures.wait;
      table.rows.push_back({queue.queue.path, brief_duration(was.mean_ms), brief_duration(becomes.mean_ms),
                            brief_duration(was.p95_ms), brief_duration(becomes.p95_ms)});
      if (becomes.p95_ms > was.p95_ms + std::max(was.p95_ms / 4, kMinuteMs))
        payers.push_back(std::format("{} (p95 wait {} → {})", queue.queue.path, brief_duration(was.p95_ms),
                                     brief_duration(becomes.p95_ms)));
    }
    if (!payers.empty())
      answer_.page.findings.push_back(
          std::format("Who pays: {}. A goal of its own protects a queue.", list_some(payers, 3)));
    if (table.rows.size() > 1) answer_.page.tables.push_back(std::move(table));
  }

  // What the command line set was part of every run, and so goes into the files as well.
  void patch_files() {
    const Properties& properties = base_.scenario.properties;
    std::vector<Override> settings;
    for (const std::string& key : properties.keys_with_prefix("")) {
      if (is_option(properties.place(key)) && is_hadoop_setting(key) &&
          !std::ranges::contains(found_.change, key, &Edit::key))
        settings.push_back({key, *properties.get(key)});
    }
    std::ranges::move(overrides_of(found_.change), std::back_inserter(settings));
    for (PatchedFile& file : patch_site_files(properties, settings)) {
      // A site file may hold passwords, so its copy is no easier to read.
      answer_.files.push_back({"conf/" + file.name, std::move(file.text),
                               file.original.empty() ? std::filesystem::perms::unknown
                                                     : std::filesystem::status(file.original).permissions()});
      answer_.page.listing += file.difference;
    }
    const bool restart = std::ranges::any_of(settings, [](const Override& one) {
      return one.key.starts_with("yarn.") && !one.key.starts_with("yarn.scheduler.capacity.");
    });
    answer_.page.facts.emplace_back("To apply", restart ? "copy the changed files, and restart the ResourceManager"
                                                        : "copy the changed file, and run yarn rmadmin -refreshQueues");
  }

  const Study& study_;
  const Inputs& base_;
  std::span<const Goal> goals_;
  TimeMs cut_ms_;
  std::optional<JobId> hopeless_;
  Found found_;
  std::vector<Trial> checks_;  // Of the unseen part: as it is, and changed if there is a change.
  Verdict before_;
  Verdict after_;
  Answer answer_;
};

}  // namespace

Answer tune(const Study& study, std::span<const Goal> goals, std::size_t budget, const Progress& progress) {
  check(budget >= kLeastTuningRuns, "the budget leaves runs for a search");
  if (study.base().scenario.scheduler == SchedulerKind::kFifo)
    throw InputError("the FIFO scheduler", "has no queue settings to tune", "Try --scheduler capacity");
  return Tuner(study, goals).tune(budget, progress);
}

}  // namespace yardage
