#include "cli/arguments.h"

#include <CLI/CLI.hpp>
#include <array>
#include <charconv>
#include <format>
#include <iostream>
#include <string_view>
#include <vector>

#include "app/convert.h"
#include "base/version.h"
#include "base/words.h"

namespace yardage {
namespace {

// An unset shell variable must not quietly mean the current folder or no option.
std::string refuse_empty(const std::string& value) { return value.empty() ? "the value is empty" : ""; }

Override parse_override(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos || trimmed(text.substr(0, equals)).empty()) {
    throw CLI::ValidationError("-D", std::format("\"{}\" is not of the form key=value", text));
  }
  return {.key = text.substr(0, equals), .value = text.substr(equals + 1)};
}

// CLI11's own conversion would take 010 for octal.
std::uint64_t parse_seed(const std::string& text) {
  std::uint64_t seed = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
  if (error != std::errc() || *end != '\0') {
    throw CLI::ValidationError("--seed", std::format("\"{}\" is not a whole number from 0 to 2^64 - 1", text));
  }
  return seed;
}

void add_settings(CLI::App& sub, SimulateOptions& options) {
  sub.add_option("--conf", options.settings.conf, "Hadoop's configuration folder or one XML file; later ones win")
      ->allow_extra_args(false)
      ->check(refuse_empty)
      ->option_text("DIR|FILE");
  const auto set_overrides = [&options](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) options.settings.overrides.push_back(parse_override(text));
  };
  sub.add_option_function<std::vector<std::string>>("-D", set_overrides, "Set a property, over any file or assumption")
      ->allow_extra_args(false)
      ->option_text("KEY=VALUE");
}

void add_seed(CLI::App& sub, SimulateOptions& options) {
  const auto set_seed = [&options](const std::string& text) { options.seed = parse_seed(text); };
  sub.add_option_function<std::string>("--seed", set_seed, "Sets when each node heartbeats (default 1)")
      ->type_name("N");
}

CLI::App& add_command(CLI::App& app, Arguments& arguments, Command command, const std::string& name,
                      const std::string& purpose, std::string_view examples) {
  CLI::App& sub = *app.add_subcommand(name, purpose);
  sub.footer(std::format("EXAMPLES:\n{}", examples))->callback([&arguments, command] { arguments.command = command; });
  SimulateOptions& options = arguments.options;
  sub.add_option("TRACE", options.workload.traces, "SLS, Rumen or Synth files or WTF folders, plain or compressed")
      ->required()
      ->type_name("")
      ->check(refuse_empty);
  sub.add_option("--format", options.workload.format,
                 "One of " + list_some(trace_format_names()) + "; by default told from the content")
      ->transform(CLI::IsMember(trace_format_names(), CLI::ignore_case))
      ->option_text("NAME");
  sub.add_flag("--skip-invalid", options.workload.skip_invalid, "Leave out and count invalid jobs instead of stopping");
  add_settings(sub, options);
  return sub;
}

void add_simulate(CLI::App& app, Arguments& arguments) {
  CLI::App& sub =
      add_command(app, arguments, Command::kSimulate, "simulate", "Replay traces on a cluster and say why jobs waited",
                  "  yardage simulate jobs.json --conf /etc/hadoop/conf --nodes nodes.json --out run\n"
                  "  yardage simulate jobs.json --cluster 200x128g:32c -D yardage.overheads=none");
  SimulateOptions& options = arguments.options;
  sub.add_option("--scheduler", options.scheduler, "capacity, fair or fifo, whatever is configured")
      ->transform(CLI::IsMember({"capacity", "fair", "fifo"}, CLI::ignore_case))
      ->option_text("NAME");
  CLI::Option* nodes = sub.add_option("--nodes", options.nodes, "An SLS node file or a Rumen topology");
  nodes->check(refuse_empty)->option_text("FILE");
  sub.add_option("--cluster", options.cluster, "Or groups of nodes, as 200x128g:32c,50x256g:64c:4gpu:racks=5")
      ->excludes(nodes)
      ->check(refuse_empty)
      ->option_text("SPEC");
  add_seed(sub, options);
  sub.add_option("--out", options.out, "Write the results to this new or empty folder, or over an earlier run")
      ->check(refuse_empty)
      ->type_name("DIR");
  sub.add_option("--record", options.record, "Write the scheduler's calls and answers, to replay on Hadoop")
      ->check(refuse_empty)
      ->option_text("FILE");
  sub.add_flag("--json", arguments.json, "Print summary.json instead of the summary");
}

void add_inspect(CLI::App& app, Arguments& arguments) {
  add_command(app, arguments, Command::kInspect, "inspect", "Summarise traces",
              "  yardage inspect trace.json.gz --json")
      .add_flag("--json", arguments.json, "Print one JSON object");
}

void add_convert(CLI::App& app, Arguments& arguments) {
  CLI::App& sub = add_command(app, arguments, Command::kConvert, "convert", "Write traces in another format",
                              "  yardage convert rumen.json.gz --to sls --out jobs.json");
  sub.add_option("--to", arguments.convert_to, "The format to write, one of " + list_some(convert_format_names()))
      ->required()
      ->transform(CLI::IsMember(convert_format_names(), CLI::ignore_case))
      ->option_text("NAME REQUIRED");
  sub.add_option("--out", arguments.convert_out, "The file or folder to write")
      ->required()
      ->check(refuse_empty)
      ->type_name("PATH");
}

