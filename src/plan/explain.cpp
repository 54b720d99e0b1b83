#include "plan/explain.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <set>

#include "base/words.h"
#include "model/application_id.h"
#include "plan/causes.h"
#include "plan/levers.h"
#include "plan/limit.h"
#include "report/layout.h"
#include "report/words.h"

namespace yardage {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t kMostCauses = 3;
constexpr std::size_t kMostChanges = 8;
constexpr TimeMs kLooks = 200;

struct Subject {
  std::string name;
  std::vector<JobId> jobs;
  bool is_job = false;
};

struct Tried {
  std::string words;
  Change change;
  std::size_t nodes = 0;  // If it is those that change.
  double wait_ms = 0;
  std::int64_t unfinished = 0;  // More than before.
  std::string payer;
  double paid_ms = 0;
};

Subject find_subject(const Trial& trial, std::string_view name) {
  if (name.empty()) return {"all jobs", jobs_under(trial, "root")};
  const std::vector<Job>& jobs = trial.workload->jobs;
  auto job = std::ranges::find(jobs, name, &Job::id);
  // A MapReduce job and its application have one number.
  if (const std::optional<ApplicationId> id = parse_application_id(name); id && job == jobs.end())
    job = std::ranges::find(jobs, id, [](const Job& one) { return parse_application_id(one.id); });
  if (job != jobs.end()) return {"job " + job->id, {static_cast<JobId>(job - jobs.begin())}, true};
  std::vector<std::string> leaves;
  std::vector<std::string_view> known;
  for (const QueueSummary& queue : trial.summary.queues) {
    if (queue.figures.jobs == 0) continue;
    leaves.push_back(queue.queue.path);
    known.insert(known.end(),
                 {queue.queue.path, std::string_view(queue.queue.path).substr(queue.queue.path.rfind('.') + 1)});
  }
  const auto is_named = [&](const std::string& path) {
    return path == name || path.ends_with(std::format(".{}", name));
  };
  if (std::ranges::none_of(leaves, is_named)) {
    for (const Job& one : jobs) known.push_back(one.id);
    const std::string_view meant = closest_spelling(name, known);
    throw InputError(name, "the run has no such job, and no such queue with jobs",
                     meant.empty() ? std::format("Name an id from its jobs.csv, or one of {}", list_some(leaves, 8))
                                   : std::format("Try {}", meant));
  }
  const std::string path = resolve_queue(name, leaves, name);
  return {path, jobs_under(trial, path)};
}

double mean_wait_ms(const Trial& trial, std::span<const JobId> jobs) {
  return static_cast<double>(mean_wait_of(trial, jobs));
}

std::string time_words(double time_ms) { return brief_duration(std::llround(std::abs(time_ms))); }

class Explainer {
 public:
  Explainer(const Study& study, std::string_view subject, const Progress& progress)
      : study_(study),
        progress_(progress),
        base_(required(study.run(study.base(), progress.stop), "the run")),
        subject_(find_subject(base_, subject)) {
    for (const JobId job : subject_.jobs)
      std::ranges::transform(split_ms_, base_.run.jobs[job].wait_by_reason_ms, split_ms_.begin(), std::plus());
    total_ms_ = std::ranges::fold_left(split_ms_, 0.0, std::plus());
  }

  Answer explain() && {
    causes_ = main_causes(base_, subject_.jobs, kMostCauses);
    look_at_causes();
    try_changes();
    answer_.page.title = "Why " + subject_.name + " waited";
    tell_wait();
    tell_causes();
    tell_changes();
    return std::move(answer_);
  }

 private:
  // Runs again, and looks at each example now and then during its life.
  void look_at_causes() {
    if (causes_.empty()) return;
    std::map<std::pair<JobId, WaitReason>, std::vector<Scene>> scenes;
    SimulationOptions options{.progress = {progress_.stop}};
    options.probe.show = [&](const Probe::Look& look, Scene scene) {
      scenes[{look.job, look.reason}].push_back(std::move(scene));
    };
    for (const Cause& cause : causes_) {
      const JobResult& result = base_.run.jobs[cause.example];
      const TimeMs begin_ms = base_.workload->jobs[cause.example].submit_ms;
      const bool before_master =
          cause.reason <= WaitReason::kUserAmLimit && result.start_ms != kNoTime && result.restarts == 0;
      const TimeMs span_ms = (before_master                 ? result.start_ms
                              : result.finish_ms != kNoTime ? result.finish_ms
                                                            : begin_ms + result.wait_ms) -
                             begin_ms;
      for (TimeMs look = 0; look < kLooks; ++look)
        options.probe.looks.push_back({begin_ms + 1 + span_ms * look / kLooks, cause.example, cause.reason});
    }
    simulate(*base_.workload, study_.base().scenario, options);
    for (const Cause& cause : causes_)
      limits_.push_back(describe_limit(cause.reason, cause.example, scenes[{cause.example, cause.reason}], base_,
                                       study_.base().scenario));
  }

