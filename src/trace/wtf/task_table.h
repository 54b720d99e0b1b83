#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "base/progress.h"

namespace yardage {

using Row = std::uint32_t;

// The columns that a replay needs, from all of a trace's part files. One that a file lacks holds kUnknown.
struct TaskTable {
  std::vector<std::int64_t> id;
  std::vector<std::int64_t> workflow;
  std::vector<std::int64_t> submit;  // Meant to be milliseconds.
  std::vector<std::int64_t> runtime_ms;
  std::vector<std::int64_t> wait_ms;
  std::vector<std::int64_t> user;
  std::vector<std::int64_t> group;
  std::vector<double> cores;
  std::vector<double> memory;

  // The ids of each task's parents or, in a trace that lists none, of its children.
  bool links_are_children = false;
  std::vector<std::int64_t> links;
  std::vector<std::uint32_t> links_end;

  std::vector<std::filesystem::path> parts;
  std::vector<Row> parts_end;

  std::size_t size() const { return id.size(); }
  std::span<const std::int64_t> links_of(Row row) const {
    const std::uint32_t begin = row == 0 ? 0 : links_end[row - 1];
    return std::span(links).subspan(begin, links_end[row] - begin);
  }
  // The part file and the row in it, with the workflow and the task.
  std::string place(Row row) const;
};

TaskTable read_task_table(const std::filesystem::path& trace, const Progress& progress);

}  // namespace yardage
