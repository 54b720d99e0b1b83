#include "plan/settings_search.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <ranges>
#include <set>

#include "conf/site_patch.h"
#include "plan/causes.h"

namespace yardage {
namespace {

constexpr double kSpare = 0.2;  // Settings that only just meet a goal miss it on half of all other days.
constexpr std::size_t kBatch = 6;
constexpr std::size_t kCausesPerGoal = 3;
// Against a goal missed by a factor of e: what an edit costs, and the same factor in the mean wait of all jobs.
constexpr double kEditCost = 0.02;
constexpr double kWaitCost = 0.05;

using Steps = std::vector<Change>;

// Each key from its first value to its last.
Change joined(const Steps& steps) {
  Change whole;
  for (const Edit& edit : std::views::join(steps)) {
    const auto earlier = std::ranges::find(whole, edit.key, &Edit::key);
    earlier == whole.end() ? whole.push_back(edit) : void(earlier->to = edit.to);
  }
  std::erase_if(whole, [](const Edit& edit) { return edit.from == edit.to; });
  std::ranges::sort(whole, {}, &Edit::key);
  return whole;
}

struct Candidate {
  Steps steps;
  Verdict verdict;
  bool has_spare = false;
  std::pair<std::int64_t, double> cost;  // Jobs unfinished, then the rest.
  std::deque<Change> untried;
};

class Search {
 public:
  Search(const Study& study, std::span<const Goal> goals, std::size_t budget, const Progress& progress)
      : study_(study), goals_(goals), tight_(goals.begin(), goals.end()), budget_(budget), progress_(progress) {
    for (Goal& goal : tight_) goal.limit *= goal.is_time() ? 1 - kSpare : 1;
  }

  Found run() && {
    evaluate({Steps()});
    check(!known_.empty(), "the user's own settings run");
    const Verdict before = known_.front().verdict;
    // Runs are kept back to try the winner without each of its steps.
    const auto room = [&] {
      return budget_ - std::min(budget_, runs_ + std::min(best().steps.size() + 1, budget_ / 4));
    };
    while (!best().has_spare && room() > 0 && extend(std::min(room(), kBatch))) {
    }
    const bool out_of_runs = !best().has_spare && room() == 0;
    for (std::size_t steps = 0; steps != best().steps.size();) {
      steps = best().steps.size();
      prune();
    }
    return {joined(best().steps), before, best().verdict, runs_, out_of_runs};
  }

 private:
  const Candidate& best() const {
    return *std::ranges::min_element(known_, {},
                                     [](const Candidate& one) { return std::pair(!one.has_spare, one.cost); });
  }

  // Returns false when there is nothing left to try.
  bool extend(std::size_t count) {
    std::vector<Steps> batch;
    auto open = known_ | std::views::filter([](const Candidate& one) { return !one.untried.empty(); });
    if (open.empty()) return false;
    Candidate& from = *std::ranges::min_element(open, {}, &Candidate::cost);
    for (; batch.size() < count && !from.untried.empty(); from.untried.pop_front()) {
      Steps steps = from.steps;
      steps.push_back(from.untried.front());
      if (is_new(steps)) batch.push_back(std::move(steps));
    }
    evaluate(batch);
    return true;
  }

  void prune() {
    std::vector<Steps> batch;
    for (std::ptrdiff_t step = 0; step < std::ssize(best().steps) && runs_ + batch.size() < budget_; ++step) {
      Steps fewer = best().steps;
      fewer.erase(fewer.begin() + step);
      if (is_new(fewer)) batch.push_back(std::move(fewer));
    }
    evaluate(batch);
  }

  bool is_new(const Steps& steps) {
    std::string settings;
    for (const Edit& edit : joined(steps)) settings += edit.key + "=" + edit.to + "\n";
    return !settings.empty() && seen_.insert(settings).second;
  }

  void evaluate(const std::vector<Steps>& batch) {
    std::vector<std::optional<Candidate>> results(batch.size());
    const Progress part{progress_.stop, [&](double done) {
                          progress_.update((static_cast<double>(runs_) + (done * static_cast<double>(batch.size()))) /
                                           static_cast<double>(budget_));
                        }};
    for_each_in_parallel(batch.size(), study_.threads, part, [&](std::size_t index) {
      try {
        results[index] = candidate(batch[index]);
      } catch (const InputError&) {
        if (batch[index].empty()) throw;  // Otherwise these are settings that Hadoop would refuse.
      }
    });
    runs_ += batch.size();
    for (std::optional<Candidate>& result : results) {
      if (result) known_.push_back(std::move(*result));
    }
  }

  Candidate candidate(const Steps& steps) const {
    const Change change = joined(steps);
    const Inputs inputs = study_.prepare({overrides_of(change)});
    const Trial trial = required(study_.run(inputs, progress_.stop), "the part searched");
    const Verdict tight = judge(tight_, trial);
    const double wait_ms = static_cast<double>(std::max(trial.summary.figures.wait.mean_ms, kSecondMs));
    Candidate made{steps,
                   judge(goals_, trial),
                   tight.met(),
                   {tight.unfinished, tight.shortfall + (kEditCost * static_cast<double>(change.size())) +
                                          (kWaitCost * std::log(wait_ms))}};

    // The causes take turns, so that a first batch tries something against each.
    std::vector<std::pair<std::size_t, Change>> ranked;
    for (const auto [goal, holds] : std::views::zip(tight_, tight.holds)) {
      if (holds && tight.unfinished == 0) continue;
      for (const Cause& cause : main_causes(trial, goal, kCausesPerGoal)) {
        for (std::size_t rank = 0; Change& next : changes_against(cause.reason, trial.run.queues[cause.leaf].path,
                                                                  inputs.scenario, trial.summary)) {
          if (is_hadoop_setting(next.front().key)) ranked.emplace_back(rank++, std::move(next));
        }
      }
    }
    std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
    for (auto& [rank, next] : ranked) made.untried.push_back(std::move(next));
    return made;
  }

  const Study& study_;
  std::span<const Goal> goals_;
  std::vector<Goal> tight_;
  std::size_t budget_;
  const Progress& progress_;
  std::vector<Candidate> known_;  // The user's own settings first.
  std::set<std::string> seen_;
  std::size_t runs_ = 0;
};

}  // namespace

Found search_settings(const Study& study, std::span<const Goal> goals, std::size_t budget, const Progress& progress) {
  return Search(study, goals, budget, progress).run();
}

}  // namespace yardage
