// What becomes of preempted work. CI replays each run on Hadoop.
#include <gtest/gtest.h>

#include <algorithm>

#include "sched/forwarding_scheduler.h"
#include "sim/site.h"

namespace yardage::test {
namespace {

constexpr TimeMs kTaskMs = 4 * kMinuteMs;

Site two_queues() {
  Site site("1x10g:10c");
  site.queues("root", {{"a", 10}, {"b", 90}})
      .capacity("user-limit-factor", "-1")
      .capacity("maximum-am-resource-percent", "0.5");
  site.preemption("total_preemption_per_round", "1").preemption("natural_termination_factor", "1");
  return site;
}

TEST(Preemption, RunsAKilledTaskAgainAndCountsWhatItLost) {
  Site site = two_queues();
  site.add({.queue = "a", .tasks = 9, .task_ms = kTaskMs});
  site.add({.queue = "b", .submit_ms = kMinuteMs, .tasks = 2, .task_ms = kMinuteMs});
  const Outcomes run = site.run();

  double lost_mb_s = 0;
  std::int64_t whole_runs = 0;
  for (const ContainerRow& row : run.tasks_of(0)) {
    whole_runs += row.finish_ms - row.start_ms == kTaskMs ? 1 : 0;
    if (row.exit != ContainerExit::kPreempted) continue;
    EXPECT_GE(row.finish_ms, kMinuteMs + 15 * kSecondMs);
    lost_mb_s += 1024 * static_cast<double>(row.finish_ms - row.start_ms) / kSecondMs;
  }
  EXPECT_EQ(whole_runs, 9);
  EXPECT_EQ(run.jobs[0].containers_preempted, 3);
  EXPECT_DOUBLE_EQ(run.jobs[0].lost[kMemory], lost_mb_s);
}

TEST(Preemption, OfAMasterRestartsItsJob) {
  Site site = two_queues();
  site.add({.queue = "a", .tasks = 2, .task_ms = kTaskMs, .master_mb = 4096});
  site.add({.queue = "b", .submit_ms = kMinuteMs, .tasks = 8, .task_ms = kTaskMs});
  const Outcomes run = site.run();
  // With nothing left, its queue is first in line, so the new master is granted and killed again.
  const auto is_master = [](const ContainerRow& row) { return row.job == 0 && row.role == ContainerRole::kMaster; };
  EXPECT_GT(run.jobs[0].restarts, 1);
  EXPECT_EQ(std::ranges::count_if(run.rows, is_master), run.jobs[0].restarts + 1);
  EXPECT_EQ(run.jobs[0].state, JobState::kFinished);
  EXPECT_GE(run.jobs[0].finish_ms, kMinuteMs + 15 * kSecondMs + kTaskMs);
  EXPECT_GE(run.jobs[0].lost[kMemory], 4096 * 75);
}

TEST(Preemption, WithinQueuesSparesLeavesThatShareAName) {
  for (const std::string other : {"etl", "web"}) {
    Site site = two_queues();
    site.queues("root.a", {{"etl", 100}})
        .queues("root.b", {{other, 100}})
        .preemption("intra-queue-preemption.enabled", "true");
    site.add({.queue = "root.a.etl", .tasks = 9, .task_ms = kTaskMs});
    site.add({.queue = "root.b." + other, .submit_ms = kMinuteMs, .task_ms = kMinuteMs});
    EXPECT_EQ(site.run().jobs[0].containers_preempted, other == "etl" ? 0 : 2);
  }
}

TEST(Preemption, SparesAProtectedQueue) {
  Site site = two_queues();
  site.capacity("root.a.disable_preemption", "true").add({.queue = "a", .tasks = 9, .task_ms = kTaskMs});
  site.add({.queue = "b", .submit_ms = kMinuteMs, .task_ms = kMinuteMs});
  EXPECT_GE(site.run().jobs[1].start_ms, kTaskMs);
}

TEST(Preemption, WithinAQueueBringsASecondUserTowardsTheLimit) {
  Site site("2x10g:10c");
  site.capacity("minimum-user-limit-percent", "50").capacity("maximum-am-resource-percent", "0.5");
  site.add({.user = "ann", .tasks = 30, .task_ms = kTaskMs});
  site.add({.user = "bob", .submit_ms = 30 * kSecondMs, .tasks = 30, .task_ms = kTaskMs});
  EXPECT_EQ(site.preemption("observe_only", "false").run().tasks_at(1, 3 * kMinuteMs), 0);
  EXPECT_GE(site.preemption("intra-queue-preemption.enabled", "true").run().tasks_at(1, 3 * kMinuteMs), 6);
}

TEST(Preemption, UnderTheFairSchedulerRestoresAMinimumShareAfterItsTimeout) {
  Site site("2x10g:10c");
  site.fair("root.queues", "a,b")
      .fair("root.b.minResources", "6144 mb, 6 vcores")
      .fair("root.b.minSharePreemptionTimeout", "30");
  site.set("yarn.scheduler.fair.preemption", "true");
  site.add({.queue = "a", .tasks = 30, .task_ms = kTaskMs});
  site.add({.queue = "b", .submit_ms = 30 * kSecondMs, .tasks = 5, .task_ms = kTaskMs});
  const Outcomes run = site.run();
  EXPECT_GE(run.jobs[1].start_ms, 75 * kSecondMs);
  EXPECT_EQ(run.tasks_at(1, 3 * kMinuteMs), 5);
}

// Kills every map five seconds after its grant.
class MapKiller final : public ForwardingScheduler {
 public:
  using ForwardingScheduler::ForwardingScheduler;

