// The options that several commands have.
#include <format>

#include "base/numbers.h"
#include "base/words.h"
#include "cli/commands.h"
#include "plan/shaping.h"

namespace yardage {
namespace {

Override parse_override(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || trimmed(text.substr(0, equals)).empty()) {
    throw CLI::ValidationError("-D", std::format("\"{}\" is not of the form key=value", text));
  }
  return {.key = text.substr(0, equals), .value = text.substr(equals + 1)};
}

// CLI11's own conversion would take 010 for octal.
std::uint64_t parse_seed(const std::string& text) {
  if (const std::optional<std::uint64_t> seed = parse_number<std::uint64_t>(text)) return *seed;
  throw CLI::ValidationError("--seed", std::format("\"{}\" is not a whole number from 0 to 2^64 - 1", text));
}

// An option that stands for a property. If it is repeated, its values make a list.
CLI::Option* add_property(CLI::App& command, SettingsOptions& settings, const std::string& name, std::string_view key,
                          const std::string& form, const std::string& purpose) {
  const auto set = [&settings, name, key](const std::string& value) {
    settings.overrides.push_back({std::string(key), value, name});
  };
  CLI::Option* option =
      command.add_option_function<std::string>(name, set, purpose)->check(refuse_empty)->option_text(form);
  return form.ends_with("...") ? option->join(key == kEventsKey ? ';' : ',') : option;
}

void add_shaping(CLI::App& command, SettingsOptions& settings) {
  const auto add = [&](const std::string& name, std::string_view key, const std::string& form,
                       const std::string& purpose) {
    add_property(command, settings, name, key, form, purpose)->group("SHAPING");
  };
  add("--since", shaping_key::kSince, "TIME",
      "Count jobs from this date, or from 6h into the trace; those then running are carried in");
  add("--until", shaping_key::kUntil, "TIME", "Leave out jobs submitted from then on");
  add("--warm-up", shaping_key::kWarmUp, "DURATION", "Also run, and do not count, the jobs of this long before");
  add("--queue", shaping_key::kQueues, "NAME,...", "Keep only the jobs of these queues");
  add("--user", shaping_key::kUsers, "NAME,...", "Keep only the jobs of these users");
  add("--move", shaping_key::kMoves, "FROM=TO,...", "Submit the jobs of a queue, or of user:NAME, to another queue");
  add("--scale", shaping_key::kLoadFactor, "FACTOR", "Run this many times as many jobs");
  add("--executors", shaping_key::kExecutors, "N", "Give each Spark job this many executors, or at most this many");
}

}  // namespace

std::string refuse_empty(const std::string& value) { return value.empty() ? "the value is empty" : ""; }

CLI::Validator whole_number(std::int64_t least, std::int64_t most) {
  const auto read = [=](std::string& text) -> std::string {
    const std::optional<std::int64_t> number = parse_number<std::int64_t>(text);
    if (!number || *number < least || *number > most)
      return std::format("\"{}\" is not a whole number from {} to {}", text, least, most);
    text = std::to_string(*number);  // CLI11 would take 010 for octal.
    return "";
  };
  return {read, ""};
}

CLI::Validator one_of(std::vector<std::string> names) {
  const auto read = [names = std::move(names)](std::string& text) -> std::string {
    const std::string name = lower_case(text);
    if (!std::ranges::contains(names, name))
      return std::format("\"{}\" is not a choice. {}", text, suggest(name, names));
    text = name;
    return "";
  };
  return {read, ""};
}

std::string suggest(std::string_view word, const std::vector<std::string>& names) {
  const std::string_view meant = closest_spelling(word, std::vector<std::string_view>(names.begin(), names.end()));
  return std::format("Try {}", meant.empty() ? "one of " + list_some(names, names.size()) : meant);
}

CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<std::string>& list,
                      const std::string& form, const std::string& purpose) {
  return command.add_option(name, list, purpose + "; may be repeated")
      ->allow_extra_args(false)
      ->check(refuse_empty)
      ->option_text(form);
}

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

void add_traces(CLI::App& command, WorkloadOptions& options, SettingsOptions& settings) {
  command.add_option("TRACE", options.traces, "Traces or logs, plain or compressed, or folders of them")
      ->required()
      ->type_name("")
      ->check(refuse_empty);
  const std::vector<std::string> formats = trace_format_names();
  command
      .add_option("--format", options.format,
                  "One of " + list_some(formats, formats.size()) + "; by default told from the content")
      ->transform(one_of(formats))
      ->option_text("NAME");
  command.add_flag("--skip-invalid", options.skip_invalid, "Leave out and count invalid jobs instead of stopping");
  add_property(command, settings, "--time-zone", kTimeZoneKey, "ZONE",
               "Of dates written with none, as Europe/Berlin or +02:00");
}

void add_json(CLI::App& command, bool& json) { command.add_flag("--json", json, "Print one JSON object"); }

CLI::Option* add_spark(CLI::App& command, std::string& master) {
  return command.add_option("--spark", master, "Run in Spark's executors, as local[4] or yarn")
      ->check(refuse_empty)
      ->option_text("MASTER");
}

void add_seed(CLI::App& command, SimulateOptions& options) {
  const auto set_seed = [&options](const std::string& text) { options.seed = parse_seed(text); };
  command
      .add_option_function<std::string>(
          "--seed", set_seed, "Chooses when nodes heartbeat, which fail, and which jobs --scale copies (default 1)")
      ->type_name("N");
}

void add_inputs(CLI::App& command, SimulateOptions& options) {
  add_traces(command, options.workload, options.settings);
  add_settings(command, options.settings);
  add_shaping(command, options.settings);
}

void add_scenario(CLI::App& command, SimulateOptions& options) {
  add_inputs(command, options);
  command.add_option("--scheduler", options.scheduler, "capacity, fair or fifo, whatever is configured")
      ->transform(one_of({"capacity", "fair", "fifo"}))
      ->option_text("NAME");
  CLI::Option* nodes = command.add_option(
      "--nodes", options.nodes, "An SLS node file, a Rumen topology, or a ResourceManager's log or nodes reply");
  nodes->check(refuse_empty)->option_text("FILE");
  command.add_option("--cluster", options.cluster, "Or groups of nodes, as 200x128g:32c,50x256g:64c:4gpu:racks=5")
      ->excludes(nodes)
      ->check(refuse_empty)
      ->option_text("SPEC");
  add_seed(command, options);
  add_property(command, options.settings, "--event", kEventsKey, "EVENT...",
               "Such as '2h fail /rack1 for 30m' or '6h set KEY=VALUE'; may be repeated");
  command.add_option("--reservation", options.reservations, "Reserve what yardage estimate wrote; may be repeated")
      ->allow_extra_args(false)
      ->check(refuse_empty)
      ->option_text("FILE");
}

}  // namespace yardage
