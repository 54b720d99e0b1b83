#include <algorithm>
#include <numeric>

#include "base/words.h"
#include "trace/reading.h"
#include "trace/wtf/parquet_part.h"
#include "trace/wtf/wtf.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kTasksFile = "tasks.parquet";
// OpenDC's manual says MB, but its loader divides by this, and its traces follow the loader.
constexpr double kMemoryUnitsPerMb = 1000;

// The format has no workflows, so each set of tasks that edges join is one. It is known by its first row.
void find_workflows(TaskTable& table) {
  ankerl::unordered_dense::map<std::int64_t, Row> rows;
  std::vector<std::int64_t>& roots = table.workflow;
  roots.resize(table.size());
  std::iota(roots.begin(), roots.end(), 0);
  const auto root_of = [&](std::int64_t row) {
    while (roots[row] != row) row = roots[row] = roots[roots[row]];
    return row;
  };
  const auto join = [&](Row one, Row other) {
    const auto [low, high] = std::minmax({root_of(one), root_of(other)});
    roots[high] = low;
  };
  // A repeated id is then reported as it is in any workflow.
  for (Row row = 0; row < table.size(); ++row) join(row, rows.try_emplace(table.id[row], row).first->second);
  for (Row row = 0; row < table.size(); ++row) {
    for (const std::int64_t id : table.links_of(row)) {
      if (const auto linked = rows.find(id); linked != rows.end()) join(row, linked->second);
    }
  }
  for (Row row = 0; row < table.size(); ++row) roots[row] = root_of(row);
}

}  // namespace

bool is_opendc_table(const fs::path& file, std::string_view start) {
  return start.starts_with(kParquetMagic) && ParquetPart(file).find({"submission_time", "submissionTime"}).has_value();
}

bool is_opendc_folder(const fs::path& folder) {
  try {
    return fs::is_regular_file(folder / kTasksFile) && is_opendc_table(folder / kTasksFile, kParquetMagic);
  } catch (const InputError&) {
    return true;  // Reading it will say what is wrong.
  }
}

void read_opendc(Reading& reading) {
  const fs::path file = fs::is_directory(reading.path) ? reading.path / kTasksFile : reading.path;
  const ParquetPart part(file);
  reading.require_room(1, part.rows());
  const auto required = [&](std::string_view name, std::string_view alias = {}) {
    if (const std::optional<int> column = part.find({name, alias.empty() ? name : alias})) return *column;
    throw InputError(file.string(), std::format("there is no column \"{}\"", name),
                     "Check that this is OpenDC's tasks.parquet");
  };
  TaskTable table{.memory_unit_mb = 1 / kMemoryUnitsPerMb};
  table.locate = [&](Row row) { return std::format("{}, row {}", file.string(), row + 1); };
  ParquetPart::Names names;
  if (const std::optional<std::size_t> null = part.append(required("id"), table.id, &names)) {
    throw InputError(table.locate(*null), "\"id\" is null", "Give every task one");
  }
  for (const std::int64_t id : table.id) table.names.push_back(names.empty() ? std::to_string(id) : names.values()[id]);
  part.append(required("submission_time", "submissionTime"), table.submit);
  part.append(required("duration"), table.runtime_ms);
  part.append(required("cpu_count", "maxCores"), table.cores);
  if (const std::optional<int> column = part.find({"mem_capacity", "requiredMemory"}))
    part.append(*column, table.memory);
  if (const std::optional<int> column = part.find({"gpu_count", "gpuMaxCores"})) part.append(*column, table.gpus);
  if (const std::optional<int> column = part.find({"deadline"})) part.append(*column, table.deadline_ms);
  for (const std::string_view name : {"parents", "children"}) {
    const std::optional<int> column = part.find({name});
    if (!column || !table.links.empty()) continue;
    table.links_end.clear();
    table.links_are_children = name == "children";
    part.append_lists(*column, table.links, table.links_end, &names);
  }
  table.links_end.resize(table.size());
  find_workflows(table);
  add_workflows(reading, table, table.sorted_rows());
}

}  // namespace yardage
