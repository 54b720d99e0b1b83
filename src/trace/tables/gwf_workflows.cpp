#include "trace/tables/gwf_workflows.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/words.h"

namespace yardage {

bool GwfWorkflows::is_header(std::string_view row) {
  const GwfWorkflows table(row);
  return std::ranges::all_of(std::array{"workflowid", "jobid", "submittime", "runtime"},
                             [&](std::string_view name) { return table.column(name) < table.headings_.size(); });
}

GwfWorkflows::GwfWorkflows(std::string_view header)
    : separator_(likely_separator(header)), headings_(split_cells(header, separator_)) {
  for (std::string& heading : headings_) heading = plain_heading(heading);
}

std::size_t GwfWorkflows::column(std::string_view plain_name) const {
  return std::ranges::find(headings_, plain_name) - headings_.begin();
}

void GwfWorkflows::read(std::string_view row, std::int64_t line) {
  constexpr double kMostId = 0x1p53;
  if (trimmed(row).starts_with('#')) return;
  const Cells cells = split_cells(row, separator_);
  const auto number = [&](std::string_view name, double most) {
    return number_in_cell(cells, column(plain_heading(name)), name, most);
  };
  const auto time_ms = [&](std::string_view name) {
    return std::llround(number(name, static_cast<double>(kMaxTimeMs) / kSecondMs) * kSecondMs);
  };
  const auto cores_in = [&](std::string_view name) {
    return column(plain_heading(name)) < headings_.size() ? number(name, kMaxNodeSize) : kUnknown;
  };
  // All is read before any is kept, since the row may be skipped.
  const auto [workflow, task, submit_ms, run_ms] =
      std::array{std::llround(number("WorkflowID", kMostId)), std::llround(number("JobID", kMostId)),
                 time_ms("SubmitTime"), time_ms("RunTime")};
  const double cores = cores_in("NProcs") > 0 ? cores_in("NProcs") : cores_in("ReqNProcs");
  std::vector<std::int64_t> parents;
  for (std::size_t place = column("dependencies"); place < cells.size(); ++place) {
    const Cells ids = split_cells(cells[place], ' ');
    for (std::size_t id = 0; id < ids.size(); ++id)
      parents.push_back(std::llround(number_in_cell(ids, id, "dependency", kMostId)));
    if (separator_ != ' ') break;
  }
  table_.workflow.push_back(workflow);
  table_.id.push_back(task);
  table_.submit.push_back(submit_ms);
  table_.runtime_ms.push_back(run_ms);
  table_.cores.push_back(cores);
  table_.links.insert(table_.links.end(), parents.begin(), parents.end());
  table_.links_end.push_back(static_cast<std::uint32_t>(table_.links.size()));
  lines_.push_back(line);
}

void GwfWorkflows::finish(Reading& reading) {
  table_.locate = [&](Row row) { return std::format("{}:{}", reading.path.string(), lines_[row]); };
  if (column("dependencies") == headings_.size())
    reading.warn(R"(no heading is "Dependencies", so no task waits for another.)");
  add_workflows(reading, table_, table_.sorted_rows());
}

}  // namespace yardage
