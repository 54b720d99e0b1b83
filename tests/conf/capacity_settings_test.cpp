#include "conf/capacity/settings.h"

#include <format>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "conf/capacity/keys.h"
#include "conf/scenario.h"
#include "support/files.h"

namespace yardage {
namespace {

using test::refuses;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::Pair;

using Lines = std::initializer_list<std::string_view>;

// Each "key=value" stands on a line of its own in cs.xml. Keys get the Capacity prefix unless they start with yarn.
Properties file_of(Lines lines, Properties properties = {}) {
  int number = 0;
  for (const std::string_view line : lines) {
    const std::string_view key = line.substr(0, line.find('='));
    properties.set(key.starts_with("yarn.") ? std::string(key) : capacity_key(key), line.substr(key.size() + 1),
                   std::format("cs.xml:{}", ++number));
  }
  return properties;
}

Properties two_queues_and(Lines lines) {
  return file_of(lines, file_of({"root.queues=etl,adhoc", "root.etl.capacity=70", "root.adhoc.capacity=30"}));
}

CapacitySettings read(const Properties& properties) { return *make_scenario(properties, {}, 1).capacity; }

auto reading(const Properties& properties) {
  return [properties] { read(properties); };
}

std::vector<std::string> warnings_for(Lines lines) {
  return make_scenario(two_queues_and(lines), {}, 1).notes.warnings;
}

TEST(CapacitySettings, NumbersQueuesDepthFirstInTheOrderListed) {
  const auto queues = read(two_queues_and({"root.etl.queues=night", "root.etl.night.capacity=100"})).queues;
  ASSERT_EQ(queues.size(), 4);
  EXPECT_THAT(queues[0].children, ElementsAre(1, 3));
  EXPECT_EQ(queues[0].parent, kNoQueue);
  EXPECT_EQ(queues[2].name, "night");
  EXPECT_EQ(queues[2].path, "root.etl.night");
  EXPECT_EQ(queues[2].parent, 1);
}

TEST(CapacitySettings, ReadsWhatShapesAHeartbeat) {
  const CapacitySettings settings = read(two_queues_and({
      "resource-calculator=org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
      "node-locality-delay=7",
      "rack-locality-additional-delay=3",
      "rack-locality-full-reset=false",
      "reservations-continue-look-all-nodes=false",
      "per-node-heartbeat.multiple-assignments-enabled=false",
      "per-node-heartbeat.maximum-container-assignments=-1",
      "per-node-heartbeat.maximum-offswitch-assignments=5",
  }));
  EXPECT_TRUE(settings.dominant_resources);
  EXPECT_EQ(settings.node_locality_delay, 7);
  EXPECT_EQ(settings.rack_locality_additional_delay, 3);
  EXPECT_FALSE(settings.rack_locality_full_reset);
  EXPECT_FALSE(settings.reservations_continue_looking);
  EXPECT_FALSE(settings.multiple_assignments);
  EXPECT_EQ(settings.max_assignments, -1);
  EXPECT_EQ(settings.max_off_switch_assignments, 5);
}

TEST(CapacitySettings, AllowsAtLeastOneOffSwitchAssignment) {
  EXPECT_EQ(read(two_queues_and({"per-node-heartbeat.maximum-offswitch-assignments=0"})).max_off_switch_assignments, 1);
}

TEST(CapacitySettings, TellsTheParallelLimitOfAllUsersFromThatOfOne) {
  const CapacitySettings settings =
      read(two_queues_and({"user.max-parallel-apps=4", "user.j.doe.max-parallel-apps=9"}));
  EXPECT_EQ(settings.max_parallel_apps_per_user, 4);
  EXPECT_THAT(settings.max_parallel_apps_of_user, ElementsAre(Pair("j.doe", 9)));
}

TEST(CapacityErrors, ShowTheSumThatMisses100) {
  EXPECT_THAT(reading(file_of({"root.a.capacity=60", "root.queues=a,b,c", "root.b.capacity=25.5"})),
              refuses("cs.xml:2", "add up to 85.5", "a 60 + b 25.5 + c 0 (not set)", "Raise them by 14.5"));
}

TEST(CapacityErrors, NameBothSiblingsWhereWeightsMeetPercentages) {
  EXPECT_THAT(reading(file_of({"root.queues=a,b", "root.a.capacity=3w", "root.b.capacity=70"})),
              refuses("cs.xml:3", "root.b has a percentage, 70", "root.a has a weight, 3w"));
}

TEST(CapacityErrors, PointAtTheAncestorThatSetAnOversizedUserWeight) {
  EXPECT_THAT(reading(two_queues_and({"minimum-user-limit-percent=50", "root.user-settings.ana.weight=3"})),
              refuses("cs.xml:2", "ana has a weight of 3 in root.etl", "100 / 50 = 2"));
}

TEST(CapacityErrors, CompareAQueuesMaximumAllocationWithTheClusters) {
  EXPECT_THAT(reading(two_queues_and({"root.etl.maximum-allocation=memory-mb=9G,vcores=1"})),
              refuses("cs.xml:1", "9216 memory-mb", "is 8192"));
}

TEST(CapacityErrors, SayWhatIsNotModelled) {
  for (const std::string_view line :
       {"root.etl.maximum-capacity=[memory=50%,vcores=2w]", "legacy-queue-mode.enabled=false"}) {
    EXPECT_THAT(reading(two_queues_and({line})), refuses("cs.xml:1", "not modelled"));
  }
}

TEST(CapacityErrors, NameTheLabelWhoseCapacitiesMiss100) {
  EXPECT_THAT(reading(two_queues_and({"root.etl.accessible-node-labels.gpu.capacity=60"})),
              refuses("for the label gpu add up to 60"));
}

TEST(CapacityErrors, PointAtAMappingThatCanTakeNoJob) {
  EXPECT_THAT(reading(two_queues_and({"queue-mappings=u:ana:etl,g:ops:root.etl.%user"})),
              refuses("cs.xml:1", "root.etl is not a parent"));
  EXPECT_THAT(reading(two_queues_and({"queue-mappings=ana:etl"})), refuses("cs.xml:1", "u:USER:QUEUE"));
}

TEST(CapacityErrors, NameTheJsonRuleThatIsWrong) {
  const auto with_rules = [](std::string_view rules) {
    return reading(two_queues_and({std::format("mapping-rule-json={}", rules), "mapping-rule-format=json"}));
  };
  EXPECT_THAT(
      with_rules(
          R"({"rules": [{"type": "user", "matches": "*", "policy": "reject"}, {"type": "user", "matches": "*", "policy": "usr"}]})"),
      refuses("cs.xml:1: mapping rule 2", "\"usr\"", "primaryGroup"));
  EXPECT_THAT(with_rules("{\"rules\": [\n{,}]}"), refuses("cs.xml:1", "line 2"));
}

TEST(CapacityErrors, NameAQueueThatIsListedTwice) {
  EXPECT_THAT(reading(file_of({"root.queues=a,a", "root.a.capacity=50"})),
              refuses("cs.xml:1", "root.a is listed twice"));
}

TEST(CapacityErrors, StateTheLimitOnDepth) {
  Properties properties;
  std::string path = "root";
  const auto deepen = [&] {
    properties.set(capacity_key(path, "queues"), "q", "cs.xml:1");
    path += ".q";
    properties.set(capacity_key(path, "capacity"), "100", "cs.xml:2");
  };
  for (int level = 0; level < 64; ++level) deepen();
  EXPECT_EQ(read(properties).queues.back().path, path);
  deepen();
  EXPECT_THAT(reading(properties), refuses("cs.xml:1", "more than 64 levels"));
}

TEST(CapacityErrors, StateTheLimitOnQueues) {
  std::string line = "root.queues=";
  for (std::size_t number = 0; number < kMaxQueueCount; ++number) line += std::format("q{},", number);
  EXPECT_THAT(reading(file_of({line})), refuses("cs.xml:1", "more than 100,000 queues"));
}

TEST(CapacityWarnings, LeaveHadoopsStockSettingsAlone) {
  EXPECT_THAT(warnings_for({"queue-mappings=", "queue-mappings-override.enable=false", "root.accessible-node-labels=*",
                            "root.etl.maximum-application-lifetime=-1", "root.etl.acl_submit_applications=ana",
                            "root.etl.disable_preemption=true", "schedule-asynchronously.enable=false",
                            "application.fail-fast=false"}),
              IsEmpty());
}

TEST(CapacityWarnings, NameEachSettingThatIsNotModelled) {
  for (const std::string_view line :
       {"root.etl.ordering-policy.exclusive-enforced-partitions=gpu",
        "yarn.scheduler.queue-placement-rules=com.example.Rule", "workflow-priority-mappings=w:root.etl:2"}) {
    EXPECT_THAT(warnings_for({line}),
                ElementsAre(AllOf(HasSubstr(line.substr(0, line.find('='))), HasSubstr("not modelled"))));
  }
}

TEST(CapacityWarnings, NameAclsAndPreemptionSettingsOnceTheyAreOn) {
  EXPECT_THAT(warnings_for({"yarn.acl.enable=true", "root.acl_submit_applications= ",
                            "yarn.resourcemanager.scheduler.monitor.enable=true", "lazy-preemption-enabled=true"}),
              ElementsAre(HasSubstr("lazy-preemption-enabled"), HasSubstr("root.acl_submit_applications")));
}

TEST(CapacityWarnings, SuggestTheSpellingOfASetting) {
  EXPECT_THAT(warnings_for({"node-locality-dealy=3", "root.etl.user-limit-facter=2"}),
              ElementsAre(AllOf(HasSubstr("cs.xml:1"), HasSubstr("Did you mean node-locality-delay?")),
                          AllOf(HasSubstr("cs.xml:2"), HasSubstr("Did you mean user-limit-factor?"))));
  EXPECT_THAT(warnings_for({"vendor-extension=1"}),
              ElementsAre(AllOf(HasSubstr("vendor-extension"), Not(HasSubstr("Did you mean")))));
}

TEST(CapacityWarnings, SuggestSpellingsInTemplatesAndForPreemption) {
  EXPECT_THAT(
      warnings_for({"root.etl.auto-create-child-queue.enabled=true", "root.etl.leaf-queue-template.capasity=5"}),
      ElementsAre(HasSubstr("Did you mean capacity?")));
  EXPECT_THAT(warnings_for({"yarn.resourcemanager.scheduler.monitor.enable=true",
                            "yarn.resourcemanager.monitor.capacity.preemption.monitoring-interval=1"}),
              ElementsAre(HasSubstr("Did you mean monitoring_interval?")));
}

TEST(CapacityWarnings, SuggestTheQueueThatWasMeant) {
  EXPECT_THAT(warnings_for({"etl.state=STOPPED", "root.adhco.priority=1", "root.adhco.user-limit-factor=2"}),
              ElementsAre(AllOf(HasSubstr("no queue etl,"), HasSubstr("Did you mean root.etl?")),
                          AllOf(HasSubstr("no queue root.adhco,"), HasSubstr("Did you mean root.adhoc?"))));
}

TEST(CapacityWarnings, SayThatLeavesDoNotInheritALeafSetting) {
  EXPECT_THAT(warnings_for({"root.user-limit-factor=2"}),
              ElementsAre(AllOf(HasSubstr("root.user-limit-factor"), HasSubstr("leaf queues only"))));
}

TEST(CapacityWarnings, PointOutLimitsThatHadoopTakesButNobodyMeans) {
  EXPECT_THAT(warnings_for({"root.etl.maximum-capacity=50"}), ElementsAre(HasSubstr("maximum below their capacity")));
  EXPECT_THAT(warnings_for({"root.etl.maximum-allocation=memory-mb=4096"}), ElementsAre(HasSubstr("0 vcores")));
}

}  // namespace
}  // namespace yardage
