#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "app/simulate.h"
#include "cli/arguments.h"

// What the files that declare commands share.
namespace yardage {

// Declares a command whose options are a `State`, which lives as long as the action that it leaves in `chosen`.
template <typename State>
std::pair<CLI::App&, State&> add_command(CLI::App& parent, Action& chosen, const std::string& name,
                                         const std::string& purpose, const std::string& examples,
                                         Output (*run)(const State&, Context&)) {
  const auto state = std::make_shared<State>();
  CLI::App& command = *parent.add_subcommand(name, purpose);
  command.footer("EXAMPLES:\n" + examples)->final_callback([&chosen, state, run] {
    chosen = [state, run](Context& context) { return run(*state, context); };
  });
  return {command, *state};
}

// An unset shell variable must not quietly mean the current folder or no option.
std::string refuse_empty(const std::string& value);
// These two are for `transform`. The second takes any letter case, and gives the name as it is listed.
CLI::Validator whole_number(std::int64_t least, std::int64_t most);
CLI::Validator one_of(std::vector<std::string> names);

// "Try" and the name that `word` is a slip for, or else all of them.
std::string suggest(std::string_view word, const std::vector<std::string>& names);

CLI::Option* add_count(CLI::App& command, const std::string& name, auto& count, std::int64_t least, std::int64_t most,
                       const std::string& purpose) {
  return command.add_option(name, count, purpose)->transform(whole_number(least, most))->option_text("N");
}
void add_settings(CLI::App& command, SettingsOptions& options);
void add_traces(CLI::App& command, WorkloadOptions& options, SettingsOptions& settings);
// Traces, settings and shaping.
void add_inputs(CLI::App& command, SimulateOptions& options);
// Those, with the scheduler, the cluster, the seed and the reservations.
void add_scenario(CLI::App& command, SimulateOptions& options);
void add_seed(CLI::App& command, SimulateOptions& options);
CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<std::string>& list,
                      const std::string& form, const std::string& purpose);
void add_json(CLI::App& command, bool& json);
CLI::Option* add_spark(CLI::App& command, std::string& master);

void add_trace_commands(CLI::App& app, Action& chosen);
void add_question_commands(CLI::App& app, Action& chosen);
void add_capture_command(CLI::App& app, Action& chosen);
void add_history_commands(CLI::App& app, Action& chosen);
void add_matrix_commands(CLI::App& app, Action& chosen);
void add_completions_command(CLI::App& app, Action& chosen);

}  // namespace yardage
