// What becomes of preempted work. CI replays each run on Hadoop.
#include <gtest/gtest.h>

#include <algorithm>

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

}  // namespace
}  // namespace yardage::test
