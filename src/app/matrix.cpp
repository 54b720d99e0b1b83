#include "app/matrix.h"

#include <sched.h>

#include <chrono>
#include <sstream>

#include "app/matrix_report.h"
#include "base/dates.h"
#include "base/input_file.h"
#include "base/numbers.h"
#include "base/words.h"
#include "matrix/run/trace.h"
#include "matrix/script/reference.h"
#include "model/workload_bytes.h"
#include "report/history_json.h"
#include "trace/formats.h"

#include <nlohmann/json.hpp>

namespace yardage {
namespace {

namespace fs = std::filesystem;
using matrix::Port;

constexpr std::size_t kMaxJobBytes = 4 << 20;

matrix::Workers workers_for(const MatrixResources& resources, const Progress& progress) {
  cpu_set_t cores;
  const int threads =
      resources.threads.value_or(sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE);
  return {threads, resources.memory_bytes.value_or(std::int64_t{std::max(threads, 8)} << 28), progress};
}

std::pair<std::string, std::string> split_setting(std::string_view text, std::string_view option,
                                                  std::string_view form) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos || trimmed(text.substr(0, equals)).empty() || equals + 1 == text.size()) {
    throw InputError(option, std::format("\"{}\" cannot be read", text), std::format("Write {}", form));
  }
  return {std::string(trimmed(text.substr(0, equals))), std::string(text.substr(equals + 1))};
}

// A name that the script has not declared is added. An output may be named again, for another file.
void bind_ports(const std::vector<std::string>& texts, std::string_view option, std::vector<Port>& ports) {
  std::vector<std::string> bound;
  for (const std::string& text : texts) {
    const auto [name, path] = split_setting(text, option, "NAME=PATH");
    const bool again = std::ranges::contains(bound, name);
    if (again && option == "--in")
      throw InputError(option, std::format("{} is given twice", name), "Give each input once");
    bound.push_back(name);
    const auto known = std::ranges::find(ports, name, &Port::name);
    if (known == ports.end() || again) {
      ports.push_back({name, {path}, std::string(option), known == ports.end() ? name : known->variable});
      continue;
    }
    // SystemML prints a label once for each index that reads it.
    for (Port& port : option == "--in" ? std::span(ports) : std::span(known, 1)) {
      if (port.name == name) port.file.path = path;
    }
  }
}

void apply_settings(const std::vector<std::string>& texts, matrix::Script& script) {
  for (const std::string& text : texts) {
    const auto [path, value] = split_setting(text, "--meta", "NAME.KEY=VALUE");
    const std::size_t dot = path.rfind('.');
    bool found = false;
    for (std::vector<Port>* ports : {&script.inputs, &script.outputs}) {
      for (Port& port : *ports) {
        if (dot == std::string::npos || port.name != path.substr(0, dot)) continue;
        port.file.settings.push_back({lower_case(path.substr(dot + 1)), value, "--meta"});
        found = true;
      }
      if (found) break;
    }
    if (!found)
      throw InputError("--meta", std::format("\"{}\" names no input or output", text), "Write NAME.KEY=VALUE");
  }
}

matrix::Script load_script(const MatrixRunOptions& options) {
  matrix::Script script =
      options.assignments ? matrix::parse_script(*options.assignments, "-e", {}, options.printed_job)
                          : matrix::parse_script(read_file(options.job_file, kMaxJobBytes), options.job_file.string(),
                                                 options.job_file.parent_path(), options.printed_job);
  bind_ports(options.inputs, "--in", script.inputs);
  bind_ports(options.outputs, "--out", script.outputs);
  apply_settings(options.settings, script);
  return script;
}

void require_replaceable_trace(const fs::path& path) {
  std::error_code left_to_writing;
  if (!fs::exists(path, left_to_writing) ||
      (fs::is_regular_file(path) && (fs::is_empty(path) || format_of_file(path) == find_format("workload"))))
    return;
  throw InputError(path.string(), "it exists, and is not an earlier trace of a matrix job",
                   "Choose another --trace, or remove it first");
}

}  // namespace

MatrixAnswer run_matrix_job(const MatrixRunOptions& options, const Progress& progress) {
  const auto start = std::chrono::steady_clock::now();
  const TimeMs started_ms = wall_clock_ms();
  matrix::JobOptions job_options{.block_size = options.resources.block_size,
                                 .reducers = options.reducers,
                                 .job_file = options.job_file,
                                 .trace = options.trace};
  for (const std::string& text : options.scalars) {
    const auto [name, value] = split_setting(text, "--scalar", "NAME=NUMBER");
    const std::optional<double> number = parse_number<double>(trimmed(value));
    if (!number) throw InputError("--scalar", std::format("\"{}\" is not a number", value), "Write one such as 0.5");
    job_options.scalars[name] = *number;
  }
  matrix::Script script = load_script(options);
  if (!options.trace.empty()) require_replaceable_trace(options.trace);
  MatrixAnswer answer;
  matrix::Workers workers = workers_for(options.resources, progress);
  matrix::MatrixJob job(std::move(script), job_options, workers, answer.notes);
  if (options.explain) {
    answer.text = job.explain();
    answer.json = json_text({{"explain", answer.text}}, answer.notes);
    return answer;
  }
  const matrix::JobReport report = job.run();
  std::optional<StagedText> trace;
  if (!options.trace.empty()) {
    const std::string name = options.name.value_or(options.assignments ? "matrix" : options.job_file.stem().string());
    std::ostringstream bytes;
    write_workload(matrix::workload_of(workers.stages(), {name, options.queue, "default"}, started_ms), bytes);
    trace.emplace(options.trace, bytes.view());
  }
  progress.update(1);
  job.publish();
  if (trace) trace->publish();
  report_matrix_run(report, workers, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                    answer);
  return answer;
}

MatrixAnswer matrix_info(const fs::path& path, const std::vector<std::string>& settings,
                         const MatrixResources& resources, const Progress& progress) {
  matrix::FileName name{path};
  for (const std::string& text : settings) {
    const auto [key, value] = split_setting(text, "--meta", "KEY=VALUE");
    name.settings.push_back({lower_case(key), value, "--meta"});
  }
  const matrix::MatrixFile file = matrix::describe(name);
  MatrixAnswer answer;
  matrix::Workers workers = workers_for(resources, progress);
  const auto side = resources.block_size.value_or(
      static_cast<std::int32_t>(file.meta.rows_in_block.value_or(matrix::kUsualBlockSize)));
  const std::shared_ptr<const matrix::Source> source = matrix::open_matrix({file, side, workers, answer.notes});
  report_matrix_file(file, *source, matrix::count_nonzeros(*source, workers), answer);
  return answer;
}

std::string matrix_reference() { return matrix::reference_page(); }

}  // namespace yardage
