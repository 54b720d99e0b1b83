// The commands that read traces and simulate them.
#include <format>

#include "app/inspect.h"
#include "app/sls_commands.h"
#include "base/words.h"
#include "cli/commands.h"
#include "report/terminal.h"
#include "report/validation_text.h"
#include "results/run_folder.h"
#include "results/summary_json.h"

namespace yardage {
namespace {

struct Arguments {
  SimulateOptions options;  // Every command takes its workload and settings from here.
  bool json = false;
  bool anonymise = false;
  std::string convert_to;
  std::filesystem::path convert_out;
  SlsOptions sls;
};

Output simulate_command(const Arguments& arguments, Context& context) {
  const SimulateOptions options = context.completed(arguments.options);
  const auto run =
      std::make_shared<const Simulated>(run_simulation(options, context.step("Reading"), context.step("Simulating")));
  const Summary& summary = run->summary;
  const Notes warnings{.warnings = summary.notes.warnings};
  if (arguments.json) return {.text = summary_json(summary), .notes = warnings, .page = run->page, .run = run};
  const std::string where = options.out
                                ? std::format("Results are in {}. The page is {}", printable(options.out->string()),
                                              printable((*options.out / kPageFile).string()))
                                : "Add --out DIR to keep the results of every job, queue and container.";
  return {std::format("{}\n{}\n", terminal_summary(summary), where), warnings};
}

Output validate_command(const Arguments& arguments, Context& context) {
  const auto [summary, validation] =
      run_validation(context.completed(arguments.options), context.step("Reading"), context.step("Simulating"));
  return {arguments.json ? validation_json(validation, summary) : validation_text(validation, summary),
          {.warnings = summary.notes.warnings}};
}

Output inspect_command(const Arguments& arguments, Context& context) {
  WorkloadOptions options = context.completed(arguments.options).workload;
  options.allow_no_jobs = true;
  GivenSettings given = load_settings(arguments.options.settings);
  const auto workload = load_shaped_workload(options, given.properties, 1, context.step("Reading"));
  given.notes.append(workload->notes);
  if (arguments.json) given.notes.assumptions.clear();
  return {.text = arguments.json ? inspect_json(*workload) : inspect_text(*workload),
          .notes = given.notes,
          .workload = workload};
}

Output convert_command(const Arguments& arguments, Context& context) {
  GivenSettings given = load_settings(arguments.options.settings);
  const Conversion conversion = convert({.workload = context.completed(arguments.options).workload,
                                         .to = arguments.convert_to,
                                         .out = arguments.convert_out,
                                         .anonymise = arguments.anonymise},
                                        given.properties, context.step("Converting"));
  given.notes.append(conversion.notes);
  return {conversion.summary, given.notes};
}

Output slsrun_command(const Arguments& arguments, Context& context) {
  const auto [summary, listing] =
      run_as_sls(arguments.options, arguments.sls, context.step("Reading"), context.step("Simulating"));
  return {std::format("{}{}\nResults are in {}\n", listing, terminal_summary(summary),
                      printable(arguments.sls.output_dir.string())),
          {.warnings = summary.notes.warnings}};
}

Output rumen2sls_command(const Arguments& arguments, Context& context) {
  const Conversion conversion =
      convert_rumen(arguments.options.workload.traces.front(), arguments.sls, context.step("Converting"));
  return {conversion.summary, conversion.notes};
}

void add_simulate(CLI::App& app, Action& chosen) {
  const auto [sub, arguments] =
      add_command(app, chosen, "simulate", "Replay traces on a cluster and say why jobs waited",
                  "  yardage simulate jobs.json --conf /etc/hadoop/conf --nodes nodes.json --out run\n"
                  "  yardage simulate jobs.json --cluster 200x128g:32c -D yardage.overheads=none",
                  simulate_command);
  SimulateOptions& options = arguments.options;
  add_scenario(sub, options);
  sub.add_option("--out", options.out, "Write the results to this new or empty folder, or over an earlier run")
      ->check(refuse_empty)
      ->type_name("DIR");
  sub.add_option("--record", options.record, "Write the scheduler's calls and answers, to replay on Hadoop")
      ->check(refuse_empty)
      ->option_text("FILE");
  sub.add_flag("--json", arguments.json, "Print summary.json instead of the summary");
}

void add_validate(CLI::App& app, Action& chosen) {
  const auto [sub, arguments] =
      add_command(app, chosen, "validate", "Replay a history as it ran, and say how far off the simulation is",
                  "  yardage validate history/ captures/\n"
                  "  yardage validate history/ --conf /etc/hadoop/conf --cluster 40x128g:32c --out check",
                  validate_command);
  add_scenario(sub, arguments.options);
  sub.add_option("--out", arguments.options.out, "Write the run, with validation.csv, to this folder")
      ->check(refuse_empty)
      ->type_name("DIR");
  add_json(sub, arguments.json);
}

void add_inspect(CLI::App& app, Action& chosen) {
  const auto [sub, arguments] = add_command(app, chosen, "inspect", "Summarise traces",
                                            "  yardage inspect trace.json.gz --json", inspect_command);
  add_inputs(sub, arguments.options);
  add_json(sub, arguments.json);
}

void add_convert(CLI::App& app, Action& chosen) {
  const auto [sub, arguments] =
      add_command(app, chosen, "convert", "Write traces in another format",
                  "  yardage convert rumen.json.gz --to sls --out jobs.json", convert_command);
  add_inputs(sub, arguments.options);
  sub.add_option("--to", arguments.convert_to, "The format to write, one of " + list_some(convert_format_names()))
      ->required()
      ->transform(one_of(convert_format_names()))
      ->option_text("NAME REQUIRED");
  sub.add_option("--out", arguments.convert_out, "The file or folder to write")
      ->required()
      ->check(refuse_empty)
      ->type_name("PATH");
  sub.add_flag("--anonymise,--anonymize", arguments.anonymise, "Number the jobs, users, queues and hosts, for sharing");
}

void add_slsrun(CLI::App& app, Action& chosen) {
  const auto [sub, arguments] = add_command(
      app, chosen, "slsrun", "Simulate with the flags and output files of Hadoop's slsrun.sh",
      "  yardage slsrun --tracetype=SLS --tracelocation=sls-jobs.json --nodes=sls-nodes.json --output-dir=out",
      slsrun_command);
  SimulateOptions& options = arguments.options;
  const auto add_list = [&](const std::string& name, const std::string& purpose) {
    return sub.add_option(name, options.workload.traces, purpose)
        ->delimiter(',')
        ->check(refuse_empty)
        ->option_text("FILE,...");
  };
  CLI::Option* type = sub.add_option("--tracetype", options.workload.format, "SLS, RUMEN or SYNTH")
                          ->transform(one_of({"sls", "rumen", "synth"}))
                          ->option_text("TYPE");
  CLI::Option* location = add_list("--tracelocation", "The traces");
  CLI::Option* sls = add_list("--input-sls", "The older way to give SLS traces")->excludes(type, location);
  CLI::Option* rumen = add_list("--input-rumen", "The older way to give Rumen traces")->excludes(type, location, sls);
  sub.add_option("--output-dir", arguments.sls.output_dir, "Where jobruntime.csv, realtimetrack.json and metrics go")
      ->required()
      ->check(refuse_empty)
      ->type_name("DIR");
  sub.add_option("--nodes", options.nodes, "An SLS node file")->check(refuse_empty)->option_text("FILE");
  sub.add_option("--track-jobs", arguments.sls.tracked_jobs, "Jobs that get metrics of their own")
      ->delimiter(',')
      ->option_text("ID,...");
  sub.add_flag("--print-simulation", arguments.sls.print_simulation, "List the jobs first");
  add_settings(sub, options.settings);
  sub.get_option("--conf")->description("Hadoop's configuration; by default $HADOOP_CONF_DIR");
  add_seed(sub, options);
  sub.parse_complete_callback([&workload = options.workload, sls, rumen] {
    if (workload.traces.empty()) throw CLI::RequiredError("--tracelocation, --input-sls or --input-rumen");
    if (*sls || *rumen) workload.format = *sls ? "sls" : "rumen";
  });
}

void add_rumen2sls(CLI::App& app, Action& chosen) {
  const auto [sub, arguments] =
      add_command(app, chosen, "rumen2sls", "Write SLS's job and node files, as Hadoop's rumen2sls.sh does",
                  "  yardage rumen2sls --rumen-file=trace.json --output-dir=sls", rumen2sls_command);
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

}  // namespace

void add_trace_commands(CLI::App& app, Action& chosen) {
  for (const auto add : {add_simulate, add_validate, add_inspect, add_convert, add_slsrun, add_rumen2sls})
    add(app, chosen);
}

}  // namespace yardage