  void try_changes() {
    const Scenario& scenario = study_.base().scenario;
    std::set<std::string> known;
    for (const Cause& cause : causes_) {
      const std::size_t room = &cause == causes_.data() && causes_.size() > 1 ? kMostChanges - 3 : kMostChanges;
      for (Change& change : changes_against(cause.reason, base_.run.queues[cause.leaf].path, scenario, base_.summary)) {
        if (tried_.size() < room && known.insert(describe(change)).second)
          tried_.push_back({describe(change), std::move(change)});
      }
    }
    if (causes_.empty()) return;
    const std::size_t nodes = scenario.cluster.nodes.size();
    tried_.push_back(
        {.words = std::format("nodes {} → {}", nodes, nodes + (nodes + 3) / 4), .nodes = nodes + (nodes + 3) / 4});
    std::vector<Variant> variants = {{.seed = scenario.seed + 1}};
    for (const Tried& one : tried_)
      variants.push_back(
          {overrides_of(one.change), one.nodes > 0 ? std::optional(nodes_like(scenario, one.nodes)) : std::nullopt});
    const std::vector<TrialOrError> trials = study_.run(variants, progress_);
    const Trial& reseeded = trials.front() ? *trials.front() : base_;
    noise_ms_ = noise_ms(reseeded, subject_.jobs);
    for (const auto [one, trial] : std::views::zip(tried_, trials | std::views::drop(1))) {
      if (trial) measure(*trial, reseeded, one);
      if (!trial) one.words.clear();
    }
    std::erase_if(tried_, [](const Tried& one) { return one.words.empty(); });
    // Nodes cost money, so they come first only if they do clearly better.
    std::ranges::stable_sort(tried_, {}, [&](const Tried& one) {
      return std::pair(one.unfinished, one.wait_ms + (one.nodes > 0 ? noise_ms_ : 0));
    });
  }

  // A difference counts if it is over twice what another seed makes, and over a second.
  double noise_ms(const Trial& reseeded, std::span<const JobId> jobs) const {
    return std::max(2 * std::abs(mean_wait_ms(reseeded, jobs) - mean_wait_ms(base_, jobs)), 1.0 * kSecondMs);
  }

  void measure(const Trial& trial, const Trial& reseeded, Tried& one) const {
    one.wait_ms = mean_wait_ms(trial, subject_.jobs);
    one.unfinished =
        base_.summary.figures.in_state(JobState::kFinished) - trial.summary.figures.in_state(JobState::kFinished);
    std::map<QueueId, std::vector<JobId>> by_leaf;
    for (const JobId job : jobs_under(base_, "root")) {
      if (base_.run.jobs[job].queue != kNoQueue && !(subject_.is_job && job == subject_.jobs.front()))
        by_leaf[base_.run.jobs[job].queue].push_back(job);
    }
    for (const auto& [leaf, jobs] : by_leaf) {
      const double more_ms = mean_wait_ms(trial, jobs) - mean_wait_ms(base_, jobs);
      if (more_ms > std::max(one.paid_ms, noise_ms(reseeded, jobs)))
        std::tie(one.payer, one.paid_ms) = std::pair(base_.run.queues[leaf].path, more_ms);
    }
  }

  void tell_wait() {
    Page& page = answer_.page;
    const std::string mean = time_words(mean_wait_ms(base_, subject_.jobs));
    const std::size_t admitted = waits_of(base_, subject_.jobs).size();
    if (admitted > 0) {
      page.findings.push_back(
          subject_.is_job ? std::format("Job {} waited {}.", base_.workload->jobs[subject_.jobs.front()].id, mean)
                          : std::format("The {} of {} waited {} on average.",
                                        count_of(static_cast<std::int64_t>(admitted),
                                                 admitted < subject_.jobs.size() ? "admitted job" : "job"),
                                        subject_.name == "all jobs" ? "the run" : subject_.name, mean));
    }
    std::vector<JobId> unfinished = subject_.jobs;
    std::erase_if(unfinished, [&](JobId job) { return base_.run.jobs[job].state == JobState::kFinished; });
    if (!unfinished.empty()) {
      const JobResult& first = base_.run.jobs[unfinished.front()];
      page.findings.push_back(std::format("{} did not finish. {} ended {}: {}", count_of(std::ssize(unfinished), "job"),
                                          base_.workload->jobs[unfinished.front()].id,
                                          kJobStateNames[std::to_underlying(first.state)], first.diagnostic));
    }
    answer_.json = {{"subject", subject_.name},
                    {"jobs", subject_.jobs.size()},
                    {"jobs_unfinished", unfinished.size()},
                    {"wait_ms", std::llround(total_ms_)},
                    {"mean_wait_ms", std::llround(mean_wait_ms(base_, subject_.jobs))},
                    {"wait_by_reason_ms", Json::object()},
                    {"causes", Json::array()},
                    {"changes", Json::array()}};
    Page::Table table{"Wait by cause", "<>>", {{"Cause", "All waits", "Share"}}};
    auto reasons = std::ranges::to<std::vector>(std::views::iota(0UZ, split_ms_.size()));
    std::ranges::stable_sort(reasons, std::greater(), [&](std::size_t reason) { return split_ms_[reason]; });
    for (const std::size_t reason : reasons | std::views::filter([&](std::size_t one) { return split_ms_[one] > 0; })) {
      answer_.json["wait_by_reason_ms"][kWaitReasonNames[reason]] = split_ms_[reason];
      table.rows.push_back({std::string(reason_words(static_cast<WaitReason>(reason))),
                            brief_duration(split_ms_[reason]),
                            percent(static_cast<double>(split_ms_[reason]) / total_ms_)});
    }
    if (total_ms_ > 0) page.tables.push_back(std::move(table));
  }

