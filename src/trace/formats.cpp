#include "trace/formats.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <string>

#include "base/input_file.h"
#include "base/words.h"
#include "model/workload_bytes.h"
#include "trace/history/history.h"
#include "trace/logs/logs.h"
#include "trace/reading.h"
#include "trace/rest/rest.h"
#include "trace/rumen/rumen.h"
#include "trace/sls/sls.h"
#include "trace/source.h"
#include "trace/synth/synth.h"
#include "trace/tables/tables.h"
#include "trace/topology.h"
#include "trace/workflow/workflow.h"
#include "trace/writing.h"
#include "trace/wtf/wtf.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

// Enough to pass the job properties with which a Rumen record may begin.
constexpr std::size_t kHeadBytes = 1 << 20;
constexpr std::size_t kMagicBytes = 256;
constexpr std::size_t kFirstBytes = 1 << 14;  // Most files of no known format are small.

constexpr std::string_view kTopologyKey = "children";

std::string head_of(const fs::path& path, std::size_t bytes = kHeadBytes) {
  InputFile file(path, InputFile::Cut::kIsItsEnd);
  std::string head;
  for (std::size_t size = std::min(bytes, kFirstBytes), filled = 0; filled < bytes; size = std::min(bytes, 16 * size)) {
    head.resize(size);
    filled += file.read(std::span(head).subspan(filled));
    if (filled < size) return head.substr(0, filled);
  }
  return head;
}

struct FirstKey {
  const TraceFormat* format = nullptr;
  std::string_view key;
};

FirstKey first_known_key(std::string_view head) {
  int keys = 0;
  for (std::size_t colon = head.find(':'); colon != std::string_view::npos; colon = head.find(':', colon + 1)) {
    std::string_view before = head.substr(0, head.substr(0, colon).find_last_not_of(" \t\r\n") + 1);
    if (!before.ends_with('"')) continue;
    before.remove_suffix(1);
    const std::string_view key = before.substr(before.rfind('"') + 1);
    // A topology's root has only a name beside its children. Further in, the key is some other format's.
    if (++keys > 2 && key == kTopologyKey) continue;
    for (const TraceFormat& format : trace_formats()) {
      const auto known = std::ranges::find(format.json_keys, key);
      if (known != format.json_keys.end()) return {&format, *known};
    }
  }
  return {};
}

[[noreturn]] void refuse_unknown(const fs::path& path, std::string_view head) {
  std::string again(head.size() + 1, '\0');
  InputFile(path).read(again);  // Refuses a compressed file that is cut short.
  if (trimmed(head).empty()) throw InputError(path.string(), "the file is empty", "Name a trace that holds jobs");
  if (head.starts_with("PK\3\4") || head.substr(std::min<std::size_t>(257, head.size())).starts_with("ustar")) {
    throw InputError(path.string(), "this is an archive of files, or a workbook",
                     "Unpack it and name the trace inside, or save it as CSV");
  }
  if (head.substr(0, 4).contains('\0') &&
      (head.contains('{') || head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"))) {
    throw InputError(path.string(), "this looks like UTF-16 text, and a trace must be UTF-8", "Save it as UTF-8");
  }
  if (head.contains("\"rack\"") && head.contains("\"nodes\"")) {
    throw InputError(path.string(), "this is a list of nodes, not a trace", "Give it with --nodes");
  }
  throw InputError(path.string(), "this is not a trace in a known format",
                   "See docs/workloads.md for the formats, or choose one with --format");
}

bool is_sls_file(const fs::path& path) {
  return fs::is_regular_file(path) && first_known_key(head_of(path)).format == find_format("sls");
}

bool is_run_folder(const fs::path& folder) { return fs::exists(folder / kSavedWorkloadName); }

void read_run(Reading& reading) { reading.builder.workload() = read_workload(reading.path / kSavedWorkloadName); }

Notes write_saved(const Workload& workload, const fs::path& path, const Progress& /*progress*/) {
  std::ofstream file(path, std::ios::binary);
  write_workload(workload, file);
  close_written(file, path);
  return {};
}

bool is_saved(std::string_view start) { return start.starts_with(kSavedWorkloadMagic); }

const TraceFormat* format_of_head(std::string_view head) {
  // No text has a zero byte, and an archive of text files does.
  head = head.substr(0, head.find('\0'));
  const std::size_t first = head.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  for (const TraceFormat& format : trace_formats()) {
    if (format.is_head != nullptr && first < head.size() && head[first] != '{' && format.is_head(head)) return &format;
  }
  // In a log whose keys were reordered, the first event's name may lie far in.
  return is_spark_log(head) ? find_format("spark") : first_known_key(head).format;
}

}  // namespace

