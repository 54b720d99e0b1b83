// Labels, absolute resources, mappings, created queues and lifetimes. CI replays each run on Hadoop.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <format>

#include "sim/site.h"

namespace yardage::test {
namespace {

using ::testing::HasSubstr;

constexpr std::int64_t kGb = 1024;
constexpr TimeMs kTaskMs = 4 * kMinuteMs;
constexpr TimeMs kSettledMs = 2 * kMinuteMs;

// Node 0 has no label, and only ml has a share of node 1.
Site labelled_site(std::string_view label) {
  Site site(std::format("1x8g:8c,1x8g:8c:label={}", label));
  site.queues("root", {{"ml", 50}, {"etl", 50}}).capacity("user-limit-factor", "2");
  site.capacity("root.ml.accessible-node-labels", "gpu").capacity("root.etl.accessible-node-labels", " ");
  site.capacity("root.ml.accessible-node-labels.gpu.capacity", "100");
  return site;
}

TEST(Labels, KeepAnExclusiveNodeForThoseWhoAskAndSayThatOthersWaitForIt) {
  Site site = labelled_site("gpu");
  site.add({.queue = "etl", .tasks = 12, .task_ms = kTaskMs});
  site.add({.queue = "ml", .tasks = 2, .task_ms = kTaskMs, .label = "gpu"});
  const Outcomes run = site.run();
  for (const ContainerRow& row : run.rows) EXPECT_EQ(row.node, row.job);
  EXPECT_EQ(run.main_reason(0), WaitReason::kLabel);
}

TEST(Labels, LendANodeThatIsNotExclusiveAndPreemptionTakesItBack) {
  Site site = labelled_site("gpu(exclusive=false)");
  site.add({.queue = "etl", .tasks = 15, .task_ms = kTaskMs});
  site.add({.queue = "ml", .submit_ms = 30 * kSecondMs, .tasks = 3, .task_ms = kTaskMs, .label = "gpu"});
  EXPECT_EQ(site.run().tasks_at(0, kSettledMs), 15);
  EXPECT_EQ(site.preemption("natural_termination_factor", "1").run().tasks_at(1, 3 * kMinuteMs), 3);
}

TEST(Labels, RejectAJobWhoseQueueMayNotUseItsLabel) {
  Site site = labelled_site("gpu");
  site.add({.queue = "etl", .label = "gpu"});
  EXPECT_THAT(site.run().jobs[0].diagnostic, HasSubstr("root.etl may not use the label gpu"));
}

TEST(AbsoluteResources, ShrinkInProportionOnAClusterThatHasLess) {
  Site site("4x10g:10c");
  site.capacity("root.queues", "a,b").capacity("root.a.capacity", "[memory=60Gi,vcores=60]");
  site.capacity("root.b.capacity", "[memory=20480,vcores=20]")
      .capacity("root.b.maximum-capacity", "[memory=24Gi,vcores=24]");
  site.capacity("user-limit-factor", "-1").add({.queue = "b", .tasks = 40, .task_ms = kTaskMs});
  const Outcomes run = site.run();
  EXPECT_EQ(run.queues[1].guarantee.memory_mb(), 30 * kGb);
  EXPECT_EQ(run.queues[2].guarantee.memory_mb(), 10 * kGb);
  EXPECT_EQ(run.task_mb_at(0, kSettledMs) + kGb, 24 * kGb);
}

TEST(Mappings, PlaceJobsThatNameNoQueueByUserAndGroup) {
  Site site("2x10g:10c");
  site.queues("root", {{"default", 20}, {"etl", 40}, {"vip", 40}})
      .capacity("queue-mappings", "u:ann:vip,u:%user:%primary_group");
  site.set("hadoop.user.group.static.mapping.overrides", "ann=etl;bob=etl;cy=sales");
  for (const char* user : {"ann", "bob", "cy"}) site.add({.user = user, .task_ms = kSecondMs});
  site.add({.queue = "etl", .user = "ann", .task_ms = kSecondMs});
  const Outcomes run = site.run();
  EXPECT_EQ(run.queue_of(0), "root.vip");
  EXPECT_EQ(run.queue_of(1), "root.etl");
  EXPECT_EQ(run.queue_of(2), "root.default");
  EXPECT_EQ(run.queue_of(3), "root.etl");
  EXPECT_EQ(site.capacity("queue-mappings-override.enable", "true").run().queue_of(3), "root.vip");
}

TEST(Mappings, InJsonCanRejectAndCreateTwoLevels) {
  Site site("2x10g:10c");
  site.capacity("root.queues", "teams")
      .capacity("root.teams.capacity", "1w")
      .capacity("root.teams.auto-queue-creation-v2.enabled", "true");
  site.capacity("mapping-rule-format", "json").capacity("mapping-rule-json", R"({"rules": [
      {"type": "user", "matches": "eve", "policy": "reject"},
      {"type": "user", "matches": "*", "policy": "primaryGroupUser", "parentQueue": "root.teams"}]})");
  site.set("hadoop.user.group.static.mapping.overrides", "j.doe=etl");
  for (const char* user : {"j.doe", "eve"}) site.add({.user = user, .task_ms = kSecondMs});
  const Outcomes run = site.run();
  EXPECT_EQ(run.queue_of(0), "root.teams.etl.j_dot_doe");
  EXPECT_THAT(run.jobs[1].diagnostic, HasSubstr("Mapping rule 1 rejects it"));
}

