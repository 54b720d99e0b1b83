#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <format>
#include <stop_token>

#include "sim/site.h"

namespace yardage::test {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;

constexpr TimeMs kTaskMs = 10 * kMinuteMs;
constexpr std::string_view kDominant = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";
constexpr std::string_view kFifo = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler";

TEST(Waits, AtAQueuesMaximumAreChargedToIt) {
  Site site("4x10g:10c");
  site.queues("root", {{"a", 25}, {"b", 75}}).capacity("root.a.maximum-capacity", "50");
  site.capacity("root.a.user-limit-factor", "4").add({.queue = "a", .tasks = 30, .task_ms = kTaskMs});
  const Outcomes run = site.run();
  EXPECT_EQ(run.tasks_at(0, kTaskMs / 2), 19);
  EXPECT_NEAR(run.waited_ms(0, WaitReason::kQueueMaximum), kTaskMs, 10 * kSecondMs);
}

TEST(Waits, AtAParentsMaximumAreChargedToTheQueueMaximum) {
  Site site("4x10g:10c");
  site.queues("root", {{"p", 50}, {"b", 50}}).queues("root.p", {{"x", 50}, {"y", 50}});
  site.capacity("root.p.maximum-capacity", "50").capacity("user-limit-factor", "4");
  site.add({.queue = "x", .tasks = 19, .task_ms = kTaskMs});
  site.add({.queue = "y", .submit_ms = kMinuteMs, .task_ms = kMinuteMs});
  EXPECT_NEAR(site.run().waited_ms(1, WaitReason::kQueueMaximum), kTaskMs - kMinuteMs, 5 * kSecondMs);
}

TEST(Waits, AtAUsersAmLimitAreToldFromThoseAtTheQueues) {
  Site site("10x10g:10c");
  site.capacity("root.default.user-limit-factor", "0.2");
  for (int job = 0; job < 3; ++job) site.add({.task_ms = kTaskMs, .master_mb = 2048});
  const Outcomes run = site.run();
  EXPECT_EQ(run.main_reason(1), WaitReason::kUserAmLimit);
  EXPECT_EQ(run.waited_ms(1, WaitReason::kQueueAmLimit), 0);
}

TEST(Waits, ForRoomThatIsScatteredAreChargedToNoNodeFits) {
  Site site("4x8g:8c");
  site.capacity("maximum-am-resource-percent", "1");
  site.add({.tasks = 4, .task_ms = kTaskMs, .task_mb = 5120});
  site.add({.submit_ms = kMinuteMs, .task_ms = kMinuteMs, .task_mb = 4096});
  EXPECT_NEAR(site.run().waited_ms(1, WaitReason::kNoNodeFits), kTaskMs - kMinuteMs, 5 * kSecondMs);
}

TEST(Waits, ForAPreferredNodeAreChargedToLocality) {
  Site site("1x1g:1c,4x8g:8c");
  site.capacity("node-locality-delay", "4");
  site.add({.task_ms = kMinuteMs, .task_mb = 2048, .master_mb = 2048});
  site.jobs.add_host(site.jobs.host("node0", ""));
  site.capacity("rack-locality-additional-delay", "1");
  const Outcomes run = site.run();
  EXPECT_GT(run.waited_ms(0, WaitReason::kLocality), 0);
  EXPECT_NE(run.tasks_of(0).at(0).node, 0U);
}

TEST(Waits, OnAnIdleClusterAreAllHeartbeatDelay) {
  Site site("4x8g:8c");
  site.add({.tasks = 6, .task_ms = kMinuteMs});
  const Outcomes run = site.run();
  EXPECT_GT(run.jobs[0].wait_ms, 0);
  EXPECT_EQ(run.waited_ms(0, WaitReason::kSchedulerLatency), run.jobs[0].wait_ms);
}

TEST(Scheduling, ATaskRunsOnItsPreferredNodeWhenThatHasRoom) {
  Site site("20x8g:8c");
  site.capacity("rack-locality-additional-delay", "20");
  site.add({.task_ms = kMinuteMs});
  site.jobs.add_host(site.jobs.host("node13", ""));
  EXPECT_EQ(site.run().tasks_of(0).at(0).node, 13U);
}

TEST(Scheduling, ANodeGainsOneContainerAHeartbeatUnlessMoreAreAllowed) {
  Site site("1x16g:16c");
  site.add({.tasks = 10, .task_ms = kMinuteMs});
  const auto spread_ms = [&] {
    const std::vector<ContainerRow> tasks = site.run().tasks_of(0);
    return tasks.back().start_ms - tasks.front().start_ms;
  };
  EXPECT_EQ(spread_ms(), 9 * kSecondMs);
  site.capacity("per-node-heartbeat.maximum-offswitch-assignments", "5");
  EXPECT_EQ(spread_ms(), kSecondMs);
}

TEST(Scheduling, ALongWaitForOneContainerAHeartbeatNamesTheSetting) {
  Site site("1x64g:16c");
  site.add({.tasks = 200, .task_ms = kSecondMs});
  EXPECT_THAT(site.run().notes.warnings, Contains(HasSubstr("maximum-offswitch-assignments")));
  EXPECT_THAT(site.capacity("per-node-heartbeat.maximum-offswitch-assignments", "50").run().notes.warnings,
              ::testing::IsEmpty());
}

TEST(Scheduling, FairOrderingSharesAQueueThatFifoOrderingGivesToTheFirstJob) {
  Site site("2x11g:11c");
  site.capacity("maximum-am-resource-percent", "1");
  site.add({.tasks = 400, .task_ms = kMinuteMs});
  site.add({.tasks = 400, .task_ms = kMinuteMs});
  const TimeMs later_ms = 5 * kMinuteMs + 40 * kSecondMs;
  EXPECT_EQ(site.run().tasks_at(1, later_ms), 0);
  EXPECT_EQ(site.capacity("root.default.ordering-policy", "fair").run().tasks_at(1, later_ms), 10);
}

TEST(Scheduling, AHigherPriorityGoesFirstUpToTheClustersMaximum) {
  Site site("1x8g:8c");
  site.add({.task_ms = kMinuteMs});
  site.add({.submit_ms = kSecondMs, .task_ms = kMinuteMs, .priority = 1});
  site.add({.submit_ms = 2 * kSecondMs, .task_ms = kMinuteMs, .priority = 5});
  const Outcomes capped = site.run();
  EXPECT_LT(capped.jobs[1].start_ms, capped.jobs[2].start_ms);
  const Outcomes allowed = site.set("yarn.cluster.max-application-priority", "10").run();
  EXPECT_LT(allowed.jobs[2].start_ms, allowed.jobs[1].start_ms);
}

TEST(Scheduling, AReservationKeepsSmallContainersFromStarvingALargeOne) {
  Site site("2x8g:8c");
  site.queues("root", {{"small", 10}, {"large", 90}}).capacity("user-limit-factor", "10");
  site.add({.queue = "small", .tasks = 600, .task_ms = kMinuteMs});
  site.add({.queue = "large", .submit_ms = 30 * kSecondMs, .task_ms = kMinuteMs, .task_mb = 6144});
  const Outcomes run = site.run();
  EXPECT_LT(run.jobs[1].finish_ms, 5 * kMinuteMs);
  EXPECT_GT(run.jobs[0].finish_ms, 30 * kMinuteMs);
}

TEST(Scheduling, GpusLimitWhatRunsAtOnce) {
  Site site("1x64g:32c:2gpu,3x64g:32c");
  site.set("yarn.resource-types", "yarn.io/gpu").capacity("resource-calculator", kDominant);
  Request request{.size = Resources::of(1024, 1)};
  request.size[*site.jobs.resource_type("yarn.io/gpu")] = 1;
  site.jobs.add_job({.id = "train"});
  site.jobs.add_stage(site.jobs.request(request));
  site.jobs.add_tasks(5, kMinuteMs);
  const Outcomes run = site.run();
  EXPECT_EQ(run.tasks_at(0, 30 * kSecondMs), 2);
  for (const ContainerRow& row : run.tasks_of(0)) EXPECT_EQ(row.node, 0U);
}

TEST(Scheduling, FifoServesJobsInOrderWithNoLimits) {
  Site site("1x8g:2c");
  site.set("yarn.resourcemanager.scheduler.class", kFifo);
  site.add({.queue = "any", .tasks = 7, .task_ms = kTaskMs});
  site.add({.queue = "other", .submit_ms = kMinuteMs, .task_ms = kMinuteMs});
  const Outcomes run = site.run();
  EXPECT_EQ(run.tasks_at(0, 5 * kSecondMs), 7);
  EXPECT_NEAR(run.waited_ms(1, WaitReason::kClusterFull), kTaskMs - kMinuteMs, 5 * kSecondMs);
}

TEST(Rejection, NamesAQueueThatIsUnknownAmbiguousAParentOrStopped) {
  Site site("4x8g:8c");
  site.queues("root", {{"a", 50}, {"b", 50}}).queues("root.a", {{"x", 100}}).queues("root.b", {{"x", 100}});
  site.capacity("root.b.x.state", "STOPPED");
  for (const char* queue : {"c", "x", "a", "root.b.x", "root.a.x"}) site.add({.queue = queue, .task_ms = kSecondMs});
  const Outcomes run = site.run();
  EXPECT_THAT(run.jobs[0].diagnostic, HasSubstr("no queue 'c'"));
  EXPECT_THAT(run.jobs[1].diagnostic, AllOf(HasSubstr("root.a.x"), HasSubstr("root.b.x")));
  EXPECT_THAT(run.jobs[2].diagnostic, HasSubstr("parent"));
  EXPECT_THAT(run.jobs[3].diagnostic, HasSubstr("stopped"));
  for (JobId job = 0; job < 4; ++job) EXPECT_EQ(run.jobs[job].state, JobState::kRejected);
  EXPECT_EQ(run.jobs[4].state, JobState::kFinished);
}

TEST(Rejection, ComesOnceAQueueHasItsApplications) {
  Site site("4x8g:8c");
  site.capacity("root.default.maximum-applications", "2");
  for (const TimeMs submit_ms : {0, 0, 0, 300'000}) site.add({.submit_ms = submit_ms, .task_ms = kMinuteMs});
  const Outcomes run = site.run();
  EXPECT_THAT(run.jobs[2].diagnostic, HasSubstr("maximum-applications"));
  EXPECT_EQ(run.jobs[3].state, JobState::kFinished);
}

TEST(Rejection, NamesATaskThatNoOneNodeCanHold) {
  Site site("2x8g:1c,2x2g:4c");
  site.capacity("resource-calculator", kDominant);
  site.jobs.add_job({.id = "both"});
  site.jobs.add_stage(site.jobs.request({.size = Resources::of(8192, 4)}));
  site.jobs.add_task(kMinuteMs);
  EXPECT_THAT(site.run().jobs[0].diagnostic, HasSubstr("No node can hold a container of 8192 MB, 4 vcores"));
}

TEST(ARun, EndsWithAJobStuckWhenItsMasterTakesTheOnlyRoom) {
  Site site("1x8g:8c");
  site.set("yardage.stuck-after-ms", "600000").add({.task_mb = 8192});
  const Outcomes run = site.run();
  EXPECT_EQ(run.jobs[0].state, JobState::kStuck);
  EXPECT_EQ(run.jobs[0].finish_ms, kNoTime);
  EXPECT_NEAR(run.waited_ms(0, WaitReason::kClusterFull), 600'000, 2000);
  EXPECT_THAT(run.jobs[0].diagnostic, HasSubstr("no room"));
  EXPECT_EQ(run.rows.at(0).exit, ContainerExit::kRunning);
}

TEST(ARun, CrossesYearsOfIdleTimeAtOnce) {
  Site site("1000x8g:8c");
  site.set("yardage.overheads", "yarn").set("yardage.timeline.step-ms", "1000");
  site.add({.task_ms = kSecondMs});
  site.add({.submit_ms = 100 * 365 * kDayMs, .task_ms = kSecondMs});
  const Outcomes run = site.run({}, Site::Log::kNo);
  EXPECT_NEAR(run.jobs[1].finish_ms - 100 * 365 * kDayMs, 0, 6 * kSecondMs);
  EXPECT_LT(run.timeline.size(), 30U);
}

TEST(ARun, StopsWhenAsked) {
  Site site("10x8g:8c");
  site.add({.tasks = 50'000, .task_ms = kSecondMs});
  const std::stop_source source;
  source.request_stop();
  EXPECT_THROW(site.run({.progress = {.stop = source.get_token()}}, Site::Log::kNo), Interrupted);
}

TEST(ARun, SaysWhichPartsOfRequestsItIgnores) {
  Site site("2x8g:8c");
  site.jobs.add_job({.id = "odd"});
  site.jobs.add_stage(site.jobs.request({.label = site.jobs.name("ssd"), .opportunistic = true}));
  site.jobs.add_task(kSecondMs);
  site.jobs.add_host(site.jobs.host("elsewhere", "/far"));
  const Outcomes run = site.run();
  EXPECT_THAT(run.notes.warnings,
              AllOf(Contains(HasSubstr("No node has a label")), Contains(HasSubstr("opportunistic"))));
  EXPECT_THAT(run.notes.assumptions, Contains(HasSubstr("1 host that the cluster lacks")));
}

TEST(TheTimeline, ShowsWhatEachQueueHoldsAndWants) {
  Site site("1x8g:8c");
  site.set("yardage.timeline.step-ms", "60000").add({.tasks = 10, .task_ms = 90 * kSecondMs});
  const Outcomes run = site.run();
  EXPECT_THAT(run.timeline, Contains(TimelineRow{0, 1, {}, Resources::of(1024, 1)}));
  for (const QueueId queue : {0, 1}) {
    EXPECT_THAT(run.timeline, Contains(TimelineRow{kMinuteMs, queue, Resources::of(8192, 8), Resources::of(3072, 3)}));
  }
  EXPECT_EQ(run.timeline.back().used, Resources{});
}

}  // namespace
}  // namespace yardage::test