  bool preempts() const override { return true; }
  void advance(TimeMs now_ms) override {
    check(now_ms < kDayMs, "the run ends");
    ForwardingScheduler::advance(now_ms_ = now_ms);
  }
  void heartbeat(NodeId node, std::span<const Container> finished, Decisions& decisions) override {
    ForwardingScheduler::heartbeat(node, finished, decisions);
    if (decisions.empty() || decisions.back().key != kMasterKey + 1) return;
    victim_ = decisions.back();
    due_ms_ = now_ms_ + 5 * kSecondMs;
  }
  TimeMs next_tick_ms() const override { return due_ms_; }
  void tick(Decisions& decisions) override {
    allocate(victim_.container.app, {}, {&victim_.container, 1});
    decisions.emplace_back(victim_).kind = Decision::Kind::kKill;
    due_ms_ = kNever;
  }

 private:
  TimeMs now_ms_ = 0;
  TimeMs due_ms_ = kNever;
  Decision victim_;
};

TEST(Preemption, ARunEndsThoughAMasterKillsAReduceEachTimeThatItsMapIsPreempted) {
  Site site("1x2g:2c");
  site.set("yarn.resourcemanager.scheduler.class",
           "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler");
  const RequestId small = site.jobs.request({.size = Resources::of(1024, 1)});
  site.jobs.add_job({.id = "job", .master_request = small, .overheads = {.shuffle_ms = 1000}, .slow_start = 0});
  site.jobs.add_stage(small, StageKind::kMap);
  site.jobs.add_task(kMinuteMs);
  site.jobs.add_stage(site.jobs.request({.size = Resources::of(1024, 1), .priority = 10}), StageKind::kReduce);
  site.jobs.add_task(kMinuteMs);
  const auto killer = [](const Scenario& scenario, const Topology& topology) {
    return std::make_unique<MapKiller>(make_scheduler(scenario, topology));
  };
  const Outcomes run = site.run({.scheduler = killer}, Site::Log::kNo);
  EXPECT_GT(std::ranges::count(run.rows, ContainerExit::kKilled, &ContainerRow::exit), 10);
  EXPECT_TRUE(run.jobs[0].diagnostic.contains("again and again")) << run.jobs[0].diagnostic;
}

}  // namespace
}  // namespace yardage::test