TEST(Mappings, SayWhenAPathLacksItsRoot) {
  Site site("1x10g:10c");
  site.queues("root", {{"a", 100}}).queues("root.a", {{"b", 100}}).add({.queue = "a.b"});
  EXPECT_THAT(site.run().jobs[0].diagnostic, HasSubstr("the whole path, root.a.b"));
}

TEST(CreatedQueues, ShareTheirParentByWeightUntilAnIdleOneIsDeleted) {
  Site site("2x10g:10c");
  site.capacity("root.queues", "users")
      .capacity("root.users.capacity", "1w")
      .capacity("queue-mappings", "u:%user:users.%user");
  site.capacity("root.users.auto-queue-creation-v2.enabled", "true")
      .capacity("auto-queue-creation-v2.queue-expiration-time", "10");
  site.capacity("root.users.auto-queue-creation-v2.leaf-template.user-limit-factor", "1");
  site.add({.user = "ann", .task_ms = kSecondMs});
  site.add({.user = "bob", .submit_ms = kMinuteMs, .tasks = 30, .task_ms = kTaskMs});
  // A user may pass the limit by one container.
  EXPECT_EQ(site.run().task_mb_at(1, kSettledMs) + kGb, 11 * kGb);

  site.set("yarn.resourcemanager.scheduler.monitor.enable", "true");
  site.set("yarn.resourcemanager.scheduler.monitor.policies",
           "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AutoCreatedQueueDeletionPolicy");
  EXPECT_EQ(site.run().task_mb_at(1, kSettledMs) + kGb, 20 * kGb);
}

TEST(CreatedQueues, OfAManagedParentGetTheTemplatesCapacityWhileItLasts) {
  Site site("2x10g:10c");
  site.queues("root", {{"users", 100}}).capacity("queue-mappings", "u:%user:users.%user");
  site.capacity("root.users.auto-create-child-queue.enabled", "true")
      .capacity("root.users.leaf-queue-template.capacity", "50");
  for (const char* user : {"ann", "bob", "cy"}) site.add({.user = user, .task_ms = kSecondMs});
  const Outcomes run = site.run();
  EXPECT_EQ(run.queues[run.jobs[1].queue].guarantee.memory_mb(), 10 * kGb);
  EXPECT_EQ(run.queues[run.jobs[2].queue].guarantee.memory_mb(), 0);
  EXPECT_EQ(run.jobs[2].state, JobState::kFinished);
}

TEST(Lifetimes, KillRunningAndWaitingJobsAtTheFirstCheckAfterTheyAreOver) {
  Site site("1x8g:8c");
  site.capacity("root.maximum-application-lifetime", "100").capacity("root.default.max-parallel-apps", "1");
  site.add({});
  site.add({});
  for (const JobResult& job : site.run().jobs) {
    EXPECT_EQ(job.state, JobState::kFailed);
    EXPECT_EQ(job.finish_ms, 102 * kSecondMs);
    EXPECT_THAT(job.diagnostic, HasSubstr("100 s"));
  }
}

}  // namespace
}  // namespace yardage::test
