// The native log of Hadoop's Resource Estimator: a line for each run, of eight fields. The first is the pipeline, the
// third the submission, the sixth the run, and the eighth its skyline, as "containers:second|containers:second|".
#include <ankerl/unordered_dense.h>

#include <algorithm>
#include <ranges>

#include "base/lines.h"
#include "base/numbers.h"
#include "base/words.h"
#include "trace/logs/logs.h"

namespace yardage {
namespace {

constexpr std::size_t kFields = 8;
constexpr Load kContainer = Load::of(1024, 1);  // Hadoop takes this size whatever the line says.
constexpr std::int64_t kMaxContainers = 100'000'000;
constexpr std::string_view kForm =
    "Write PIPELINE SIZE SUBMIT START FINISH RUN MEMORY containers:second|containers:second|";

// Hadoop parts them by white space, and a spreadsheet by commas or semicolons.
std::vector<std::string_view> fields_of(std::string_view line) {
  std::vector<std::string_view> fields;
  for (const std::string_view marks : {" \t\"", ",; \t\""}) {
    fields.clear();
    for (std::size_t first = line.find_first_not_of(marks); first != std::string_view::npos;) {
      const std::size_t end = line.find_first_of(marks, first);
      fields.push_back(line.substr(first, end - first));
      first = line.find_first_not_of(marks, end);
    }
    if (fields.size() == kFields && !fields.front().ends_with(',') && !fields.front().ends_with(';')) break;
  }
  return fields;
}

struct Sample {
  TimeMs time_ms = 0;
  std::int64_t containers = 0;
};

std::optional<Sample> parse_sample(std::string_view text) {
  const std::size_t colon = text.find(':');
  const auto containers = parse_number<std::int64_t>(text.substr(0, colon));
  const auto second = parse_number<std::int64_t>(text.substr(colon + 1));
  const bool valid = colon != std::string_view::npos && containers >= 0 && containers <= kMaxContainers &&
                     second >= 0 && second <= kMaxTimeMs / kSecondMs / 4;
  return valid ? std::optional(Sample{*second * kSecondMs, *containers}) : std::nullopt;
}

bool looks_like_run(const std::vector<std::string_view>& fields) {
  return fields.size() >= kFields && parse_sample(fields.back().substr(0, fields.back().find('|')));
}

// A sample lasts one interval, or until the next. The containers that came last are taken to leave first.
std::vector<JobRecord::Held> containers_of(std::vector<Sample> samples, TimeMs interval_ms) {
  std::ranges::stable_sort(samples, {}, &Sample::time_ms);
  std::vector<JobRecord::Held> ended;
  std::vector<JobRecord::Held> running;
  std::int64_t level = 0;
  const auto change_to = [&](std::int64_t containers, TimeMs time_ms) {
    if (containers > level) running.push_back({time_ms, 0, kContainer, containers - level});
    for (; level > containers; level -= ended.back().count) {
      JobRecord::Held& last = running.back();
      ended.push_back({last.start_ms, time_ms, kContainer, std::min(last.count, level - containers)});
      last.count -= ended.back().count;
      if (last.count == 0) running.pop_back();
    }
    level = containers;
  };
  for (std::size_t at = 0; at < samples.size(); ++at) {
    const TimeMs next_ms = at + 1 < samples.size() ? samples[at + 1].time_ms : kNever;
    if (next_ms == samples[at].time_ms) {
      throw BadRecord(std::format("second {} comes twice", next_ms / kSecondMs), "Give each second once");
    }
    change_to(samples[at].containers, samples[at].time_ms);
    if (samples[at].time_ms + interval_ms < next_ms) change_to(0, samples[at].time_ms + interval_ms);
  }
  return ended;
}

JobRecord parse_run(const std::vector<std::string_view>& fields, TimeMs interval_ms) {
  if (fields.size() != kFields) {
    throw BadRecord(std::format("the line has {}, not {}", count_of(std::ssize(fields), "field"), kFields),
                    std::string(kForm));
  }
  std::vector<Sample> samples;
  for (const std::string_view text : split_at(fields.back(), '|')) {
    if (text.empty()) continue;
    const std::optional<Sample> sample = parse_sample(text);
    if (!sample) throw BadRecord(std::format("\"{}\" is not containers:second", excerpt(text)), std::string(kForm));
    samples.push_back(*sample);
  }
  // Hadoop does not read this field, so it may hold anything.
  const TimeMs stated_ms = parse_number<TimeMs>(fields[2]).value_or(0);
  const TimeMs submit_ms = stated_ms >= 0 && stated_ms <= kMaxTimeMs * 3 / 4 ? stated_ms : 0;
  JobRecord record{.id = std::string(fields[5]),
                   .name = std::string(fields[0]),
                   .names_its_run = true,
                   .submit_ms = submit_ms,
                   .finish_ms = submit_ms,
                   .held = containers_of(std::move(samples), interval_ms)};
  for (JobRecord::Held& held : record.held) {
    held.start_ms += submit_ms;
    record.finish_ms = std::max(record.finish_ms, held.end_ms += submit_ms);
  }
  return record;
}

}  // namespace

bool is_estimator_log(std::string_view head) {
  constexpr int kLinesTried = 20;
  return std::ranges::any_of(head | std::views::split('\n') | std::views::take(kLinesTried), [](const auto& line) {
    return looks_like_run(fields_of(trimmed(std::string_view(line))));
  });
}

void scan_estimator_log(Reading& reading, const JobSink& sink) {
  LineReader lines(reading.path);
  bool began = false;
  std::uint64_t headings = 0;
  std::uint64_t in_spikes = 0;
  // The skylines that each run has had, by their hashes. A line that comes again is the same part.
  ankerl::unordered_dense::map<std::size_t, std::vector<std::size_t>> parts;
  const auto add = [&](const std::vector<std::string_view>& fields) {
    JobRecord record = parse_run(fields, reading.options.estimator_interval_ms);
    const std::hash<std::string_view> hash;
    std::vector<std::size_t>& known = parts[hash(std::format("{} {} {}", record.name, record.id, record.submit_ms))];
    record.part = static_cast<std::int32_t>(std::ranges::find(known, hash(fields.back())) - known.begin());
    if (record.part == std::ssize(known)) known.push_back(hash(fields.back()));
    const auto is_spike = [&](const JobRecord::Held& held) {
      return held.end_ms - held.start_ms == reading.options.estimator_interval_ms;
    };
    in_spikes += record.held.size() > 2 && std::ranges::all_of(record.held, is_spike) ? 1 : 0;
    sink(record);
  };
  while (const std::optional<std::string_view> line = lines.next()) {
    if (lines.number() % 256 == 0) reading.options.progress.update(lines.fraction_read());
    const std::vector<std::string_view> fields = fields_of(*line);
    if (fields.empty() || fields.front().starts_with('#')) continue;
    began |= line->contains('|') || looks_like_run(fields);
    headings += began ? 0 : 1;
    try {
      if (began) add(fields);
    } catch (const BadRecord& fault) {
      reading.reject([&] { return InputError(lines.place(), fault.what(), fault.remedy); });
    }
  }
  reading.warn(in_spikes, "run",
               "has {} in which no container lasts beyond one sample. If samples are further apart than "
               "resourceestimator.timeInterval, raise that.");
  reading.warn(headings, "line", "passed over {} above the first run.");
}

}  // namespace yardage
