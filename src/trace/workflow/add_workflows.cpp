#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <ranges>
#include <tuple>

#include "base/words.h"
#include "trace/gpu_asks.h"
#include "trace/workflow/workflow_graph.h"

namespace yardage {
namespace {

using Task = WorkflowGraph::Task;

class WorkflowAdder {
 public:
  WorkflowAdder(Reading& reading, const TaskTable& table)
      : reading_(reading), builder_(reading.builder), table_(table), last_submit_(kMaxTimeMs / table.submit_unit_ms) {}

  void add(std::span<const Row> rows) {
    make_room();
    for (const auto workflow : table_.by_workflow(rows)) {
      if (builder_.workload().jobs.size() % 1024 == 0) reading_.options.progress.update(1);
      try {
        add_workflow(workflow);
      } catch (const BadRow& fault) {
        reading_.reject([&] { return InputError(place(fault.row), fault.what(), fault.remedy); });
      } catch (const BadRecord& fault) {
        throw InputError(place(workflow.front()), fault.what(), fault.remedy);
      }
    }
    reading_.shift_to_first_submission();
    note();
  }

 private:
  // Growing these by doubling would cost as much as filling them.
  void make_room() {
    Workload& workload = builder_.workload();
    if (!workload.jobs.empty()) return;
    workload.stages.reserve(table_.size());
    workload.parents.reserve(table_.links.size());
    workload.tasks.duration_ms.reserve(table_.size());
    workload.tasks.id_end.reserve(table_.size());
    workload.tasks.release_ms.reserve(table_.size());
  }

  std::string place(Row row) const {
    return std::format("{}, workflow {}, task {}", table_.locate(row), id_of_workflow(row),
                       excerpt(table_.name_of(row)));
  }
  std::string id_of_workflow(Row row) const {
    if (!table_.workflow_id.empty()) return table_.workflow_id;
    return table_.names.empty() ? std::to_string(table_.workflow[row]) : table_.names[table_.workflow[row]];
  }
  template <typename T>
  static T value_in(const std::vector<T>& column, Row row) {
    return column.empty() ? kUnknown : column[row];
  }
  double memory_mb(Row row) const {
    return std::max(std::ceil(value_in(table_.memory, row) * table_.memory_unit_mb), 0.0);
  }

  [[noreturn]] static void refuse(Row row, std::string_view column, auto value, std::int64_t most) {
    throw BadRow(
        row, value == kUnknown ? std::format("\"{}\" is unknown", column) : std::format("\"{}\" is {}", column, value),
        std::format("Give a value from 0 to {}, or leave the workflow out with --skip-invalid", with_commas(most)));
  }

  void validate(Row row) const {
    const auto require = [&]<typename T>(std::string_view column, T value, std::int64_t least, std::int64_t most) {
      if (!(value >= static_cast<T>(least) && value <= static_cast<T>(most))) refuse(row, column, value, most);
    };
    require("ts_submit", table_.submit[row], 0, last_submit_);
    require("runtime", table_.runtime_ms[row], 0, kMaxTimeMs);
    require("resource_amount_requested", table_.cores[row], kUnknown, kMaxAmount);
    require("memory_requested", memory_mb(row), 0, kMaxAmount);
  }

  void add_workflow(std::span<const Row> rows) {
    for (const Row row : rows) validate(row);
    const WorkflowGraph graph(table_, rows);
    reading_.require_room(1, rows.size());
    add_job(rows, graph);

    std::vector<RequestId> requests;
    requests.reserve(rows.size());
    for (const Row row : rows) requests.push_back(request_of(row));
    // Tasks alike in request, parents and children make one stage, which keeps every edge and adds none.
    const auto compare = [&](Task left, Task right) {
      const auto lists = [](std::span<const Task> one, std::span<const Task> other) {
        return std::lexicographical_compare_three_way(one.begin(), one.end(), other.begin(), other.end());
      };
      auto order =
          std::pair(graph.level_of(left), requests[left]) <=> std::pair(graph.level_of(right), requests[right]);
      if (order == 0) order = lists(graph.parents_of(left), graph.parents_of(right));
      return order == 0 ? lists(graph.children_of(left), graph.children_of(right)) : order;
    };
    std::vector<Task> tasks(rows.size());
    std::iota(tasks.begin(), tasks.end(), 0);
    std::ranges::stable_sort(tasks, [&](Task left, Task right) { return compare(left, right) < 0; });

    std::vector<StageId> stage_of(rows.size());
    for (const auto alike :
         std::views::chunk_by(tasks, [&](Task left, Task right) { return compare(left, right) == 0; })) {
      const StageId stage = add_stage(requests[alike.front()], graph.parents_of(alike.front()), stage_of);
      for (const Task task : alike) {
        stage_of[task] = stage;
        add_task(rows[task]);
      }
    }
  }

