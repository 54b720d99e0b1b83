#include "trace/wtf/submit_unit.h"

#include <algorithm>

#include "base/time.h"

namespace yardage {
namespace {

// Fewer edges than this could agree by chance.
constexpr std::size_t kLeastEdges = 20;

}  // namespace

bool submit_times_are_seconds(const TaskTable& table, std::span<const Row> rows) {
  const auto has_fraction = [](TimeMs time_ms) { return time_ms > 0 && time_ms % kSecondMs != 0; };
  if (std::ranges::any_of(table.runtime_ms, has_fraction) || std::ranges::none_of(table.submit, has_fraction)) {
    return false;
  }
  std::size_t edges = 0;
  std::size_t fit_seconds = 0;
  std::size_t fit_milliseconds = 0;
  for (const std::span<const Row> workflow : table.by_workflow(rows)) {
    for (const Row row : workflow) {
      for (const std::int64_t id : table.links_of(row)) {
        const std::optional<std::size_t> linked = table.place_of(id, workflow);
        if (!linked) continue;
        const Row parent = table.links_are_children ? row : workflow[*linked];
        const Row child = table.links_are_children ? workflow[*linked] : row;
        const TimeMs runtime_ms = table.runtime_ms[parent];
        if (runtime_ms <= 0 || table.submit[parent] < 0 || table.submit[child] < 0) continue;
        const std::int64_t gap = table.submit[child] - table.submit[parent];
        ++edges;
        fit_seconds += gap >= runtime_ms / kSecondMs ? 1 : 0;
        fit_milliseconds += gap >= runtime_ms ? 1 : 0;
      }
    }
  }
  return edges >= kLeastEdges && fit_seconds * 100 >= edges * 95 && fit_milliseconds * 2 < edges;
}

}  // namespace yardage