std::span<const TraceFormat> trace_formats() {
  static const std::array<TraceFormat, 18> formats = {{
      {"sls",
       {"num.nodes", "am.type", "job.id", "job.start.ms", "job.queue.name", "job.tasks"},
       read_sls,
       write_sls,
       is_sls_file},
      {"rumen", {"jobID", "mapTasks", "reduceTasks", kTopologyKey}, read_rumen},
      {"synth", {"num_jobs", "rand_seed", "workloads"}, read_synth},
      {.name = "run", .read = read_run, .is_folder = is_run_folder},
      {.name = "workload",
       .read = [](Reading& reading) { reading.builder.workload() = read_workload(reading.path); },
       .write = write_saved,
       .may_replace =
           [](const fs::path& path) { return fs::is_regular_file(path) && is_saved(head_of(path, kMagicBytes)); },
       .has_magic = is_saved},
      {.name = "spark",
       .read = read_spark,
       .has_magic = is_spark_log,
       .joins_files = true,
       .is_companion = [](std::string_view name) { return name.starts_with("appstatus_"); }},
      {.name = "jhist",
       .read = read_jhist,
       .has_magic = is_jhist,
       .joins_files = true,
       .is_companion = [](std::string_view name) { return name.contains(kJobConfSuffix); }},
      {.name = "rm-rest", .read = read_rest, .has_magic = is_rest_reply, .joins_files = true},
      {.name = "opendc", .read = read_opendc, .is_file = is_opendc_table, .is_folder = is_opendc_folder},
      {.name = "wtf",
       .read = read_wtf,
       .write = write_wtf,
       .may_replace = is_written_wtf,
       .has_magic = [](std::string_view start) { return start.starts_with(kParquetMagic); },
       .is_folder = is_wtf_folder},
      {.name = "rm-log",
       .read = read_manager_log,
       .is_head = is_manager_log,
       .scan = scan_manager_log,
       .joins_files = true},
      {.name = "estimator", .read = read_estimator_log, .is_head = is_estimator_log, .scan = scan_estimator_log},
      {"wfformat", {"schemaVersion", "workflow"}, read_wfformat},
      {"dynoyarn", {"amResourceRequest", "resourceRequestSpecs"}, read_dynoyarn},
      {.name = "gwf", .read = read_gwf, .is_head = is_gwf},
      {.name = "swf", .read = read_swf, .is_head = is_swf},
      {.name = "swim", .read = read_swim, .is_head = is_swim},
      {.name = "csv", .read = read_job_sheet, .is_head = is_job_sheet},
  }};
  return formats;
}

const TraceFormat* find_format(std::string_view name) {
  const auto found = std::ranges::find(trace_formats(), name, &TraceFormat::name);
  return found == trace_formats().end() ? nullptr : &*found;
}

const TraceFormat* format_of_file(const fs::path& file) {
  const std::string start = head_of(file, kMagicBytes);
  for (const TraceFormat& format : trace_formats()) {
    if (format.has_magic != nullptr && format.has_magic(start)) return &format;
    if (format.is_file != nullptr && format.is_file(file, start)) return &format;
  }
  return format_of_head(head_of(file));
}

const TraceFormat* format_of_folder(const fs::path& folder) {
  for (const TraceFormat& format : trace_formats()) {
    if (format.is_folder != nullptr && format.is_folder(folder)) return &format;
  }
  return nullptr;
}

const TraceFormat& recognise_format(const fs::path& path) {
  std::error_code left_to_opening;
  const fs::file_status status = fs::status(path, left_to_opening);
  if (const TraceFormat* format = fs::is_directory(status) ? format_of_folder(path) : nullptr) return *format;
  if (fs::is_other(status)) {
    throw InputError(path.string(), "a pipe can be read only once, so its format cannot be recognised first",
                     "Name the format with --format");
  }
  const TraceFormat* format = format_of_file(path);
  if (format == nullptr) refuse_unknown(path, head_of(path));
  return *format;
}

Workload read_trace(const fs::path& path, const TraceFormat& format, const ReadOptions& options) {
  return read_source({&format, path, {path}}, options);
}

std::optional<std::vector<Host>> read_topology(const fs::path& path) {
  std::error_code left_to_caller;
  if (!fs::is_regular_file(path, left_to_caller)) return std::nullopt;
  const FirstKey first = first_known_key(head_of(path));
  if (first.key != kTopologyKey) return std::nullopt;
  return read_trace(path, *first.format, {}).cluster.topology;
}

}  // namespace yardage
