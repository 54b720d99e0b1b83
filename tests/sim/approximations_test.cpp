// The features whose effect is modelled, and which Hadoop cannot replay.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "sim/site.h"

namespace yardage::test {
namespace {

using ::testing::Each;
using ::testing::Field;

constexpr TimeMs kTaskMs = 4 * kMinuteMs;

TimeMs last_start_ms(const Outcomes& run) {
  return std::ranges::max(run.tasks_of(0), {}, &ContainerRow::start_ms).start_ms;
}

TEST(AsynchronousScheduling, FillsNodesBetweenTheirHeartbeats) {
  Site site("2x21g:21c");
  site.add({.tasks = 40, .task_ms = kTaskMs});
  // On heartbeats, each of the two nodes gains one container a second.
  EXPECT_GE(last_start_ms(site.run()), 20 * kSecondMs);
  EXPECT_LE(last_start_ms(site.capacity("schedule-asynchronously.enable", "true").run({}, Site::Log::kNo)), 2100);
}

TEST(MultiNodePlacement, SendsEachContainerToTheEmptiestNode) {
  Site site("3x8g:8c,1x32g:32c");
  site.capacity("multi-node-placement-enabled", "true").add({.tasks = 20, .task_ms = kTaskMs});
  EXPECT_THAT(site.run({}, Site::Log::kNo).rows, Each(Field(&ContainerRow::node, 3)));
}

Site small_queue_with_opportunistic_job() {
  Site site("1x10g:10c");
  site.queues("root", {{"a", 20}, {"b", 80}}).capacity("root.a.maximum-capacity", "20");
  site.set("yarn.resourcemanager.opportunistic-container-allocation.enabled", "true");
  site.add({.queue = "a", .tasks = 12, .task_ms = kTaskMs, .opportunistic = true});
  return site;
}

TEST(OpportunisticContainers, PassTheQueuesMaximumButNotTheNodes) {
  const Outcomes run = small_queue_with_opportunistic_job().run({}, Site::Log::kNo);
  EXPECT_EQ(run.tasks_at(0, kMinuteMs), 9);
  EXPECT_GE(run.waited_ms(0, WaitReason::kClusterFull), kTaskMs);
}

TEST(OpportunisticContainers, GiveWayToGuaranteedOnes) {
  Site site = small_queue_with_opportunistic_job();
  site.add({.queue = "b", .submit_ms = kMinuteMs, .tasks = 3, .task_ms = kMinuteMs});
  const Outcomes run = site.run({}, Site::Log::kNo);
  EXPECT_LE(run.jobs[1].wait_ms, 10 * kSecondMs);
  EXPECT_EQ(run.jobs[0].containers_preempted, 4);
  EXPECT_EQ(run.jobs[0].state, JobState::kFinished);
}

TEST(OpportunisticContainers, AreGuaranteedUnlessTheResourceManagerAllowsThem) {
  Site site = small_queue_with_opportunistic_job();
  site.set("yarn.resourcemanager.opportunistic-container-allocation.enabled", "false");
  const Outcomes run = site.run({}, Site::Log::kNo);
  EXPECT_EQ(run.tasks_at(0, kMinuteMs), 1);
  EXPECT_THAT(run.notes.warnings, ::testing::ElementsAre(::testing::HasSubstr("scheduled as guaranteed")));
}

}  // namespace
}  // namespace yardage::test
