#include "cli/arguments.h"

#include <format>
#include <iostream>

#include "base/version.h"
#include "base/words.h"
#include "cli/commands.h"

namespace yardage {
namespace {

Override parse_override(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || trimmed(text.substr(0, equals)).empty()) {
    throw CLI::ValidationError("-D", std::format("\"{}\" is not of the form key=value", text));
  }
  return {.key = text.substr(0, equals), .value = text.substr(equals + 1)};
}

// CLI11 would say only that a command is required.
std::string describe_missing_command(const CLI::App& parent, std::string_view word) {
  std::vector<std::string> names;
  for (const CLI::App* command : parent.get_subcommands({})) names.push_back(command->get_name());
  const std::string_view meant = closest_spelling(word, std::vector<std::string_view>(names.begin(), names.end()));
  return std::format("{}. Try {}", word.empty() ? "a command is missing" : std::format("\"{}\" is not a command", word),
                     meant.empty() ? list_some(names, names.size()) : meant);
}

}  // namespace

std::string refuse_empty(const std::string& value) { return value.empty() ? "the value is empty" : ""; }

void add_settings(CLI::App& command, SettingsOptions& options) {
  command.add_option("--conf", options.conf, "Hadoop's configuration folder or one XML file; later ones win")
      ->allow_extra_args(false)
      ->check(refuse_empty)
      ->option_text("DIR|FILE");
  const auto set_overrides = [&options](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) options.overrides.push_back(parse_override(text));
  };
  command
      .add_option_function<std::vector<std::string>>("-D", set_overrides, "Set a property, over any file or assumption")
      ->allow_extra_args(false)
      ->option_text("KEY=VALUE");
}

void add_traces(CLI::App& command, WorkloadOptions& options) {
  command.add_option("TRACE", options.traces, "Traces or logs, plain or compressed, or folders of them")
      ->required()
      ->type_name("")
      ->check(refuse_empty);
  const std::vector<std::string> formats = trace_format_names();
  command
      .add_option("--format", options.format,
                  "One of " + list_some(formats, formats.size()) + "; by default told from the content")
      ->transform(CLI::IsMember(formats, CLI::ignore_case))
      ->option_text("NAME");
  command.add_flag("--skip-invalid", options.skip_invalid, "Leave out and count invalid jobs instead of stopping");
}

void add_json(CLI::App& command, bool& json) { command.add_flag("--json", json, "Print one JSON object"); }

void say(std::string_view lead, std::string_view message) {
  std::cerr << std::format("{}: {}\n", lead, printable(message));
}

void say(const Notes& notes) {
  for (const std::string& warning : notes.warnings) say("warning", warning);
  for (const std::string& assumption : notes.assumptions) say("assumed", assumption);
}

std::expected<Action, int> parse_arguments(int argc, const char* const* argv) {
  Action chosen;
  CLI::App app("Yardage answers what-if questions about a Hadoop YARN cluster.", "yardage");
  app.get_formatter()->column_width(30);
  app.get_formatter()->enable_footer_formatting(false);
  app.set_version_flag("--version", std::format("yardage {}", version()));
  app.require_subcommand(1);
  add_trace_commands(app, chosen);
  add_history_commands(app, chosen);
  add_matrix_commands(app, chosen);
  app.footer("Run yardage COMMAND --help for a command's options and examples.");
  if (argc < 2) {
    std::cerr << app.help();
    return std::unexpected(kExitBadUsage);
  }
  try {
    app.parse(argc, argv);
    return chosen;
  } catch (const CLI::Success& request) {
    return std::unexpected(app.exit(request));
  } catch (const CLI::ParseError& error) {
    const CLI::App* command = &app;
    std::string path = "yardage";
    int next = 1;
    for (; !command->get_subcommands().empty(); ++next) {
      command = command->get_subcommands().front();
      path += " " + command->get_name();
    }
    const bool needs_more = command->get_require_subcommand_min() > 0;
    say("yardage",
        std::format("{}. See {} --help.",
                    needs_more ? describe_missing_command(*command, next < argc ? argv[next] : "") : error.what(),
                    path));
    return std::unexpected(kExitBadUsage);
  }
}

}  // namespace yardage
