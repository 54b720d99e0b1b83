// The Fair Scheduler. CI replays each run on Hadoop.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <tuple>

#include "sim/site.h"

namespace yardage::test {
namespace {

using ::testing::HasSubstr;

constexpr std::int64_t kGb = 1024;
constexpr TimeMs kTaskMs = 4 * kMinuteMs;
constexpr TimeMs kSettledMs = 2 * kMinuteMs;

TEST(FairScheduler, DividesTheClusterByWeight) {
  Site site("4x10g:10c");
  site.fair("root.queues", "a,b").fair("root.a.weight", "3");
  site.add({.queue = "a", .tasks = 60, .task_ms = kTaskMs});
  site.add({.queue = "b", .tasks = 60, .task_ms = kTaskMs});
  const Outcomes run = site.run();
  EXPECT_EQ(run.task_mb_at(0, kSettledMs) + kGb, 30 * kGb);
  EXPECT_EQ(run.task_mb_at(1, kSettledMs) + kGb, 10 * kGb);
}

TEST(FairScheduler, StopsAQueueAtItsMaximumInEverySpelling) {
  for (const char* maximum : {"10240 mb, 10 vcores", "10 vcores,10240mb", "memory-mb=10240, vcores=10", "25%",
                              "25% memory, 50% cpu", "vcores=100%, memory-mb=25%"}) {
    Site site("4x10g:10c");
    site.fair("root.queues", "a")
        .fair("root.a.maxResources", maximum)
        .add({.queue = "a", .tasks = 18, .task_ms = kTaskMs});
    const Outcomes run = site.run();
    EXPECT_EQ(run.tasks_at(0, kSettledMs), 9) << maximum;
    EXPECT_EQ(run.main_reason(0), WaitReason::kQueueMaximum) << maximum;
  }
}

TEST(FairScheduler, NamesTheLimitThatHoldsASecondJob) {
  for (const auto& [key, value, reason] : {std::tuple("root.a.maxRunningApps", "1", WaitReason::kAppLimit),
                                           std::tuple("user.ann.maxRunningApps", "1", WaitReason::kAppLimit),
                                           std::tuple("root.a.maxAMShare", "0.15", WaitReason::kQueueAmLimit)}) {
    Site site("1x10g:10c");
    site.fair("root.queues", "a").fair(key, value);
    site.add({.queue = "a", .task_ms = kMinuteMs});
    site.add({.queue = "a", .task_ms = kMinuteMs});
    EXPECT_GE(site.run().waited_ms(1, reason), kMinuteMs) << key;
  }
}

TEST(FairScheduler, PlacesJobsByItsPolicy) {
  Site site("1x10g:10c");
  site.fair("root.queues", "etl")
      .fair("root.etl.type", "parent")
      .set("hadoop.user.group.static.mapping.overrides", "ann=etl;bob=sales");
  site.fair("rule.1", "nestedUserQueue")
      .fair("rule.1.parent", "primaryGroup")
      .fair("rule.1.parent.create", "false")
      .fair("rule.2", "reject");
  for (const char* user : {"ann", "bob"}) site.add({.user = user, .task_ms = kSecondMs});
  const Outcomes run = site.run();
  EXPECT_EQ(run.queue_of(0), "root.etl.ann");
  EXPECT_THAT(run.jobs[1].diagnostic, HasSubstr("queuePlacementPolicy"));
}

}  // namespace
}  // namespace yardage::test
