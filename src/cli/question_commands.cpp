// The commands that answer a question with many runs.
#include <format>

#include "app/questions.h"
#include "base/words.h"
#include "cli/commands.h"
#include "plan/tune.h"
#include "results/run_folder.h"

namespace yardage {
namespace {

template <typename Options>
struct Asked {
  Options options;
  std::string spark;
  bool json = false;

  Options completed(const Context& context) const {
    Options whole = options;
    whole.runs_at_hand = context.runs;
    if constexpr (std::derived_from<Options, SearchOptions>) {
      whole.scenario = context.completed(options.scenario);
      whole.farm = context.farm(spark);
    }
    return whole;
  }
};

template <typename Options>
Output shown(const Answer& answer, const Asked<Options>& asked, std::string_view kept) {
  const Notes warnings{.warnings = answer.page.notes.warnings};
  if (asked.json) return {answer_json(answer), warnings, page_html(answer.page)};
  std::string text = page_text(answer.page) + "\n";
  const auto& out = asked.options.out;
  if (!out) return {text + std::format("Add --out DIR to keep {}.\n", kept), warnings};
  for (const Answer::File& file : answer.files) {
    if (file.name != kJournalFile) text += std::format("Wrote {}\n", printable((*out / file.name).string()));
  }
  return {text + std::format("The page is {}\n", printable((*out / kPageFile).string())), warnings};
}

Output explain_command(const Asked<ExplainOptions>& asked, Context& context) {
  return shown(run_explain(asked.completed(context), context.step("Trying changes")), asked, "this as a page");
}
Output compare_command(const Asked<CompareOptions>& asked, Context& context) {
  return shown(run_compare(asked.completed(context), context.step("Simulating")), asked, "this as a page");
}
Output sweep_command(const Asked<SweepOptions>& asked, Context& context) {
  return shown(run_sweep(asked.completed(context), context.step("Reading"), context.long_step("Sweeping")), asked,
               "the table, and to resume if interrupted");
}
Output size_command(const Asked<SizingOptions>& asked, Context& context) {
  return shown(run_size(asked.completed(context), context.step("Reading"), context.long_step("Searching")), asked,
               "this as a page, with the curve");
}
Output tune_command(const Asked<TuneOptions>& asked, Context& context) {
  return shown(run_tune(asked.completed(context), context.step("Reading"), context.long_step("Searching")), asked,
               "the changed files and a page");
}

template <typename Options>
void add_answer(CLI::App& command, Asked<Options>& asked) {
  command
      .add_option("--out", asked.options.out, "Write the answer to this new or empty folder, or over an earlier one")
      ->check(refuse_empty)
      ->type_name("DIR");
  add_count(command, "--threads", asked.options.threads, 1, 1024, "Runs at once (default: one for each core)");
  if (std::derived_from<Options, SearchOptions>) add_spark(command, asked.spark);
  add_json(command, asked.json);
}

CLI::Option* add_goals(CLI::App& command, SearchOptions& options) {
  add_scenario(command, options.scenario);
  return add_list(command, "--goal", options.goals, "GOAL",
                  "Such as 'root.etl: p95 wait < 5m', 'deadlines missed <= 1%' or 'utilisation > 60%'");
}

void add_explain(CLI::App& app, Action& chosen) {
  const auto [sub, asked] =
      add_command(app, chosen, "explain", "Say why a job, a queue or a run waited, and try the likely changes",
                  "  yardage explain run\n  yardage explain run root.etl\n  yardage explain run job_1369942127770_1205",
                  explain_command);
  sub.add_option("RUN", asked.options.run, "The folder that simulate --out wrote")
      ->required()
      ->check(refuse_empty)
      ->type_name("");
  sub.add_option("JOB_OR_QUEUE", asked.options.subject, "A job's id, or a queue; by default the whole run")
      ->check(refuse_empty)
      ->type_name("");
  add_answer(sub, asked);
}

void add_compare(CLI::App& app, Action& chosen) {
  const auto [sub, asked] = add_command(app, chosen, "compare", "Set runs side by side, and say who wins and loses",
                                        "  yardage compare before after --out comparison", compare_command);
  sub.add_option("RUN", asked.options.runs, "Two or more folders that simulate --out wrote; the first is the baseline")
      ->required()
      ->expected(2, -1)
      ->check(refuse_empty)
      ->type_name("");
  add_count(sub, "--seeds", asked.options.seeds, 1, 100, "Seeds to run each with, to find the spread (default 5)");
  add_answer(sub, asked);
}

void add_sweep(CLI::App& app, Action& chosen) {
  const auto [sub, asked] = add_command(
      app, chosen, "sweep", "Run every combination of settings, clusters, loads and seeds",
      "  yardage sweep history/ --conf conf --vary root.etl.user-limit-factor=1,2,4 --vary load=1,1.5 --out sweep",
      sweep_command);
  add_list(sub, "--vary", asked.options.axes, "KEY=A,B,... REQUIRED",
           "A property, or seed, load, executors, scheduler, nodes or cluster")
      ->required();
  add_goals(sub, asked.options);
  add_answer(sub, asked);
}

void add_size(CLI::App& app, Action& chosen) {
  const auto [sub, asked] = add_command(app, chosen, "size", "Find the cheapest cluster that meets goals",
                                        "  yardage size history/ --conf conf --goal 'root.etl: p95 wait < 5m' --shape "
                                        "128g:32c@1.54 --shape 256g:64c@2.90",
                                        size_command);
  add_goals(sub, asked.options)->required();
  add_list(sub, "--shape", asked.options.shapes, "NODE[@PRICE]",
           "A kind of node and its price an hour; by default the present kind");
  sub.add_flag("--add", asked.options.add, "Keep the present nodes, and find how many to add");
  add_count(sub, "--max-nodes", asked.options.most_nodes, 1, kMaxNodes,
            "Where to give up (default: 64 times the present cluster, and at least 1,000)");
  add_answer(sub, asked);
}

void add_tune(CLI::App& app, Action& chosen) {
  const auto [sub, asked] =
      add_command(app, chosen, "tune", "Find the smallest change of queue settings that meets goals",
                  "  yardage tune history/ --conf conf --goal 'reports: p95 wait < 10m' --out tuned", tune_command);
  add_goals(sub, asked.options)->required();
  add_count(sub, "--budget", asked.options.budget, kLeastTuningRuns, 100'000, "The most runs to make (default 60)");
  add_answer(sub, asked);
}

}  // namespace

void add_question_commands(CLI::App& app, Action& chosen) {
  for (const auto add : {add_explain, add_compare, add_sweep, add_size, add_tune}) add(app, chosen);
}

}  // namespace yardage