void add_slsrun(CLI::App& app, Arguments& arguments) {
  CLI::App& sub = *app.add_subcommand("slsrun", "Simulate with the flags and output files of Hadoop's slsrun.sh");
  sub.footer(
      "EXAMPLES:\n  yardage slsrun --tracetype=SLS --tracelocation=sls-jobs.json --nodes=sls-nodes.json "
      "--output-dir=out");
  SimulateOptions& options = arguments.options;
  const auto add_traces = [&](const std::string& name, const std::string& purpose) {
    return sub.add_option(name, options.workload.traces, purpose)
        ->delimiter(',')
        ->check(refuse_empty)
        ->option_text("FILE,...");
  };
  CLI::Option* type = sub.add_option("--tracetype", options.workload.format, "SLS, RUMEN or SYNTH")
                          ->transform(CLI::IsMember({"sls", "rumen", "synth"}, CLI::ignore_case))
                          ->option_text("TYPE");
  CLI::Option* location = add_traces("--tracelocation", "The traces");
  CLI::Option* sls = add_traces("--input-sls", "The older way to give SLS traces")->excludes(type, location);
  CLI::Option* rumen = add_traces("--input-rumen", "The older way to give Rumen traces")->excludes(type, location, sls);
  sub.add_option("--output-dir", arguments.sls.output_dir, "Where jobruntime.csv, realtimetrack.json and metrics go")
      ->required()
      ->check(refuse_empty)
      ->type_name("DIR");
  sub.add_option("--nodes", options.nodes, "An SLS node file")->check(refuse_empty)->option_text("FILE");
  sub.add_option("--track-jobs", arguments.sls.tracked_jobs, "Jobs that get metrics of their own")
      ->delimiter(',')
      ->option_text("ID,...");
  sub.add_flag("--print-simulation", arguments.sls.print_simulation, "List the jobs first");
  add_settings(sub, options);
  sub.get_option("--conf")->description("Hadoop's configuration; by default $HADOOP_CONF_DIR");
  add_seed(sub, options);
  sub.callback([&arguments, sls, rumen] {
    arguments.command = Command::kSlsRun;
    WorkloadOptions& workload = arguments.options.workload;
    if (workload.traces.empty()) throw CLI::RequiredError("--tracelocation, --input-sls or --input-rumen");
    if (*sls || *rumen) workload.format = *sls ? "sls" : "rumen";
  });
}

void add_rumen2sls(CLI::App& app, Arguments& arguments) {
  CLI::App& sub = *app.add_subcommand("rumen2sls", "Write SLS's job and node files, as Hadoop's rumen2sls.sh does");
  sub.footer("EXAMPLES:\n  yardage rumen2sls --rumen-file=trace.json --output-dir=sls")->callback([&arguments] {
    arguments.command = Command::kRumenToSls;
  });
  sub.add_option("--rumen-file", arguments.options.workload.traces, "The trace")
      ->required()
      ->expected(1)
      ->check(refuse_empty)
      ->option_text("FILE REQUIRED");
  sub.add_option("--output-dir", arguments.sls.output_dir, "Where the two files go")
      ->required()
      ->check(refuse_empty)
      ->type_name("DIR");
  sub.add_option("--output-prefix", arguments.sls.output_prefix, "What their names start with (default sls)")
      ->check(refuse_empty)
      ->type_name("PREFIX");
}

// CLI11 would say only that a command is required.
std::string describe_missing_command(std::string_view word) {
  constexpr std::array<std::string_view, 5> kCommands = {"simulate", "inspect", "convert", "slsrun", "rumen2sls"};
  const std::string_view meant = closest_spelling(word, kCommands);
  return std::format("\"{}\" is not a command. Try {}", word, meant.empty() ? "simulate, inspect or convert" : meant);
}

}  // namespace

std::expected<Arguments, int> parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  CLI::App app("Yardage answers what-if questions about a Hadoop YARN cluster.", "yardage");
  app.get_formatter()->column_width(30);
  app.get_formatter()->enable_footer_formatting(false);
  app.set_version_flag("--version", std::format("yardage {}", version()));
  app.require_subcommand(1);
  add_simulate(app, arguments);
  add_inspect(app, arguments);
  add_convert(app, arguments);
  add_slsrun(app, arguments);
  add_rumen2sls(app, arguments);
  app.footer("Run yardage COMMAND --help for a command's options and examples.");
  if (argc < 2) {
    std::cerr << app.help();
    return std::unexpected(kExitBadUsage);
  }
  try {
    app.parse(argc, argv);
    return arguments;
  } catch (const CLI::Success& request) {
    return std::unexpected(app.exit(request));
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> commands = app.get_subcommands();
    std::cerr << std::format("yardage: {}. See yardage {}--help.\n",
                             printable(commands.empty() ? describe_missing_command(argv[1]) : error.what()),
                             commands.empty() ? "" : commands.front()->get_name() + " ");
    return std::unexpected(kExitBadUsage);
  }
}

}  // namespace yardage
