#include "trace/wtf/task_table.h"

#include <algorithm>
#include <format>

#include "base/words.h"
#include "model/workload.h"
#include "trace/wtf/parquet_part.h"
#include "trace/wtf/wtf.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;
using Names = std::initializer_list<std::string_view>;

std::vector<fs::path> parts_in(const fs::path& folder) {
  std::vector<fs::path> parts;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const fs::path name = entry.path().filename();
    // Spark and HDFS leave markers and checksums beside the parts.
    if (name.native().starts_with('.') || name.native().starts_with('_')) continue;
    if (name.extension() == ".parquet" || name.stem().extension() == ".parquet") parts.push_back(entry.path());
  }
  std::ranges::sort(parts);
  return parts;
}

std::vector<fs::path> find_parts(const fs::path& trace) {
  std::vector<fs::path> parts;
  try {
    if (!fs::is_directory(trace)) return {trace};
    fs::path folder = trace;
    for (const char* below : {"tasks", "schema-1.0"}) {
      if (fs::is_directory(folder / below)) folder /= below;
    }
    parts = parts_in(folder);
  } catch (const fs::filesystem_error& error) {
    throw InputError(trace.string(), "cannot be read: " + error.code().message(), "Check its permissions");
  }
  if (parts.empty()) {
    throw InputError(trace.string(), "the folder holds no tasks/schema-1.0/*.parquet, so it is not a WTF trace",
                     "Name a WTF trace's folder, or the trace files themselves");
  }
  return parts;
}

void append_part(const fs::path& path, TaskTable& table) {
  const ParquetPart part(path);
  if (part.rows() > kMaxTasks - table.size()) {
    throw InputError(path.string(), std::format("the trace passes the limit of {} tasks", with_commas(kMaxTasks)),
                     "Name fewer of its part files");
  }
  const std::size_t rows = table.size() + part.rows();
  const auto required = [&](Names names) {
    const std::optional<int> column = part.find(names);
    if (column) return *column;
    throw InputError(path.string(), std::format("there is no column \"{}\"", *names.begin()),
                     "Check that this is the tasks table of a WTF trace");
  };
  const auto append_ids = [&](std::string_view name, std::vector<std::int64_t>& ids) {
    if (const std::optional<std::size_t> null = part.append(required({name}), ids)) {
      throw InputError(std::format("{}, row {}", path.string(), *null + 1), std::format("\"{}\" is null", name),
                       "Give every task one");
    }
  };
  const auto append_if_there = [&](std::string_view name, auto& values) {
    if (const std::optional<int> column = part.find({name})) part.append(*column, values);
    values.resize(rows, kUnknown);
  };
  append_ids("workflow_id", table.workflow);
  append_ids("id", table.id);
  part.append(required({"ts_submit", "submit_time"}), table.submit);
  part.append(required({"runtime"}), table.runtime_ms);
  append_if_there("wait_time", table.wait_ms);
  append_if_there("user_id", table.user);
  append_if_there("group_id", table.group);
  append_if_there("resource_amount_requested", table.cores);
  append_if_there("memory_requested", table.memory);
  table.parts_end.push_back(static_cast<Row>(rows));
}

void read_links(std::string_view name, TaskTable& table) {
  table.links_end.clear();
  for (std::size_t at = 0; at < table.parts.size(); ++at) {
    const ParquetPart part(table.parts[at]);
    if (const std::optional<int> column = part.find({name})) part.append_lists(*column, table.links, table.links_end);
    table.links_end.resize(table.parts_end[at], static_cast<std::uint32_t>(table.links.size()));
  }
}

}  // namespace

bool is_wtf_folder(const fs::path& folder) {
  return fs::is_directory(folder / "tasks/schema-1.0") || fs::is_directory(folder / "schema-1.0") ||
         !parts_in(fs::is_directory(folder / "tasks") ? folder / "tasks" : folder).empty();
}

std::string TaskTable::place(Row row) const {
  const auto part = static_cast<std::size_t>(std::ranges::upper_bound(parts_end, row) - parts_end.begin());
  return std::format("{}, row {}, workflow {}, task {}", parts[part].string(),
                     row - (part == 0 ? 0 : parts_end[part - 1]) + 1, workflow[row], id[row]);
}

TaskTable read_task_table(const fs::path& trace, const Progress& progress) {
  TaskTable table{.parts = find_parts(trace)};
  for (const fs::path& part : table.parts) {
    progress.update(static_cast<double>(table.parts_end.size()) / static_cast<double>(table.parts.size()));
    append_part(part, table);
  }
  // Parents come first because some traces store children as doubles, which cannot hold a 64-bit id.
  read_links("parents", table);
  table.links_are_children = table.links.empty();
  if (table.links_are_children) read_links("children", table);
  return table;
}

}  // namespace yardage
