#include <exception>
#include <format>
#include <iostream>
#include <new>
#include <string>
#include <system_error>

#include "app/convert.h"
#include "app/inspect.h"
#include "app/simulate.h"
#include "base/error.h"
#include "base/version.h"
#include "base/words.h"
#include "cli/arguments.h"
#include "cli/progress_line.h"
#include "cli/signals.h"
#include "report/terminal.h"
#include "results/summary_json.h"

namespace yardage {
namespace {

struct Output {
  std::string text;  // For standard output.
  Notes notes;       // For standard error.
};

Output simulate_command(const Arguments& arguments, ProgressLine& progress) {
  const SimulateOptions& options = arguments.options;
  const Summary summary = run_simulation(options, progress.step("Reading"), progress.step("Simulating"));
  const Notes warnings{.warnings = summary.notes.warnings};
  if (arguments.json) return {summary_json(summary), warnings};
  const std::string where = options.out ? std::format("Results are in {}", printable(options.out->string()))
                                        : "Add --out DIR to keep the results of every job, queue and container.";
  return {std::format("{}\n{}\n", terminal_summary(summary), where), warnings};
}

Output inspect_command(const Arguments& arguments, ProgressLine& progress) {
  WorkloadOptions options = arguments.options.workload;
  options.allow_no_jobs = true;
  GivenSettings given = load_settings(arguments.options.settings);
  const Workload workload = load_workload(options, given.properties, progress.step("Reading"));
  given.notes.append(workload.notes);
  if (arguments.json) given.notes.assumptions.clear();
  return {arguments.json ? inspect_json(workload) : inspect_text(workload), given.notes};
}

Output convert_command(const Arguments& arguments, ProgressLine& progress) {
  GivenSettings given = load_settings(arguments.options.settings);
  const Conversion conversion =
      convert({.workload = arguments.options.workload, .to = arguments.convert_to, .out = arguments.convert_out},
              given.properties, progress.step("Converting"));
  given.notes.append(conversion.notes);
  return {conversion.summary, given.notes};
}

Output slsrun_command(const Arguments& arguments, ProgressLine& progress) {
  const auto [summary, listing] =
      run_as_sls(arguments.options, arguments.sls, progress.step("Reading"), progress.step("Simulating"));
  return {std::format("{}{}\nResults are in {}\n", listing, terminal_summary(summary),
                      printable(arguments.sls.output_dir.string())),
          {.warnings = summary.notes.warnings}};
}

Output rumen2sls_command(const Arguments& arguments, ProgressLine& progress) {
  const Conversion conversion =
      convert_rumen(arguments.options.workload.traces.front(), arguments.sls, progress.step("Converting"));
  return {conversion.summary, conversion.notes};
}

Output run_command(const Arguments& arguments, const std::stop_token& stop) {
  ProgressLine progress(stop);
  if (arguments.command == Command::kInspect) return inspect_command(arguments, progress);
  if (arguments.command == Command::kConvert) return convert_command(arguments, progress);
  if (arguments.command == Command::kSlsRun) return slsrun_command(arguments, progress);
  if (arguments.command == Command::kRumenToSls) return rumen2sls_command(arguments, progress);
  return simulate_command(arguments, progress);
}

void say(std::string_view lead, std::string_view message) {
  std::cerr << std::format("{}: {}\n", lead, printable(message));
}

int run(const Arguments& arguments) {
  const StopSignals signals;
  try {
    const Output output = run_command(arguments, signals.token());
    for (const std::string& warning : output.notes.warnings) say("warning", warning);
    for (const std::string& assumption : output.notes.assumptions) say("assumed", assumption);
    if (std::cout << output.text << std::flush) return 0;
    say("yardage", "standard output cannot be written. Check that the disk has room.");
  } catch (const Interrupted&) {
    say("yardage", "interrupted; nothing was written or replaced.");
    StopSignals::die();
  } catch (const InputError& error) {
    say("yardage", error.what());
  } catch (const std::system_error& error) {
    say("yardage", error.what());
  } catch (const std::bad_alloc&) {
    say("yardage", "out of memory. Use a shorter trace or a larger machine.");
  } catch (const std::exception& error) {
    say("yardage", std::format("internal error in version {} with seed {}: {}. Please report it, with the input.",
                               version(), arguments.options.seed, error.what()));
    return kExitOwnFault;
  }
  return kExitBadInput;
}

}  // namespace
}  // namespace yardage

int main(int argc, char** argv) {
  try {
    const auto arguments = yardage::parse_arguments(argc, argv);
    return arguments ? yardage::run(*arguments) : arguments.error();
  } catch (const std::exception& error) {
    std::cerr << "yardage: internal error: " << error.what() << '\n';
    return yardage::kExitOwnFault;
  }
}
