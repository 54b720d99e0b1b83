#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "base/time.h"

namespace yardage {

using Row = std::uint32_t;

// What WTF stores for a value that is not known. A null reads as this too.
inline constexpr std::int64_t kUnknown = -1;

// The tasks of some workflows, by column. A column that the trace lacks is empty or holds kUnknown.
struct TaskTable {
  std::vector<std::int64_t> id;
  std::vector<std::int64_t> workflow;
  std::vector<std::int64_t> submit;  // In `submit_unit_ms`.
  std::vector<std::int64_t> runtime_ms;
  std::vector<std::int64_t> wait_ms;
  std::vector<std::int64_t> user;
  std::vector<std::int64_t> group;
  std::vector<double> cores;
  std::vector<double> memory;  // In `memory_unit_mb`.
  std::vector<double> gpus;
  std::vector<std::int64_t> deadline_ms;
  TimeMs submit_unit_ms = 1;
  double memory_unit_mb = 1;

  // Where a trace has text for these, the numbers above are only for finding tasks.
  std::vector<std::string> names;  // By row.
  std::string workflow_id;         // Of a trace with one workflow.
  std::string workflow_name;

  // The ids of each task's parents or, in a trace that lists none, of its children.
  bool links_are_children = false;
  std::vector<std::int64_t> links;
  std::vector<std::uint32_t> links_end;

  // Where a row is in the trace, for a message.
  std::function<std::string(Row)> locate;

  std::size_t size() const { return id.size(); }
  std::span<const std::int64_t> links_of(Row row) const {
    const std::uint32_t begin = row == 0 ? 0 : links_end[row - 1];
    return std::span(links).subspan(begin, links_end[row] - begin);
  }
  std::string name_of(Row row) const { return names.empty() ? std::to_string(id[row]) : names[row]; }
  // Rows by workflow and then by id, so that their order in the trace makes no difference.
  std::vector<Row> sorted_rows() const;
  // The sorted rows of each workflow in turn.
  auto by_workflow(std::span<const Row> rows) const {
    return std::views::chunk_by(rows, [this](Row left, Row right) { return workflow[left] == workflow[right]; });
  }
  // Where a task is among the sorted rows of its workflow.
  std::optional<std::size_t> place_of(std::int64_t task, std::span<const Row> rows) const {
    // Most traces number a workflow's tasks without gaps.
    const std::size_t guess = static_cast<std::size_t>(task) - static_cast<std::size_t>(id[rows.front()]);
    if (guess < rows.size() && id[rows[guess]] == task) return guess;
    const auto found = std::ranges::lower_bound(rows, task, {}, [&](Row row) { return id[row]; });
    if (found == rows.end() || id[*found] != task) return std::nullopt;
    return found - rows.begin();
  }
};

class Reading;

// Makes a job of each workflow. `rows` are the table's sorted rows.
void add_workflows(Reading& reading, const TaskTable& table, std::span<const Row> rows);

}  // namespace yardage
