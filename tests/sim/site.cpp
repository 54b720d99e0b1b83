#include "sim/site.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <fstream>
#include <utility>

#include "support/scenarios.h"

namespace yardage::test {
namespace {

class Collector final : public RowSink {
 public:
  explicit Collector(Outcomes& outcomes) : outcomes_(outcomes) {}

  void add_queues(std::span<const QueueResult> /*queues*/) override {}
  void add(std::span<const ContainerRow> rows) override {
    outcomes_.rows.insert(outcomes_.rows.end(), rows.begin(), rows.end());
  }
  void add(std::span<const TimelineRow> rows) override {
    outcomes_.timeline.insert(outcomes_.timeline.end(), rows.begin(), rows.end());
  }

 private:
  Outcomes& outcomes_;
};

std::string log_name() {
  static int runs = 0;
  const ::testing::TestInfo& test = *::testing::UnitTest::GetInstance()->current_test_info();
  std::string name = std::format("{}.{}.{}.jsonl", test.test_suite_name(), test.name(), ++runs);
  std::ranges::replace(name, '/', '.');
  return name;
}

}  // namespace

std::vector<ContainerRow> Outcomes::tasks_of(JobId job) const {
  std::vector<ContainerRow> tasks;
  std::ranges::copy_if(rows, std::back_inserter(tasks),
                       [&](const ContainerRow& row) { return row.job == job && row.role == ContainerRole::kTask; });
  std::ranges::stable_sort(tasks, {}, [](const ContainerRow& row) { return std::pair(row.task, row.start_ms); });
  return tasks;
}

std::int64_t Outcomes::task_mb_at(JobId job, TimeMs time_ms) const {
  std::int64_t held_mb = 0;
  for (const ContainerRow& row : tasks_of(job)) {
    if (row.start_ms <= time_ms && time_ms < row.finish_ms) held_mb += row.memory_mb;
  }
  return held_mb;
}

std::int64_t Outcomes::tasks_at(JobId job, TimeMs time_ms) const {
  return std::ranges::count_if(
      tasks_of(job), [&](const ContainerRow& row) { return row.start_ms <= time_ms && time_ms < row.finish_ms; });
}

TimeMs Outcomes::waited_ms(JobId job, WaitReason reason) const {
  return jobs[job].wait_by_reason_ms[std::to_underlying(reason)];
}

WaitReason Outcomes::main_reason(JobId job) const {
  const WaitSplit& split = jobs[job].wait_by_reason_ms;
  return static_cast<WaitReason>(std::ranges::max_element(split) - split.begin());
}

Site::Site(std::string_view cluster) : given_{.has_files = true, .files_have_queues = true} {
  if (!cluster.empty()) nodes_ = parse_cluster_spec(cluster);
  queues("root", {{"default", 100}});
}

Site& Site::set(std::string_view key, std::string_view value) {
  given_.properties.set(key, value, "test");
  return *this;
}

Site& Site::capacity(std::string_view key, std::string_view value) {
  return set(std::format("yarn.scheduler.capacity.{}", key), value);
}

Site& Site::fair(std::string_view key, std::string_view value) {
  set("yarn.resourcemanager.scheduler.class", scheduler_class("fair")).set("yardage.fair.root.type", "parent");
  return set(std::format("yardage.fair.{}", key), value);
}

Site& Site::preemption(std::string_view key, std::string_view value) {
  set("yarn.resourcemanager.scheduler.monitor.enable", "true");
  return set(std::format("yarn.resourcemanager.monitor.capacity.preemption.{}", key), value);
}

Site& Site::queues(const std::string& parent, const std::vector<std::pair<std::string, double>>& children) {
  std::string names;
  for (const auto& [name, percentage] : children) {
    names += (names.empty() ? "" : ",") + name;
    capacity(std::format("{}.{}.capacity", parent, name), std::to_string(percentage));
  }
  return capacity(parent + ".queues", names);
}

JobId Site::add(const SimpleJob& job) {
  const JobId id = jobs.add_job(
      {.id = std::to_string(jobs.workload().jobs.size()),
       .name = jobs.name(job.name),
       .queue = jobs.name(job.queue),
       .user = jobs.name(job.user),
       .master_request = jobs.request({.size = Resources::of(job.master_mb, 1), .label = jobs.name(job.label)}),
       .priority = job.priority,
       .submit_ms = job.submit_ms,
       .deadline_ms = job.deadline_ms});
  jobs.add_stage(
      jobs.request(
          {.size = Resources::of(job.task_mb, 1), .label = jobs.name(job.label), .opportunistic = job.opportunistic}),
      StageKind::kMap);
  jobs.add_tasks(job.tasks, job.task_ms);
  return id;
}

Outcomes Site::run(SimulationOptions options, Log log) const {
  Workload workload = WorkloadBuilder(jobs).finish();
  const Scenario scenario = scenario_for(workload, given_, nodes_, seed);
  Outcomes outcomes;
  Collector collector(outcomes);
  options.rows = &collector;

  std::ofstream file;
  const char* folder = std::getenv("YARDAGE_CALL_LOGS");
  if (folder != nullptr && scenario.simulation.overheads && scenario.plans.plans.empty() && log == Log::kYes) {
    file.open(std::filesystem::path(folder) / log_name());
    options.record = &file;
  }
  static_cast<RunResult&>(outcomes) = simulate(workload, scenario, options);
  return outcomes;
}

}  // namespace yardage::test
