// Settings that Hadoop would ignore without a word.

#include "conf/assemble.h"
#include "conf/given.h"
#include "model/workload_builder.h"
#include "support/files.h"
#include "support/scenarios.h"

namespace yardage {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::vector<std::string> warnings_for(const std::string& xml, const std::vector<Override>& overrides = {}) {
  const test::TempFolder folder;
  WorkloadBuilder builder;
  builder.add_job({.id = "job"});
  builder.add_stage(builder.request({}));
  builder.add_task(kSecondMs);
  Workload workload = builder.finish();
  const GivenSettings given = read_settings({folder.write("given.xml", xml)}, overrides);
  return test::scenario_for(workload, given, parse_cluster_spec("2x8g:8c")).notes.warnings;
}

TEST(Slips, InASitesKeysGetASuggestion) {
  for (const auto& [slip, meant] : test::Settings{
           {"yarn.resourcemanager.scheduler.monitor.enabled", "monitor.enable?"},
           {"yarn.resourcemanager.scheduler.monitor.policy", "monitor.policies?"},
           {"yarn.resourcemanager.schedular.class", "scheduler.class?"},
           {"yarn.sls.nm.memory-mb", "memory.mb?"},
       }) {
    EXPECT_THAT(warnings_for(test::site_xml({{slip, "true"}})),
                ElementsAre(AllOf(HasSubstr("given.xml:2"), HasSubstr(meant))));
    EXPECT_THAT(warnings_for("<configuration/>", {{std::string(slip), "true"}}), ElementsAre(HasSubstr(meant)));
  }
}

TEST(Slips, AreNotSeenInHadoopsOtherKeys) {
  EXPECT_THAT(warnings_for(test::site_xml({{"yarn.resourcemanager.scheduler.address", "rm:8030"},
                                           {"yarn.nodemanager.resource.memory.enabled", "true"}})),
              IsEmpty());
}

TEST(Slips, InASwitchAreNamed) {
  EXPECT_THAT(warnings_for(test::site_xml({{"yarn.resourcemanager.scheduler.monitor.enable", "yes"}})),
              ElementsAre(HasSubstr("neither true nor false")));
}

TEST(Slips, IncludeAnOverrideForAnotherScheduler) {
  EXPECT_THAT(warnings_for("<configuration/>", {{"yarn.scheduler.fair.preemption", "true"}}),
              ElementsAre(HasSubstr("--scheduler fair")));
  EXPECT_THAT(warnings_for(test::site_xml({{"yarn.scheduler.fair.preemption", "true"}})), IsEmpty());
}

TEST(Slips, InAnAllocationFileAreNamedWithTheirLines) {
  EXPECT_THAT(warnings_for(R"(<allocations>
      <queue name="a" weight="3"><maxResource>50%</maxResource></queue>
      <user name="ann"><maxRunningApp>1</maxRunningApp></user>
      <queuePlacementPolicy><rule name="default" creat="true"/></queuePlacementPolicy>
    </allocations>)"),
              ElementsAre(HasSubstr("given.xml:2: Hadoop 3.5 has no attribute weight"), HasSubstr("maxResources?"),
                          AllOf(HasSubstr("given.xml:3"), HasSubstr("maxRunningApps?")), HasSubstr("create?")));
}

TEST(Slips, IncludeFairPreemptionWithNoTimeout) {
  EXPECT_THAT(warnings_for("<allocations/>", {{"yarn.scheduler.fair.preemption", "true"}}),
              ElementsAre(HasSubstr("timeout")));
}

}  // namespace
}  // namespace yardage
