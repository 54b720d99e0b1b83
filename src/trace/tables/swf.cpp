// The Standard Workload Format, and the Grid Workloads Archive's, whose first fields are the same.
#include <algorithm>
#include <cmath>
#include <map>

#include "base/numbers.h"
#include "base/words.h"
#include "trace/tables/gwf_workflows.h"
#include "trace/tables/rows.h"
#include "trace/tables/tables.h"

namespace yardage {
namespace {

constexpr std::size_t kSwfFields = 18;
constexpr std::size_t kGwfFields = 29;
constexpr double kMaxSeconds = static_cast<double>(kMaxTimeMs) / kSecondMs / 3;

enum Field : std::uint8_t {
  kId,
  kSubmit,
  kWait,
  kRunTime,
  kProcessors,
  kRequested = 7,
  kStatus = 10,
  kUser,
  kGroup,
  kProgram,
  kQueue
};

// Both formats allow any blanks between cells. But a cell of GWF may hold commas, or spaces if tabs part the cells.
Cells cells_of(std::string_view row, std::size_t fields) {
  const char separator = likely_separator(row);
  Cells cells = split_cells(row, separator);
  if (separator == ' ' || cells.size() == fields) return cells;
  Cells words = split_cells(row, ' ');
  return separator == '\t' || words.size() > cells.size() ? words : cells;
}
bool begins_with_numbers(const Cells& cells) {
  return cells.size() > kQueue &&
         std::ranges::all_of(std::span(cells).subspan(kSubmit, kProcessors), [](const std::string& cell) {
           return parse_number<double>(cell.substr(0, cell.find(','))).has_value();
         });
}
bool has_rows_of(std::string_view head, std::size_t fields) {
  return std::ranges::any_of(first_lines(head, ";#"), [&](std::string_view line) {
    const Cells cells = cells_of(line, fields);
    return cells.size() == fields && begins_with_numbers(cells);
  });
}

class ArchiveReader {
 public:
  ArchiveReader(Reading& reading, bool grid) : reading_(reading), builder_(reading.builder), grid_(grid) {}

  void read(std::string_view row) {
    if (trimmed(row).starts_with(';') || trimmed(row).starts_with('#'))
      return read_comment(split_cells(trimmed(row).substr(1), ' '));
    const Cells cells = cells_of(row, grid_ ? kGwfFields : kSwfFields);
    // A title, or a row of headings.
    if (!begun_ && !begins_with_numbers(cells) && !parse_number<double>(cells.front())) return;
    begun_ = true;
    const auto time_ms = [&](Field field, std::string_view name) {
      return std::llround(number_in_cell(cells, field, name, kMaxSeconds) * kSecondMs);
    };
    const TimeMs submit_ms = time_ms(kSubmit, "submit time");
    const TimeMs wait_ms = time_ms(kWait, "wait time");
    const TimeMs run_ms = time_ms(kRunTime, "run time");
    double cores = number_in_cell(cells, kProcessors, "number of processors", kMaxNodeSize);
    if (cores <= 0) cores = number_in_cell(cells, kRequested, "number of processors requested", kMaxNodeSize);
    const double status = number_in_cell(cells, kStatus, "status", kMaxNodeSize);
    if (cells.size() <= kQueue)
      throw BadRecord("the row ends before its queue", "Complete it, or leave it out with --skip-invalid");
    // Statuses 2 to 4 are the parts of a job that was swapped out, which has a row of its own.
    const bool part = !grid_ && status >= 2 && status <= 4;
    if (submit_ms < 0 || run_ms < 0 || part) {
      ++left_out_;
      return;
    }
    unknown_cores_ += cores <= 0 ? 1 : 0;
    reading_.require_room(1, 1);
    const auto name = [&](Field field) { return cells[field] == "-1" ? kNoName : builder_.name(cells[field]); };
    const auto queue = queue_names_.find(cells[kQueue]);
    builder_.add_job({.id = cells[kId],
                      // The same program of the same user is a recurring job.
                      .name = name(kProgram) == kNoName
                                  ? kNoName
                                  : builder_.name(std::format("user{}-program{}", cells[kUser], cells[kProgram])),
                      .queue = queue == queue_names_.end() ? name(kQueue) : builder_.name(queue->second),
                      .user = name(kUser) == kNoName ? builder_.name(kDefaultUser) : name(kUser),
                      .group = name(kGroup),
                      .master = MasterKind::kWorkflow,
                      .submit_ms = submit_ms});
    builder_.add_stage(builder_.request(
        {.size = Resources::of(kUnstated, std::llround(std::max(std::ceil(cores), 1.0))), .divisible = true}));
    builder_.add_task(run_ms);
    ObservedJob observed{.outcome = status == 0   ? Outcome::kFailed
                                    : status == 5 ? Outcome::kKilled
                                                  : Outcome::kSucceeded};
    if (wait_ms >= 0) observed = {submit_ms + wait_ms, submit_ms + wait_ms + run_ms, observed.outcome};
    builder_.set_observed(observed);
  }

  void finish() {
    reading_.warn(left_out_, "row", "left out {} with no submit or run time, or for a part of a job.");
    reading_.assume(unknown_cores_, "job", "gave 1 core to {} with no stated processors.");
    reading_.shift_to_first_submission();
  }

 private:
  // As "Queue: 1 batch".
  void read_comment(const Cells& words) {
    if (words.size() == 3 && words[0] == "Queue:") queue_names_[words[1]] = words[2];
  }

  Reading& reading_;
  WorkloadBuilder& builder_;
  bool grid_;
  bool begun_ = false;
  std::map<std::string, std::string> queue_names_;
  std::uint64_t left_out_ = 0;
  std::uint64_t unknown_cores_ = 0;
};

}  // namespace

bool is_swf(std::string_view head) { return has_rows_of(head, kSwfFields); }

bool is_gwf(std::string_view head) {
  return has_rows_of(head, kGwfFields) || std::ranges::any_of(first_lines(head), GwfWorkflows::is_header);
}

void read_swf(Reading& reading) {
  ArchiveReader reader(reading, false);
  for_each_row(reading, [&](std::string_view row, std::int64_t /*line*/) { reader.read(row); });
  reader.finish();
}

void read_gwf(Reading& reading) {
  ArchiveReader archive(reading, true);
  std::optional<GwfWorkflows> workflows;
  for_each_row(reading, [&](std::string_view row, std::int64_t line) {
    if (workflows) return workflows->read(row, line);
    reading.builder.workload().jobs.empty() && GwfWorkflows::is_header(row) ? void(workflows.emplace(row))
                                                                            : archive.read(row);
  });
  workflows ? workflows->finish(reading) : archive.finish();
}

}  // namespace yardage
