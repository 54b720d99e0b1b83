#include "app/load_workload.h"

#include <algorithm>
#include <format>
#include <initializer_list>
#include <utility>

#include "base/error.h"
#include "base/words.h"
#include "trace/formats.h"
#include "workload/merge.h"

namespace yardage {
namespace {

constexpr std::string_view kSubmitUnitKey = "yardage.wtf.submit-unit";
constexpr std::string_view kMemoryUnitKey = "yardage.wtf.memory-unit";
constexpr std::string_view kTaskTimeUnitKey = "yardage.synth.task-time-unit";

// The first choice is the default.
template <typename T>
T choose(const Properties& properties, std::string_view key,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
  const std::string given = properties.get_trimmed(key, choices.begin()->first);
  std::vector<std::string> words;
  for (const auto& [word, value] : choices) {
    if (lower_case(given) == word) return value;
    words.emplace_back(word);
  }
  throw InputError(properties.place(key), std::format("{} is \"{}\"", key, printable(given)),
                   "Choose among " + list_some(words));
}

TimeUnit time_unit(const Properties& properties, std::string_view key) {
  return choose<TimeUnit>(properties, key,
                          {{"auto", TimeUnit::kAuto}, {"s", TimeUnit::kSeconds}, {"ms", TimeUnit::kMilliseconds}});
}

// A name for any other class is left out, so that its jobs are reported.
std::map<std::string, MasterKind, std::less<>> master_names(const Properties& properties) {
  constexpr std::string_view kPrefix = "yarn.sls.am.type.";
  std::map<std::string, MasterKind, std::less<>> names;
  for (const std::string& key : properties.keys_with_prefix(kPrefix)) {
    for (const auto& [type, kind] :
         {std::pair(".MRAMSimulator", MasterKind::kMapReduce), std::pair(".StreamAMSimulator", MasterKind::kStream),
          std::pair(".DAGAMSimulator", MasterKind::kDag)}) {
      if (properties.get_trimmed(key, "").ends_with(type)) names[key.substr(kPrefix.size())] = kind;
    }
  }
  return names;
}

void require_jobs(const Workload& workload, const WorkloadOptions& options) {
  const bool topology = !workload.cluster.topology.empty();
  if (!workload.jobs.empty() || (topology && options.allow_no_jobs)) return;
  const std::vector<std::string> names(options.traces.begin(), options.traces.end());
  if (const std::uint64_t invalid = workload.adjustments.invalid_records; invalid > 0) {
    throw InputError(
        list_some(names),
        std::format("no job is left after skipping {}", count_of(static_cast<std::int64_t>(invalid), "invalid record")),
        "Check the trace's format; yardage inspect shows its first fault");
  }
  std::string cause = topology ? "there is a topology but no job" : "there is no job with a task to replay";
  if (!workload.notes.warnings.empty()) cause += std::format(" ({})", workload.notes.warnings.front());
  throw InputError(list_some(names), cause, "Name a trace that holds jobs");
}

}  // namespace

std::vector<std::string> trace_format_names() {
  std::vector<std::string> names;
  for (const TraceFormat& format : trace_formats()) names.emplace_back(format.name);
  return names;
}

std::vector<std::string> workload_setting_keys() {
  return {std::string(kSubmitUnitKey), std::string(kMemoryUnitKey), std::string(kTaskTimeUnitKey)};
}

void for_each_source(const WorkloadOptions& options, const Properties& properties, const Progress& progress,
                     Notes& notes, const std::function<void(const Source&, const ReadOptions&)>& read) {
  const TraceFormat* const chosen = find_format(options.format);
  if (chosen == nullptr && !options.format.empty()) {
    throw InputError("--format", std::format("\"{}\" is not a format", printable(options.format)),
                     "Choose among " + list_some(trace_format_names()));
  }
  const std::vector<Source> sources = find_sources(options.traces, chosen, notes);
  double done = 0;
  const auto on_update = [&](double fraction) {
    progress.update((done + fraction) / static_cast<double>(sources.size()));
  };
  const ReadOptions read_options{
      .skip_invalid = options.skip_invalid,
      .wtf_submit_unit = time_unit(properties, kSubmitUnitKey),
      .wtf_memory_unit_mb = choose<double>(properties, kMemoryUnitKey,
                                           {{"mb", 1}, {"b", 0x1p-20}, {"kb", 0x1p-10}, {"gb", 0x1p10}, {"none", 0}}),
      .synth_task_time_unit = time_unit(properties, kTaskTimeUnitKey),
      .master_names = master_names(properties),
      .estimator_interval_ms = properties.get_between(kEstimatorIntervalKey, 5, 1, kDayMs / kSecondMs) * kSecondMs,
      .progress = {progress.stop, on_update}};
  for (const Source& source : sources) {
    on_update(0);
    read(source, read_options);
    ++done;
  }
}

Workload load_workload(const WorkloadOptions& options, const Properties& properties, const Progress& progress) {
  std::vector<Workload> parts;
  Notes notes;
  for_each_source(options, properties, progress, notes, [&](const Source& source, const ReadOptions& read_options) {
    parts.push_back(read_source(source, read_options));
  });
  Workload workload = merge(std::move(parts));
  workload.notes.append(notes);
  require_jobs(workload, options);
  return workload;
}

}  // namespace yardage
