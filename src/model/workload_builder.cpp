#include "model/workload_builder.h"

#include <algorithm>
#include <array>
#include <format>
#include <limits>
#include <utility>

#include "base/error.h"

namespace yardage {
namespace {

constexpr std::size_t kMaxIndex = std::numeric_limits<std::uint32_t>::max();

// Sets the last of `rows` values, unless the column is unused and the value is what its absence means.
template <typename T>
void set_last(std::vector<T>& column, std::size_t rows, T value, T absent) {
  if (column.empty() && value == absent) return;
  column.resize(rows, absent);
  column.back() = value;
}

template <typename T>
void fit(std::vector<T>& column, std::size_t rows, T absent) {
  if (!column.empty()) column.resize(rows, absent);
}

}  // namespace

std::uint64_t WorkloadBuilder::Hash::operator()(std::string_view text) const {
  return ankerl::unordered_dense::hash<std::string_view>()(text);
}

std::uint64_t WorkloadBuilder::Hash::operator()(const Request& request) const {
  std::array<std::int64_t, kMaxResourceTypes + 3> words = {request.priority, request.allocation_id, request.label};
  std::ranges::copy(request.size.amounts, words.begin() + 3);
  return (*this)(std::string_view(reinterpret_cast<const char*>(words.data()), sizeof(words)));
}

WorkloadBuilder::WorkloadBuilder() {
  name_ids_.emplace("", kNoName);
  request({});
}

NameId WorkloadBuilder::name(std::string_view text) {
  const auto [entry, added] = name_ids_.try_emplace(text, workload_.names.size());
  if (added) workload_.names.emplace_back(text);
  return entry->second;
}

RequestId WorkloadBuilder::request(const Request& request) {
  const auto [entry, added] = request_ids_.try_emplace(request, workload_.requests.size());
  if (added) workload_.requests.push_back(request);
  return entry->second;
}

HostId WorkloadBuilder::host(std::string_view name, std::string_view rack) {
  return rack.empty() ? host(name) : host(std::format("{}/{}", rack, name));
}

HostId WorkloadBuilder::host(std::string_view path) {
  if (const auto known = host_ids_.find(path); known != host_ids_.end()) return known->second;
  const std::size_t slash = path.rfind('/');
  const std::string_view name = path.substr(slash + 1);
  const std::string_view rack = path.substr(0, name.size() == path.size() ? 0 : slash);
  std::vector<Host>& hosts = workload_.hosts;
  const auto [namesake, added] = host_ids_.try_emplace(name, hosts.size());
  if (added) hosts.push_back({.name = std::string(name)});
  HostId id = namesake->second;
  if (!rack.empty() && !rack.starts_with('/')) {
    id = host(std::format("/{}", path));
  } else if (hosts[id].rack.empty()) {
    hosts[id].rack = rack;
  } else if (!rack.empty()) {
    id = static_cast<HostId>(hosts.size());
    hosts.push_back({std::string(name), std::string(rack)});
  }
  host_ids_.emplace(path, id);
  return id;
}

std::optional<std::size_t> WorkloadBuilder::resource_type(std::string_view name) {
  ResourceNames& names = workload_.resource_names;
  const auto type = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
  if (type == kMaxResourceTypes) return std::nullopt;
  if (type == names.size()) names.emplace_back(name);
  return type;
}

JobId WorkloadBuilder::add_job(Job job) {
  job.first_stage = static_cast<StageId>(workload_.stages.size());
  job.stage_count = 0;
  workload_.jobs.push_back(std::move(job));
  return static_cast<JobId>(workload_.jobs.size() - 1);
}

StageId WorkloadBuilder::add_stage(RequestId request, StageKind kind, std::span<const StageId> parents) {
  check(!workload_.jobs.empty(), "a stage follows its job");
  Job& job = workload_.jobs.back();
  const auto id = static_cast<StageId>(workload_.stages.size());
  for (const StageId parent : parents) check(parent >= job.first_stage && parent < id, "a parent precedes its child");
  ++job.stage_count;
  workload_.stages.push_back({.request = request,
                              .kind = kind,
                              .first_task = static_cast<TaskId>(workload_.tasks.size()),
                              .first_parent = static_cast<std::uint32_t>(workload_.parents.size()),
                              .parent_count = static_cast<std::uint32_t>(parents.size())});
  workload_.parents.insert(workload_.parents.end(), parents.begin(), parents.end());
  return id;
}

void WorkloadBuilder::add_tasks(std::size_t count, TimeMs duration_ms) {
  workload_.stages.back().task_count += static_cast<std::uint32_t>(count);
  workload_.tasks.duration_ms.insert(workload_.tasks.duration_ms.end(), count, duration_ms);
}

void WorkloadBuilder::set_outcome(Outcome outcome) {
  set_last(workload_.tasks.outcome, workload_.tasks.size(), outcome, Outcome::kSucceeded);
}

void WorkloadBuilder::set_release(TimeMs release_ms) {
  set_last(workload_.tasks.release_ms, workload_.tasks.size(), release_ms, TimeMs{0});
}

void WorkloadBuilder::set_task_id(std::string_view id) {
  if (id.empty()) return;
  Tasks& tasks = workload_.tasks;
  tasks.id_end.resize(tasks.size(), tasks.ids.size());
  tasks.ids += id;
  tasks.id_end.back() = tasks.ids.size();
}

void WorkloadBuilder::set_observed_wait(TimeMs wait_ms) {
  set_last(workload_.observed.task_wait_ms, workload_.tasks.size(), wait_ms, kNoTime);
}

void WorkloadBuilder::add_host(HostId host) {
  Tasks& tasks = workload_.tasks;
  tasks.hosts_end.resize(tasks.size(), static_cast<std::uint32_t>(tasks.hosts.size()));
  tasks.hosts.push_back(host);
  ++tasks.hosts_end.back();
}

void WorkloadBuilder::add_attempt(Outcome outcome, TimeMs duration_ms, TimeMs overlap_after_ms) {
  const auto task = static_cast<TaskId>(workload_.tasks.size() - 1);
  workload_.tasks.later_attempts.push_back({task, outcome, duration_ms, overlap_after_ms});
}

void WorkloadBuilder::set_observed(const ObservedJob& observed) {
  set_last(workload_.observed.jobs, workload_.jobs.size(), observed, {});
}

void WorkloadBuilder::set_plan(const ExecutorPlan& plan) {
  workload_.jobs.back().plan = static_cast<std::uint32_t>(workload_.plans.size());
  workload_.plans.push_back(plan);
}

void WorkloadBuilder::set_driver_stage(const DriverStage& stage) {
  workload_.driver_stages.resize(workload_.stages.size());
  workload_.driver_stages.back() = stage;
}

void WorkloadBuilder::fit_columns() {
  Tasks& tasks = workload_.tasks;
  fit(tasks.outcome, tasks.size(), Outcome::kSucceeded);
  fit(tasks.release_ms, tasks.size(), TimeMs{0});
  fit(tasks.hosts_end, tasks.size(), static_cast<std::uint32_t>(tasks.hosts.size()));
  fit(tasks.id_end, tasks.size(), std::uint64_t{tasks.ids.size()});
  Observed& observed = workload_.observed;
  fit(observed.task_wait_ms, tasks.size(), kNoTime);
  fit(observed.jobs, workload_.jobs.size(), {});
  fit(workload_.driver_stages, workload_.stages.size(), {});
}

Workload WorkloadBuilder::finish() {
  check(std::max({workload_.tasks.size(), workload_.tasks.hosts.size(), workload_.parents.size()}) < kMaxIndex,
        "a workload's tables can be indexed with 32 bits");
  check(std::ranges::all_of(workload_.stages, &Stage::task_count), "every stage has a task");
  fit_columns();
  return std::move(workload_);
}

}  // namespace yardage