  void tell_causes() {
    for (const auto [cause, limit] : std::views::zip(causes_, limits_)) {
      const auto& [leaf, reason, wait_ms, example] = cause;
      const std::string& path = base_.run.queues[leaf].path;
      const std::string& job = base_.workload->jobs[example].id;
      auto& facts = answer_.page.facts;
      facts.emplace_back("Cause", std::format("{} in {}: {} of the wait", reason_words(reason), path,
                                              percent(static_cast<double>(wait_ms) / total_ms_)));
      facts.emplace_back("  Limit",
                         subject_.is_job ? limit.arithmetic : std::format("While {} waits: {}", job, limit.arithmetic));
      std::vector<std::string> holders;
      Json listed = Json::array();
      for (const auto& [name, share, amount] : limit.holders) {
        holders.push_back(std::format("{} ({})", name, amount));
        listed.push_back({{"name", name}, {"share", share}, {"amount", amount}});
      }
      if (!holders.empty()) facts.emplace_back("  Held by", list_some(holders));
      if (!limit.property.empty()) facts.emplace_back("  Set by", limit.property);
      answer_.json["causes"].push_back({{"reason", kWaitReasonNames[std::to_underlying(reason)]},
                                        {"queue", path},
                                        {"wait_ms", wait_ms},
                                        {"example_job", job},
                                        {"limit", limit.arithmetic},
                                        {"property", limit.property},
                                        {"holders", listed}});
    }
  }

  static std::string payer_words(const Tried& one) {
    if (one.unfinished > 0) return count_of(one.unfinished, "more job") + " unfinished";
    return !one.payer.empty() ? std::format("{}, {} more each", one.payer, time_words(one.paid_ms))
           : one.nodes > 0    ? "the budget"
                              : "no queue";
  }

  void tell_changes() {
    if (tried_.empty()) return;
    const double before_ms = mean_wait_ms(base_, subject_.jobs);
    Page::Table table{"Changes, each simulated alone",
                      "<>><",
                      {{"Change", "Wait", "Gain", "Who pays"}},
                      "Waits are means. A gain or cost within what another seed makes is not shown."};
    for (const Tried& one : tried_) {
      const double gain_ms = before_ms - one.wait_ms;
      table.rows.push_back({one.words, time_words(one.wait_ms),
                            std::abs(gain_ms) <= noise_ms_ ? "none" : (gain_ms < 0 ? "-" : "") + time_words(gain_ms),
                            payer_words(one)});
      Json settings = Json::object();
      for (const Edit& edit : one.change) settings[edit.key] = edit.to;
      answer_.json["changes"].push_back({{"change", one.words},
                                         {"settings", settings},
                                         {"mean_wait_ms", std::llround(one.wait_ms)},
                                         {"gain_ms", std::llround(gain_ms)},
                                         {"beyond_noise", std::abs(gain_ms) > noise_ms_},
                                         {"more_jobs_unfinished", one.unfinished},
                                         {"payer", one.payer},
                                         {"payer_cost_ms", std::llround(one.paid_ms)}});
    }
    answer_.page.tables.push_back(std::move(table));
    const Tried& best = tried_.front();
    const bool helps = best.unfinished < 0 || (best.unfinished == 0 && before_ms - best.wait_ms > noise_ms_);
    answer_.page.findings.push_back(
        helps ? std::format("Of the changes tried, the best is {}: the wait becomes {}. Who pays: {}.", best.words,
                            time_words(best.wait_ms), payer_words(best))
              : "None of the changes tried shortens that.");
  }

  const Study& study_;
  const Progress& progress_;
  Trial base_;
  Subject subject_;
  WaitSplit split_ms_{};
  double total_ms_ = 0;
  std::vector<Cause> causes_;
  std::vector<Limit> limits_;  // Of each cause.
  std::vector<Tried> tried_;
  double noise_ms_ = 0;
  Answer answer_;
};

}  // namespace

Answer explain(const Study& study, std::string_view subject, const Progress& progress) {
  return Explainer(study, subject, progress).explain();
}

}  // namespace yardage
