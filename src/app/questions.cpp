#include "app/questions.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "base/paths.h"
#include "conf/keys.h"
#include "conf/scenario_bytes.h"
#include "conf/scheduler_keys.h"
#include "conf/site_key_audit.h"
#include "model/workload_bytes.h"
#include "plan/compare.h"
#include "plan/explain.h"
#include "plan/shaping.h"
#include "plan/size.h"
#include "plan/sweep.h"
#include "plan/tune.h"
#include "results/run_folder.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

void check_out(const AnswerOptions& options, const std::vector<fs::path>& inputs) {
  if (!options.out) return;
  for (const fs::path& input : inputs) {
    if (lies_within(input, *options.out))
      throw InputError(options.out->string(), std::format("is replaced whole, and holds the input {}", input.string()),
                       "Name another folder");
  }
  check_answer_folder(*options.out);
}

Answer deliver(Answer answer, const AnswerOptions& options, const Progress& progress) {
  progress.update(1);
  if (options.out) write_answer(*options.out, answer);
  return answer;
}

Study open_run(const fs::path& folder, const AnswerOptions& options) {
  const bool at_hand = options.runs_at_hand.contains(folder);
  if (std::error_code ignored; !at_hand && !fs::is_regular_file(folder / kScenarioFile, ignored)) {
    throw InputError(folder.string(), "is not the folder of a run",
                     "Make one with yardage simulate --out DIR, and name that");
  }
  Study study(at_hand ? options.runs_at_hand.at(folder)
                      : Inputs{std::make_shared<const Workload>(read_workload(folder / kSavedWorkloadName)),
                               read_scenario(folder / kScenarioFile)});
  study.threads = options.threads.value_or(usable_cores());
  return study;
}

void check_own_key(const std::string& key) {
  const std::vector<std::string> of_readers = workload_setting_keys();
  Properties varied;
  varied.set(key, "", "--vary");
  check_own_keys(varied, of_readers);
  if (std::ranges::contains(of_readers, key) &&
      (key == kTimeZoneKey || !std::ranges::contains(shaping_key::kAll, key))) {
    throw InputError("--vary " + key, "changes how a trace is read, and a sweep's traces are read only once",
                     "Run a sweep for each value, set with -D");
  }
}

struct Question {
  Study study;
  std::vector<Goal> goals;

  static Question of(const SearchOptions& options, const Progress& reading) {
    check_out(options, input_paths(options.scenario));
    auto goals = std::ranges::to<std::vector>(options.goals | std::views::transform(parse_goal));
    Question question{load_study(options.scenario, reading), std::move(goals)};
    resolve_goals(question.goals, question.study.base());
    return question;
  }

  // Starts the farm, and so comes after every check. Each of its cores has a second task waiting.
  const Study& ready(const SearchOptions& options) {
    constexpr std::size_t kMostFarmed = 512;
    if (options.farm) study.use_farm(options.farm);
    study.threads =
        options.threads.value_or(options.farm ? std::min(2 * options.farm->width(), kMostFarmed) : usable_cores());
    return study;
  }

  // A slip that one run only warns of would waste many.
  void require_settings_read(const SearchOptions& options) const {
    const Scenario& scenario = study.base().scenario;
    for (const Override& setting : options.scenario.settings.overrides)
      require_read(scenario.notes, full_key(setting.key, scenario.scheduler));
  }

  Answer with_notes(Answer answer) const {
    Notes notes = study.base().workload->notes;
    notes.append(study.base().scenario.notes);
    std::erase_if(answer.page.notes.warnings,
                  [&](const std::string& warning) { return std::ranges::contains(notes.warnings, warning); });
    notes.append(answer.page.notes);
    answer.page.notes = std::move(notes);
    return answer;
  }
};

}  // namespace

Answer run_explain(const ExplainOptions& options, const Progress& progress) {
  check_out(options, {options.run});
  return deliver(explain(open_run(options.run, options), options.subject, progress), options, progress);
}

Answer run_compare(const CompareOptions& options, const Progress& progress) {
  check_out(options, options.runs);
  const auto last_part = [](const fs::path& path) {
    return (path.lexically_normal() / "").parent_path().filename().string();
  };
  std::vector<std::pair<std::string, Study>> runs;
  runs.reserve(options.runs.size());
  for (const fs::path& path : options.runs) {
    const bool distinct = std::ranges::count(options.runs, last_part(path), last_part) == 1 && !last_part(path).empty();
    runs.emplace_back(distinct ? last_part(path) : path.string(), open_run(path, options));
  }
  return deliver(compare(runs, options.seeds, progress), options, progress);
}

Answer run_sweep(const SweepOptions& options, const Progress& reading, const Progress& running) {
  auto axes = std::ranges::to<std::vector>(options.axes | std::views::transform(parse_axis));
  for (const Axis& axis : axes) check_own_key(axis.name);
  Question question = Question::of(options, reading);
  const Grid grid(question.study, std::move(axes), load_node_file);
  return deliver(question.with_notes(sweep(question.ready(options), grid, question.goals,
                                           options.out ? *options.out / kJournalFile : "", running)),
                 options, running);
}

Answer run_size(const SizingOptions& options, const Progress& reading, const Progress& running) {
  const SizeOptions choices{std::ranges::to<std::vector>(options.shapes | std::views::transform(parse_shape)),
                            options.add, options.most_nodes};
  Question question = Question::of(options, reading);
  question.require_settings_read(options);
  return deliver(question.with_notes(size_cluster(question.ready(options), question.goals, choices, running)), options,
                 running);
}

Answer run_tune(const TuneOptions& options, const Progress& reading, const Progress& running) {
  Question question = Question::of(options, reading);
  question.require_settings_read(options);
  return deliver(question.with_notes(tune(question.ready(options), question.goals, options.budget, running)), options,
                 running);
}

}  // namespace yardage
