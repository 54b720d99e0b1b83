#include "trace/workflow/workflow_graph.h"

#include <algorithm>
#include <format>
#include <numeric>

#include "base/words.h"

namespace yardage {

WorkflowGraph::WorkflowGraph(const TaskTable& table, std::span<const Row> rows)
    : parents_(resolve_links(table, rows)), children_(parents_.reversed()), levels_(rows.size()) {
  if (table.links_are_children) std::swap(parents_, children_);
  const std::vector<Task> cycle = find_cycle(assign_levels());
  if (cycle.empty()) return;
  std::vector<std::string> ids;
  ids.reserve(cycle.size());
  for (const Task task : cycle) ids.push_back(table.name_of(rows[task]));
  throw BadRow(rows[cycle.front()],
               cycle.size() == 1 ? "the task is its own parent, which is a cycle"
                                 : std::format("tasks {} wait for one another in a cycle", list_some(ids, 8)),
               "Remove an edge of the cycle, or leave the workflow out with --skip-invalid");
}

WorkflowGraph::Lists WorkflowGraph::resolve_links(const TaskTable& table, std::span<const Row> rows) {
  const auto id_of = [&](Row row) { return table.id[row]; };
  if (const auto twin = std::ranges::adjacent_find(rows, {}, id_of); twin != rows.end()) {
    throw BadRow(twin[1], "an earlier task of the workflow has the same id",
                 "Remove the repeated row or part file, or leave the workflow out with --skip-invalid");
  }
  Lists lists;
  lists.begins.reserve(rows.size() + 1);
  lists.begins.push_back(0);
  lists.tasks.reserve(2 * rows.size());
  for (const Row row : rows) {
    for (const std::int64_t id : table.links_of(row)) {
      const std::optional<std::size_t> place = table.place_of(id, rows);
      if (!place) {
        throw BadRow(row,
                     std::format("unknown {} {}: the workflow has no such task",
                                 table.links_are_children ? "child" : "parent", id),
                     "Check that no part file is missing, or leave the workflow out with --skip-invalid");
      }
      lists.tasks.push_back(static_cast<Task>(*place));
    }
    const auto first = lists.tasks.begin() + lists.begins.back();
    std::sort(first, lists.tasks.end());
    lists.tasks.erase(std::unique(first, lists.tasks.end()), lists.tasks.end());
    lists.begins.push_back(static_cast<std::uint32_t>(lists.tasks.size()));
  }
  return lists;
}

WorkflowGraph::Lists WorkflowGraph::Lists::reversed() const {
  Lists back{std::vector<std::uint32_t>(begins.size()), std::vector<Task>(tasks.size())};
  for (const Task task : tasks) ++back.begins[task];
  std::partial_sum(back.begins.begin(), back.begins.end(), back.begins.begin());
  // Each list fills from its end, which leaves `begins` at its start.
  for (auto from = static_cast<Task>(begins.size() - 1); from-- > 0;) {
    for (const Task to : of(from)) back.tasks[--back.begins[to]] = from;
  }
  return back;
}

std::vector<std::uint32_t> WorkflowGraph::assign_levels() {
  std::vector<std::uint32_t> parents_left(levels_.size());
  std::vector<Task> ready;
  ready.reserve(levels_.size());
  for (Task task = 0; task < levels_.size(); ++task) {
    parents_left[task] = static_cast<std::uint32_t>(parents_of(task).size());
    if (parents_left[task] == 0) ready.push_back(task);
  }
  while (!ready.empty()) {
    const Task task = ready.back();
    ready.pop_back();
    for (const Task child : children_of(task)) {
      levels_[child] = std::max(levels_[child], levels_[task] + 1);
      if (--parents_left[child] == 0) ready.push_back(child);
    }
  }
  return parents_left;
}

std::vector<WorkflowGraph::Task> WorkflowGraph::find_cycle(std::span<const std::uint32_t> parents_left) const {
  const auto blocked = std::ranges::find_if(parents_left, [](std::uint32_t left) { return left > 0; });
  if (blocked == parents_left.end()) return {};
  // A blocked task always has a blocked parent, so a walk up through them must meet itself.
  std::vector<Task> walk;
  std::vector<bool> visited(parents_left.size());
  auto task = static_cast<Task>(blocked - parents_left.begin());
  while (!visited[task]) {
    visited[task] = true;
    walk.push_back(task);
    task = *std::ranges::find_if(parents_of(task), [&](Task parent) { return parents_left[parent] > 0; });
  }
  return {std::ranges::find(walk, task), walk.end()};
}

}  // namespace yardage
