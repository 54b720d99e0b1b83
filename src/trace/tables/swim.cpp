// SWIM's samples of Facebook's clusters, which give each job's bytes and nothing of its tasks.
#include <algorithm>
#include <cmath>

#include "base/numbers.h"
#include "trace/sls/terms.h"
#include "trace/tables/rows.h"
#include "trace/tables/tables.h"

namespace yardage {
namespace {

enum Field : std::uint8_t { kId, kSubmit, kGap, kInput, kShuffle, kOutput, kPath, kOutputPath };

Cells cells_of(std::string_view row) { return split_cells(row, likely_separator(row)); }

bool is_count(const std::string& cell) { return parse_number<double>(cell).has_value(); }

// SWIM's generator names its jobs "job0", "job1" and so on. It adds paths only if its source has them.
bool is_job(const Cells& cells) {
  return cells.size() > kOutput && cells.size() <= kOutputPath + 1 && lower_case(cells[kId]).starts_with("job") &&
         std::ranges::all_of(std::span(cells).subspan(kSubmit, kOutput), is_count);
}

void add_job(const Cells& cells, Reading& reading) {
  const SwimModel& model = reading.options.swim;
  const auto megabytes = [&](Field field, std::string_view name) {
    return std::max(number_in_cell(cells, field, name, 0x1p62), 0.0) * 0x1p-20;
  };
  const double submit_s = number_in_cell(cells, kSubmit, "submit time", static_cast<double>(kMaxTimeMs) / kSecondMs);
  if (submit_s < 0) throw BadRecord("the submit time is negative", "Give it in seconds from the trace's start");
  const double input_mb = megabytes(kInput, "input size");
  const double shuffle_mb = megabytes(kShuffle, "shuffle size");
  const double output_mb = megabytes(kOutput, "output size");
  const double reduces =
      shuffle_mb == 0 ? 0 : std::ceil((shuffle_mb + output_mb) / static_cast<double>(model.reduce_input_mb));
  // A job that generates data has as many maps as its output needs.
  const double map_output_mb = reduces > 0 ? shuffle_mb : output_mb;
  const double maps = std::ceil(std::max({input_mb / static_cast<double>(model.map_input_mb),
                                          map_output_mb / static_cast<double>(model.reduce_input_mb), 1.0}));
  reading.require_room(1, std::llround(maps + reduces));

  WorkloadBuilder& builder = reading.builder;
  builder.add_job({.id = cells[kId],
                   .name = cells.size() > kPath ? builder.name(cells[kPath]) : kNoName,
                   .user = builder.name(kDefaultUser),
                   .submit_ms = std::llround(submit_s * kSecondMs)});
  const auto add_phase = [&](StageKind kind, double tasks, double moved_mb) {
    const double task_ms = static_cast<double>(model.task_overhead_ms) +
                           moved_mb / tasks / static_cast<double>(model.mb_per_second) * kSecondMs;
    builder.add_stage(builder.request({.priority = default_priority(kind)}), kind);
    builder.add_tasks(std::llround(tasks), std::llround(std::min(task_ms, static_cast<double>(kMaxTimeMs))));
  };
  add_phase(StageKind::kMap, maps, input_mb + map_output_mb);
  if (reduces > 0) add_phase(StageKind::kReduce, reduces, shuffle_mb + output_mb);
}

}  // namespace

bool is_swim(std::string_view head) {
  return !is_job_sheet(head) &&
         std::ranges::any_of(first_lines(head), [](std::string_view line) { return is_job(cells_of(line)); });
}

void read_swim(Reading& reading) {
  for_each_row(reading, [&](std::string_view row, std::int64_t line) {
    const Cells cells = cells_of(row);
    if (row.starts_with('#') || cells.empty()) return;
    // A first job with a faulty cell still has numbers, which a title or a row of headings lacks.
    if (reading.builder.workload().jobs.empty() && std::ranges::count_if(cells, is_count) < 2) return;
    if (is_totals_label(cells[kId])) return reading.warn(std::format("left out line {}, which holds totals.", line));
    add_job(cells, reading);
  });
  const SwimModel& model = reading.options.swim;
  reading.assume(std::format(
      "SWIM gives only bytes. A map reads {} MB, a reduce moves {} MB, and a task takes {} ms and 1 s for each {} MB; "
      "yardage.swim.* sets these.",
      model.map_input_mb, model.reduce_input_mb, model.task_overhead_ms, model.mb_per_second));
  reading.shift_to_first_submission();
}

}  // namespace yardage