  // A workflow arrives with the first of its tasks that have no parents.
  void add_job(std::span<const Row> rows, const WorkflowGraph& graph) {
    std::optional<Row> first;
    for (Task task = 0; task < rows.size(); ++task) {
      if (graph.level_of(task) == 0 && (!first || table_.submit[rows[task]] < table_.submit[*first])) {
        first = rows[task];
      }
    }
    const auto name = [&](std::int64_t id) { return id == kUnknown ? kNoName : builder_.name(std::to_string(id)); };
    const std::int64_t user = value_in(table_.user, *first);
    TimeMs deadline_ms = kNoTime;
    for (const Row row : rows) deadline_ms = std::clamp(value_in(table_.deadline_ms, row), deadline_ms, kMaxTimeMs);
    builder_.add_job({.id = id_of_workflow(*first),
                      .name = builder_.name(table_.workflow_name),
                      .user = user == kUnknown ? builder_.name(kDefaultUser) : name(user),
                      .group = name(value_in(table_.group, *first)),
                      .master = MasterKind::kWorkflow,
                      .submit_ms = table_.submit[*first] * table_.submit_unit_ms,
                      .deadline_ms = deadline_ms});
    shared_workflows_ += std::ranges::any_of(rows, [&](Row row) { return value_in(table_.user, row) != user; }) ? 1 : 0;
  }

  RequestId request_of(Row row) {
    const double stated = table_.cores[row];
    const double cores = std::max(std::ceil(stated), 1.0);
    if (stated < 0) {
      ++unknown_cores_;
    } else if (cores != stated) {
      ++(stated == 0 ? zero_cores_ : fractional_cores_);
      builder_.workload().adjustments.core_ms_added += (cores - stated) * static_cast<double>(table_.runtime_ms[row]);
    }
    const std::array amounts = {memory_mb(row), cores, std::ceil(std::min(value_in(table_.gpus, row), 1e6))};
    // Neighbours mostly ask for the same, and finding a request costs a hash of all its fields.
    if (amounts == last_amounts_) return last_request_;
    const auto [memory, vcores, gpus] = last_amounts_ = amounts;
    Resources size = Resources::of(memory > 0 ? std::llround(memory) : kUnstated, std::llround(vcores));
    if (gpus > 0) size[*builder_.resource_type(GpuAsks::kName)] = std::llround(gpus);
    return last_request_ = builder_.request({.size = size, .divisible = true});
  }

  StageId add_stage(RequestId request, std::span<const Task> parent_tasks, std::span<const StageId> stage_of) {
    parents_.clear();
    for (const Task task : parent_tasks) parents_.push_back(stage_of[task]);
    std::ranges::sort(parents_);
    parents_.erase(std::ranges::unique(parents_).begin(), parents_.end());
    return builder_.add_stage(request, StageKind::kTask, parents_);
  }

  void add_task(Row row) {
    builder_.add_task(table_.runtime_ms[row]);
    builder_.set_task_id(table_.name_of(row));
    const TimeMs release_ms = table_.submit[row] * table_.submit_unit_ms - builder_.workload().jobs.back().submit_ms;
    builder_.set_release(std::max<TimeMs>(release_ms, 0));
    const TimeMs wait_ms = value_in(table_.wait_ms, row);
    builder_.set_observed_wait(wait_ms < 0 || wait_ms > kMaxTimeMs ? kNoTime : wait_ms);
  }

  void note() {
    reading_.warn(zero_cores_, "task", "gave 1 core to {} that asked for none.");
    reading_.warn(fractional_cores_, "task", "rounded the request of {} up to whole cores.");
    reading_.warn(shared_workflows_, "workflow", "gave {} with several users to the user of the first task.");
    reading_.assume(unknown_cores_, "task", "gave 1 core to {} with no stated request.");
  }

  Reading& reading_;
  WorkloadBuilder& builder_;
  const TaskTable& table_;
  const std::int64_t last_submit_;        // In the table's unit.
  std::array<double, 3> last_amounts_{};  // No task asks for no core.
  RequestId last_request_ = 0;
  std::vector<StageId> parents_;

  std::uint64_t zero_cores_ = 0;
  std::uint64_t fractional_cores_ = 0;
  std::uint64_t unknown_cores_ = 0;

  std::uint64_t shared_workflows_ = 0;
};

}  // namespace

std::vector<Row> TaskTable::sorted_rows() const {
  std::vector<Row> rows(size());
  std::iota(rows.begin(), rows.end(), 0);
  const auto key = [&](Row row) { return std::tuple(workflow[row], id[row], row); };
  if (!std::ranges::is_sorted(rows, {}, key)) std::ranges::sort(rows, {}, key);
  return rows;
}

void add_workflows(Reading& reading, const TaskTable& table, std::span<const Row> rows) {
  WorkflowAdder(reading, table).add(rows);
}

}  // namespace yardage
