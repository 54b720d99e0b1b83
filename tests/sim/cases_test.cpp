// Situations from public reports and from the schedulers' manuals. CI replays each of them on Hadoop.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <format>

#include "sim/site.h"

namespace yardage::test {
namespace {

using ::testing::AllOf;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Le;

constexpr std::int64_t kGb = 1024;
constexpr TimeMs kTaskMs = 10 * kMinuteMs;
constexpr TimeMs kSettledMs = 5 * kMinuteMs;

TEST(Cases, TheFirstMasterIsExemptFromTheAmLimitAndTheSecondWaitsForIt) {
  Site site("1x8g:8c");
  site.add({.task_ms = kTaskMs, .master_mb = 2048});
  site.add({.task_ms = kTaskMs, .master_mb = 2048});
  const Outcomes limited = site.run();
  EXPECT_LE(limited.jobs[0].accepted_ms, kSecondMs);
  EXPECT_GE(limited.jobs[1].start_ms, limited.jobs[0].finish_ms);
  EXPECT_GE(limited.waited_ms(1, WaitReason::kQueueAmLimit), kTaskMs);

  EXPECT_LE(site.capacity("maximum-am-resource-percent", "1.0").run().jobs[1].accepted_ms, 3 * kSecondMs);
}

TEST(Cases, AnEmptyClusterIsTheCauseAndNotTheAmPercentage) {
  Site site("");
  site.add({});
  const Outcomes run = site.run();
  EXPECT_EQ(run.jobs[0].state, JobState::kStuck);
  EXPECT_EQ(run.jobs[0].start_ms, kNoTime);
  EXPECT_EQ(run.main_reason(0), WaitReason::kClusterFull);
  EXPECT_THAT(run.jobs[0].diagnostic, HasSubstr("no nodes"));
}

TEST(Cases, TheTightestParallelLimitAboveALeafHoldsJobsWithoutRejectingThem) {
  Site site("20x16g:16c");
  site.queues("root", {{"a", 100}}).queues("root.a", {{"b", 100}}).queues("root.a.b", {{"leaf", 100}});
  site.capacity("root.max-parallel-apps", "250").capacity("root.a.max-parallel-apps", "50");
  site.capacity("root.a.b.max-parallel-apps", "10");
  for (int job = 0; job < 12; ++job) site.add({.queue = "leaf", .task_ms = kTaskMs});
  const Outcomes run = site.run();
  for (JobId job = 0; job < 12; ++job) {
    EXPECT_EQ(run.jobs[job].state, JobState::kFinished);
    EXPECT_EQ(run.waited_ms(job, WaitReason::kAppLimit) >= kTaskMs, job >= 10) << job;
  }
}

TEST(Cases, RequestsAreRoundedUpToTheMinimumAllocation) {
  Site site("4x16g:16c");
  site.add({.tasks = 4, .task_ms = kMinuteMs, .task_mb = 3456, .master_mb = 896});
  const Outcomes run = site.run();
  ASSERT_EQ(run.rows.size(), 5U);
  for (const ContainerRow& row : run.rows) EXPECT_EQ(row.memory_mb, row.role == ContainerRole::kMaster ? 1024 : 4096);
}

TEST(Cases, AContainerAboveTheMaximumAllocationIsRefusedAtSubmission) {
  Site site("4x16g:16c");
  site.add({.task_mb = 1500 + 8704});
  const Outcomes run = site.run();
  EXPECT_EQ(run.jobs[0].state, JobState::kRejected);
  EXPECT_THAT(run.jobs[0].diagnostic,
              AllOf(HasSubstr("10204 MB"), HasSubstr("8192 MB"), HasSubstr("yarn.scheduler.maximum-allocation-mb")));
  EXPECT_TRUE(run.rows.empty());
}

TEST(Cases, TheDefaultCalculatorHandsOutMoreVcoresThanANodeHas) {
  // The second node holds the master and nothing else.
  const auto containers_on_big_node = [](std::string_view calculator) {
    Site site("1x114g:16c,1x512m:1c");
    site.set("yarn.scheduler.minimum-allocation-mb", "512");
    site.capacity("resource-calculator", std::format("org.apache.hadoop.yarn.util.resource.{}", calculator));
    site.add({.tasks = 100, .task_ms = kTaskMs, .task_mb = 1536, .master_mb = 512});
    Outcomes run = site.run();
    while (run.rows.back().node != 1) {
      ++site.seed;
      run = site.run();
    }
    return run.tasks_at(0, kSettledMs);
  };
  EXPECT_EQ(containers_on_big_node("DefaultResourceCalculator"), 76);
  EXPECT_EQ(containers_on_big_node("DominantResourceCalculator"), 16);
}

// Support and marketing are full. Each user of development then has that queue's 120 GB, and one container over it.
Site company_with_greedy_developers(int developers) {
  Site site("100x10g:10c");
  site.queues("root", {{"engineering", 60}, {"support", 10}, {"marketing", 30}});
  site.queues("root.engineering", {{"development", 20}, {"qa", 80}});
  for (int user = 0; user < developers; ++user) {
    site.add({.queue = "development",
              .user = std::format("dev{}", user),
              .submit_ms = kMinuteMs,
              .tasks = 130,
              .task_ms = kTaskMs});
  }
  site.add({.queue = "support", .tasks = 99, .task_ms = kTaskMs});
  site.add({.queue = "marketing", .tasks = 299, .task_ms = kTaskMs});
  return site;
}

TEST(Cases, EachUserMayTakeTheCapacityOfTheQueue) {
  const Outcomes run = company_with_greedy_developers(2).run();
  for (const JobId job : {0, 1}) {
    EXPECT_THAT(run.task_mb_at(job, kSettledMs) + kGb, AllOf(Ge(120 * kGb), Le(122 * kGb)));
    EXPECT_EQ(run.main_reason(job), WaitReason::kUserLimit);
  }
}

TEST(Cases, FiveUsersOfOneQueueFillTheClusterAndALaterJobWaits) {
  Site site = company_with_greedy_developers(5);
  const JobId qa = site.add({.queue = "qa", .submit_ms = kSettledMs, .task_ms = kMinuteMs});
  const Outcomes run = site.run();
  std::int64_t development_mb = 0;
  for (JobId job = 0; job < 5; ++job) development_mb += run.task_mb_at(job, kSettledMs) + kGb;
  EXPECT_EQ(development_mb, 600 * kGb);
  EXPECT_GE(run.jobs[qa].start_ms, kTaskMs);
  EXPECT_EQ(run.main_reason(qa), WaitReason::kClusterFull);
}

Site early_queue_over_its_guarantee() {
  Site site("10x10g:10c");
  site.queues("root", {{"a", 25}, {"b", 75}}).capacity("user-limit-factor", "4");
  site.add({.queue = "a", .tasks = 74, .task_ms = kTaskMs});
  site.add({.queue = "b", .submit_ms = kMinuteMs, .tasks = 49, .task_ms = kTaskMs});
  return site;
}

TEST(Cases, WithoutPreemptionALateQueueGetsOnlyWhatIsLeft) {
  const Outcomes run = early_queue_over_its_guarantee().run();
  EXPECT_EQ(run.task_mb_at(0, kSettledMs) + kGb, 75 * kGb);
  EXPECT_EQ(run.task_mb_at(1, kSettledMs) + kGb, 25 * kGb);
}

TEST(Cases, WithPreemptionALateQueueGetsWhatItAsksFor) {
  // By default a round asks for a fifth of what is owed, which in the end is less than a container.
  const Outcomes run = early_queue_over_its_guarantee().preemption("natural_termination_factor", "1").run();
  EXPECT_EQ(run.task_mb_at(0, kSettledMs) + kGb, 50 * kGb);
  EXPECT_EQ(run.task_mb_at(1, kSettledMs) + kGb, 50 * kGb);
}

TEST(Cases, QueuesThatHaveTheirGuaranteesAreEvenedOutOnlyByBalancing) {
  Site site("10x10g:10c");
  site.queues("root", {{"a", 30}, {"b", 30}, {"c", 40}}).capacity("user-limit-factor", "4");
  site.add({.queue = "a", .tasks = 29, .task_ms = kTaskMs});
  site.add({.queue = "b", .submit_ms = 10 * kSecondMs, .tasks = 100, .task_ms = kTaskMs});
  site.add({.queue = "a", .submit_ms = kMinuteMs, .tasks = 100, .task_ms = kTaskMs});
  EXPECT_EQ(site.preemption("natural_termination_factor", "1").run().task_mb_at(1, kSettledMs) + kGb, 70 * kGb);

  site.preemption("preemption-to-balance-queue-after-satisfied.enabled", "true");
  site.preemption("preemption-to-balance-queue-after-satisfied.max-wait-before-kill", "15000");
  // Hadoop takes one container at a time here.
  EXPECT_THAT(site.run().task_mb_at(1, 8 * kMinuteMs) + kGb, AllOf(Ge(49 * kGb), Le(51 * kGb)));
}

// The report has a container killed and handed back for ever, for a job that could not have used it.
TEST(Cases, AJobHeldByTheAmLimitTakesNothingFromOthersInItsQueue) {
  Site site("2x10g:10c");
  site.capacity("minimum-user-limit-percent", "25").preemption("intra-queue-preemption.enabled", "true");
  site.add({.user = "ann", .tasks = 9, .task_ms = kTaskMs});
  site.add({.user = "bob", .tasks = 9, .task_ms = kTaskMs});
  const JobId late = site.add({.user = "cy", .submit_ms = kMinuteMs, .task_ms = kMinuteMs});
  const Outcomes run = site.run();
  EXPECT_EQ(run.jobs[0].containers_preempted + run.jobs[1].containers_preempted, 0);
  EXPECT_EQ(run.main_reason(late), WaitReason::kQueueAmLimit);
}

TEST(Cases, AUserWhoHasBorrowedALabelIsNotPreemptedThereForAnother) {
  Site site("1x10g:10c,1x10g:10c:label=A(exclusive=false)");
  site.capacity("root.accessible-node-labels.A.capacity", "100")
      .capacity("root.default.accessible-node-labels.A.capacity", "100");
  site.capacity("minimum-user-limit-percent", "50").capacity("maximum-am-resource-percent", "0.5");
  site.preemption("intra-queue-preemption.enabled", "true");
  site.add({.user = "ann", .tasks = 200, .task_ms = kTaskMs});
  site.add({.user = "bob", .submit_ms = kMinuteMs, .tasks = 20, .task_ms = kTaskMs});
  const Outcomes run = site.run();
  const auto on_label_before_any_ends = [&](JobId job) {
    return std::ranges::count_if(run.tasks_of(job),
                                 [](const ContainerRow& row) { return row.node == 1 && row.start_ms < kTaskMs; });
  };
  EXPECT_EQ(on_label_before_any_ends(0), 10);
  EXPECT_EQ(on_label_before_any_ends(1), 0);
}

TEST(Cases, TheOnlyActiveChildHasItsParentsWholeFairShare) {
  Site site("10x10g:10c");
  site.fair("root.queues", "high,low").fair("root.high.weight", "8").fair("root.low.weight", "2");
  site.fair("root.high.queues", "c0,c1,c2,c3,c4,c5,c6,c7,c8,c9");
  site.fair("defaultFairSharePreemptionTimeout", "5").fair("defaultFairSharePreemptionThreshold", "1");
  site.set("yarn.scheduler.fair.preemption", "true");
  site.add({.queue = "low", .tasks = 94, .task_ms = kTaskMs});
  site.add({.queue = "high.c3", .submit_ms = kMinuteMs, .tasks = 100, .task_ms = kTaskMs});
  EXPECT_EQ(site.run().task_mb_at(1, kSettledMs) + kGb, 80 * kGb);
}

TEST(Cases, UnderTheFairSchedulerALoneUserTakesTheWholeCluster) {
  Site site("10x10g:10c");
  site.fair("root.queues", "default,users")
      .fair("root.default.weight", "10")
      .fair("root.users.weight", "30")
      .fair("root.users.queues", "x,y,z");
  site.add({.queue = "root.default", .tasks = 120, .task_ms = kTaskMs});
  EXPECT_EQ(site.run().task_mb_at(0, kSettledMs) + kGb, 100 * kGb);
}

TEST(Cases, ALoneUserStopsAtTheGuaranteeUnlessTheFactorIsOff) {
  Site site("10x10g:10c");
  site.queues("root", {{"default", 25}, {"users", 75}});
  site.queues("root.users", {{"x", 33.333}, {"y", 33.333}, {"z", 33.334}});
  site.add({.tasks = 120, .task_ms = kTaskMs});
  EXPECT_EQ(site.run().task_mb_at(0, kSettledMs) + kGb, 26 * kGb);
  EXPECT_EQ(site.capacity("root.default.user-limit-factor", "-1").run().task_mb_at(0, kSettledMs) + kGb, 100 * kGb);
}

}  // namespace
}  // namespace yardage::test
