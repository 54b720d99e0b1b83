#include "app/load_workload.h"

#include <algorithm>
#include <array>
#include <format>
#include <initializer_list>
#include <utility>

#include "base/error.h"
#include "base/words.h"
#include "conf/keys.h"
#include "plan/shaping.h"
#include "plan/study.h"
#include "trace/formats.h"
#include "workload/merge.h"

namespace yardage {
namespace {

constexpr std::string_view kSubmitUnitKey = "yardage.wtf.submit-unit";
constexpr std::string_view kMemoryUnitKey = "yardage.wtf.memory-unit";
constexpr std::string_view kTaskTimeUnitKey = "yardage.synth.task-time-unit";
constexpr std::string_view kShortJobGrowthKey = "yardage.log.short-job-growth";
constexpr std::array<std::pair<std::string_view, std::int64_t SwimModel::*>, 4> kSwimKeys = {
    {{"yardage.swim.map-input-mb", &SwimModel::map_input_mb},
     {"yardage.swim.reduce-input-mb", &SwimModel::reduce_input_mb},
     {"yardage.swim.mb-per-second", &SwimModel::mb_per_second},
     {"yardage.swim.task-overhead-ms", &SwimModel::task_overhead_ms}}};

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

SwimModel swim_model(const Properties& properties) {
  SwimModel model;
  for (const auto& [key, value] : kSwimKeys)
    model.*value = properties.get_between(key, model.*value, value == &SwimModel::task_overhead_ms ? 0 : 1, INT32_MAX);
  return model;
}

void refuse_url(const std::filesystem::path& trace) {
  if (std::error_code ignored; !trace.native().contains("://") || std::filesystem::exists(trace, ignored)) return;
  throw InputError(trace.string(), "is a URL, and only local files are read",
                   trace.native().starts_with("http") ? "Save a ResourceManager's records with yardage capture"
                                                      : "Copy it here first, as with hdfs dfs -get");
}

std::string first_fault(const Notes& notes) {
  const auto skipped =
      std::ranges::find_if(notes.warnings, [](const std::string& warning) { return warning.starts_with("Skipped "); });
  return skipped == notes.warnings.end() ? "Check the trace's format" : *skipped;
}

void require_jobs(const Workload& workload, const WorkloadOptions& options) {
  const ClusterHint& cluster = workload.cluster;
  const bool topology = !cluster.topology.empty() || !cluster.nodes.empty() || !cluster.settings.empty();
  if (!workload.jobs.empty() || (topology && options.allow_no_jobs)) return;
  const std::vector<std::string> names(options.traces.begin(), options.traces.end());
  if (const std::uint64_t invalid = workload.adjustments.invalid_records; invalid > 0) {
    throw InputError(
        list_some(names),
        std::format("no job is left after skipping {}", count_of(static_cast<std::int64_t>(invalid), "invalid record")),
        first_fault(workload.notes));
  }
  std::string cause = !topology                  ? "there is no job with a task to replay"
                      : cluster.topology.empty() ? "there is a cluster but no job"
                                                 : "there is a topology but no job";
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
  std::vector<std::string> keys(shaping_key::kAll.begin(), shaping_key::kAll.end());
  for (const std::string_view key : {kSubmitUnitKey, kMemoryUnitKey, kTaskTimeUnitKey, kShortJobGrowthKey})
    keys.emplace_back(key);
  for (const auto& [key, value] : kSwimKeys) keys.emplace_back(key);
  return keys;
}

void for_each_source(const WorkloadOptions& options, const Properties& properties, const Progress& progress,
                     Notes& notes, const std::function<void(const Source&, const ReadOptions&)>& read) {
  const TraceFormat* const chosen = find_format(options.format);
  if (chosen == nullptr && !options.format.empty()) {
    throw InputError("--format", std::format("\"{}\" is not a format", printable(options.format)),
                     "Choose among " + list_some(trace_format_names()));
  }
  for (const std::filesystem::path& trace : options.traces) refuse_url(trace);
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
      .zone = read_time_zone(properties),
      .counts_gpus = std::ranges::contains(properties.get_list(key::kResourceTypes), "yarn.io/gpu"),
      .short_job_growth = properties.get_between(kShortJobGrowthKey, ReadOptions().short_job_growth, 1, 1000),
      .swim = swim_model(properties),
      .progress = {progress.stop, on_update}};
  for (const Source& source : sources) {
    on_update(0);
    read(source, read_options);
    ++done;
  }
}

std::shared_ptr<const Workload> load_workload(const WorkloadOptions& options, const Properties& properties,
                                              const Progress& progress) {
  read_shaping(properties, kMaxTimeMs);  // What is mistyped is refused before a large trace is read.
  if (options.at_hand) return options.at_hand;
  std::vector<Workload> parts;
  Notes notes;
  for_each_source(options, properties, progress, notes, [&](const Source& source, const ReadOptions& read_options) {
    parts.push_back(read_source(source, read_options));
  });
  Workload workload = merge(std::move(parts));
  workload.notes.append(notes);
  std::erase_if(workload.cluster.settings, [](const auto& setting) { return !is_site_setting(setting.first); });
  require_jobs(workload, options);
  return std::make_shared<const Workload>(std::move(workload));
}

std::shared_ptr<const Workload> load_shaped_workload(const WorkloadOptions& options, const Properties& properties,
                                                     std::uint64_t seed, const Progress& progress) {
  return shaped(load_workload(options, properties, progress), properties, seed);
}

std::optional<Workload> load_site_records(const std::filesystem::path& path) {
  if (std::error_code left_to_caller; std::filesystem::is_other(path, left_to_caller)) return std::nullopt;
  const auto is_record = [](const TraceFormat* format) {
    return format == find_format("rm-rest") || format == find_format("rm-log");
  };
  std::vector<Source> sources;
  try {
    Notes ignored;
    for (const Source& source : find_sources({&path, 1}, nullptr, ignored)) {
      if (is_record(source.format)) sources.push_back(source);
    }
  } catch (const InputError&) {
    return std::nullopt;  // The caller's own reader says what is wrong with it.
  }
  if (sources.empty()) return std::nullopt;
  std::vector<Workload> parts;
  parts.reserve(sources.size());
  for (const Source& source : sources) parts.push_back(read_source(source, {.zone = TimeZone()}));
  return merge(std::move(parts));
}

}  // namespace yardage
