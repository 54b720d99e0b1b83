// The commands on matrices: run, info, convert and opcodes.
#include <format>

#include "app/matrix.h"
#include "base/numbers.h"
#include "base/quantities.h"
#include "cli/commands.h"
#include "matrix/block/grid.h"

namespace yardage {
namespace {

struct Arguments {
  MatrixRunOptions run;
  std::string from;
  std::string to;
  std::vector<std::string> output_settings;
  std::string spark;
  bool json = false;
};

Output output_of(MatrixAnswer answer, bool json) {
  if (json) return {std::move(answer.json), {.warnings = answer.notes.warnings}};
  return {std::move(answer.text), answer.notes};
}

Output run_command(const Arguments& arguments, Context& context) {
  MatrixRunOptions options = arguments.run;
  options.farm = context.farm(arguments.spark);
  options.results_folder = context.results_folder;
  return output_of(run_matrix_job(options, context.step("Running")), arguments.json);
}

Output info_command(const Arguments& arguments, Context& context) {
  return output_of(
      matrix_info(arguments.from, arguments.run.settings, arguments.run.resources, context.step("Reading")),
      arguments.json);
}

// A job that only writes.
Output convert_command(const Arguments& arguments, Context& context) {
  MatrixRunOptions options{.assignments = "OUT = IN",
                           .inputs = {"IN=" + arguments.from},
                           .outputs = {"OUT=" + arguments.to},
                           .resources = arguments.run.resources};
  for (const std::string& setting : arguments.run.settings) options.settings.push_back("IN." + setting);
  for (const std::string& setting : arguments.output_settings) options.settings.push_back("OUT." + setting);
  MatrixAnswer answer = run_matrix_job(options, context.step("Converting"));
  answer.text.erase(answer.text.find('\n') + 1).erase(0, answer.text.find(' ') + 1);
  return output_of(std::move(answer), arguments.json);
}

// A bare number is in bytes. A small one was surely meant in another unit.
std::string to_bytes(std::string& text) {
  const std::int64_t bytes = parse_number<std::int64_t>(text).value_or(parse_memory_mb(text, 0).value_or(0) << 20);
  if (bytes < 1'000'000 || bytes > std::int64_t{1} << 56)
    return std::format("\"{}\" is not a size with its unit, such as 500m or 8g", text);
  text = std::to_string(bytes);
  return "";
}

void add_shared(CLI::App& command, Arguments& arguments) {
  MatrixResources& resources = arguments.run.resources;
  add_count(command, "--threads", resources.threads, 1, 1024, "By default, every core");
  command
      .add_option("--memory", resources.memory_bytes, "The budget, as 500m or 8g; beyond it, blocks spill to $TMPDIR")
      ->transform(CLI::Validator(to_bytes, ""))
      ->option_text("SIZE");
  add_count(command, "--block-size", resources.block_size, 1, matrix::kMaxBlockSize,
            "By default that of a binary input, or 1000");
  add_json(command, arguments.json);
}

void add_run(CLI::App& parent, Action& chosen) {
  const auto [command, arguments] = add_command(
      parent, chosen, "run", "Run a job file, a job that SystemML printed, or assignments",
      "  yardage matrix run -e 'm = colMeans(X)' --in X=x.csv --out m=m.csv\n  yardage matrix run stats.job --explain",
      run_command);
  MatrixRunOptions& options = arguments.run;
  CLI::Option* file = command.add_option("JOB_FILE", options.job_file)->check(refuse_empty)->type_name("");
  CLI::Option* text = command.add_option("-e", options.assignments, "Instead of a file, as 'g = t(X) %*% (X %*% v)'")
                          ->excludes(file)
                          ->option_text("TEXT");
  command.parse_complete_callback([file, text] {
    if (!*file && !*text) throw CLI::RequiredError("JOB_FILE or -e");
  });
  add_list(command, "--in", options.inputs, "NAME=PATH", "An input");
  add_list(command, "--out", options.outputs, "NAME=PATH",
           "Write a result, in the format of its extension; others are printed");
  add_list(command, "--meta", options.settings, "NAME.KEY=VALUE",
           "For an input or output: format, rows, cols, header, sep, parts...");
  add_list(command, "--scalar", options.scalars, "NAME=NUMBER", "A number that the job names");
  add_count(command, "--job", options.printed_job, 1, 100'000, "Which of several printed jobs, from 1");
  command.add_flag("--explain", options.explain, "Show the jobs and their instructions, and run nothing");
  command.add_option("--trace", options.trace, "Write the measured tasks, for simulate and history add")
      ->check(refuse_empty)
      ->type_name("FILE");
  command.add_option("--name", options.name, "The job's name in the trace; by default its file's")
      ->check(refuse_empty)
      ->type_name("NAME");
  command.add_option("--queue", options.queue, "Its queue in the trace")->type_name("NAME");
  add_count(command, "--reducers", options.reducers, 0, 100'000, "The most in a job");
  add_spark(command, arguments.spark)->excludes("--trace");
  add_shared(command, arguments);
}

void add_info(CLI::App& parent, Action& chosen) {
  const auto [command, arguments] =
      add_command(parent, chosen, "info", "Check a matrix, and show its shape and first cells",
                  "  yardage matrix info x.mtx", info_command);
  command.add_option("MATRIX", arguments.from, "A file, or a folder of parts")
      ->required()
      ->check(refuse_empty)
      ->type_name("");
  add_list(command, "--meta", arguments.run.settings, "KEY=VALUE",
           "What a .mtd would say: format, rows, cols, header, sep...");
  add_shared(command, arguments);
}

void add_convert(CLI::App& parent, Action& chosen) {
  const auto [command, arguments] =
      add_command(parent, chosen, "convert", "Write a matrix in another format",
                  "  yardage matrix convert x.csv x.npy\n  yardage matrix convert x.mtx x --to systemds --parts 8",
                  convert_command);
  command.add_option("FROM", arguments.from, "A file, or a folder of parts")
      ->required()
      ->check(refuse_empty)
      ->type_name("");
  command.add_option("TO", arguments.to)->required()->check(refuse_empty)->type_name("");
  add_list(command, "--meta", arguments.run.settings, "KEY=VALUE",
           "What a .mtd would say of FROM: format, rows, cols, header, sep...");
  const auto setter = [&settings = arguments.output_settings](const std::string& key) {
    return [&settings, key](const std::string& value) { settings.push_back(key + "=" + value); };
  };
  command
      .add_option_function<std::string>("--to", setter("format"),
                                        "csv, mm, text, binary, systemds or npy; by default from the extension")
      ->type_name("FORMAT");
  command.add_option_function<std::string>("--parts", setter("parts"), "Write a folder of up to this many files")
      ->transform(whole_number(1, 10'000))
      ->option_text("N");
  command.add_option_function<std::string>("--sep", setter("sep"), "Between CSV fields")->type_name("TEXT");
  command.add_flag_callback(
      "--header", [set = setter("header")] { set("true"); }, "Name the CSV columns C1, C2 and so on");
  add_shared(command, arguments);
}

}  // namespace

void add_matrix_commands(CLI::App& app, Action& chosen) {
  CLI::App& parent =
      *app.add_subcommand("matrix", "Run SystemML-style jobs on matrices larger than memory")->require_subcommand(1);
  parent.footer("EXAMPLES:\n  yardage matrix run -e 'm = colMeans(X)' --in X=x.csv\n  yardage matrix info x.csv");
  for (const auto add : {add_run, add_info, add_convert}) add(parent, chosen);
  add_command<Arguments>(
      parent, chosen, "opcodes", "List every opcode and function", "  yardage matrix opcodes",
      [](const Arguments& /*arguments*/, Context& /*context*/) { return Output{matrix_reference()}; });
}

}  // namespace yardage
