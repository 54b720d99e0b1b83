#include "cli/arguments.h"

#include <format>
#include <iostream>
#include <sstream>

#include "base/version.h"
#include "base/words.h"
#include "cli/commands.h"

namespace yardage {
namespace {

// CLI11 would say only that a command is required.
std::string describe_missing_command(const CLI::App& parent, std::string_view word) {
  std::vector<std::string> names;
  for (const CLI::App* command : parent.get_subcommands({})) names.push_back(command->get_name());
  return std::format("{}. {}", word.empty() ? "a command is missing" : std::format("\"{}\" is not a command", word),
                     suggest(word, names));
}

std::optional<std::string> describe_unknown_option(const CLI::App& command) {
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  for (const std::string& word : command.remaining()) {
    const std::string name = word.substr(0, word.find('='));
    if (!name.starts_with('-') || name == "--") continue;
    const std::string_view meant = closest_spelling(name, std::vector<std::string_view>(names.begin(), names.end()), 2);
    return std::format("{} is not an option of {}{}", name, command.get_name(),
                       meant.empty() ? "" : std::format(". Try {}", meant));
  }
  return std::nullopt;
}

// In the user's terms, where CLI11's own words are about its counts and types.
std::string describe_fault(const CLI::App& command, const CLI::ParseError& error) {
  for (const CLI::App* above = command.get_parent(); above != nullptr; above = above->get_parent()) {
    if (above->remaining_size() > 0)
      return std::format("\"{}\" stands before the command, which comes first", above->remaining().front());
  }
  // CLI11 would report what follows from a slip, such as a missing goal.
  if (const std::optional<std::string> unknown = describe_unknown_option(command)) return *unknown;
  std::string words = error.what();
  if (error.get_name() == "ExtrasError" && command.remaining_size() > 0)
    return std::format("\"{}\" is an argument too many. Put a value that has spaces in quotes",
                       command.remaining().back());
  const CLI::Option* option = command.get_option_no_throw(words.substr(0, words.find(':')));
  if (error.get_name() != "ArgumentMismatch" || option == nullptr) return words;
  if (std::cmp_greater(option->count(), option->get_items_expected_max()))
    return option->get_name() + " may be given only once";
  return std::format("{} needs {}", option->get_name(),
                     option->get_items_expected_min() > 1
                         ? std::format("at least {} values", option->get_items_expected_min())
                         : "a value");
}

}  // namespace

void say(std::string_view lead, std::string_view message) {
  std::cerr << std::format("{}: {}\n", lead, printable(message));
}

void say(const Notes& notes) {
  for (const std::string& warning : notes.warnings) say("warning", warning);
  for (const std::string& assumption : notes.assumptions) say("assumed", assumption);
}

Action parse_arguments(const std::vector<std::string>& arguments) {
  if (!arguments.empty() && arguments.front() == "help") {
    std::vector<std::string> asking(arguments.begin() + 1, arguments.end());
    asking.emplace_back("--help");
    return parse_arguments(asking);
  }
  Action chosen;
  CLI::App app("Yardage answers what-if questions about a Hadoop YARN cluster.", "yardage");
  app.get_formatter()->column_width(30);
  app.get_formatter()->enable_footer_formatting(false);
  app.set_version_flag("--version", std::format("yardage {}", version()));
  app.require_subcommand(1);
  add_trace_commands(app, chosen);
  add_question_commands(app, chosen);
  add_capture_command(app, chosen);
  add_history_commands(app, chosen);
  add_matrix_commands(app, chosen);
  add_completions_command(app, chosen);
  app.footer("Run yardage COMMAND --help for a command's options and examples.");
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
    return chosen;
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    return [shown = std::move(text).str()](Context& /*context*/) { return Output{shown}; };
  } catch (const CLI::ParseError& error) {
    const CLI::App* command = &app;
    std::string path = "yardage";
    std::size_t next = 0;
    for (; !command->get_subcommands().empty(); ++next) {
      command = command->get_subcommands().front();
      path += " " + command->get_name();
    }
    const bool needs_more = command->get_require_subcommand_min() > 0;
    throw UsageError(
        std::format("{}. See {} --help.",
                    needs_more ? describe_missing_command(*command, next < arguments.size() ? arguments[next] : "")
                               : describe_fault(*command, error),
                    path));
  }
}

}  // namespace yardage
