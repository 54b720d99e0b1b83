#include "conf/scenario.h"

#include <sstream>

#include "conf/capacity/settings.h"
#include "conf/given.h"
#include "conf/keys.h"
#include "conf/scenario_bytes.h"
#include "support/files.h"

namespace yardage {
namespace {

using test::properties_of;
using test::refuses;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

Scenario scenario_of(test::Settings settings, const Resources& node = Resources::of(8192, 8)) {
  Properties properties = properties_of(settings);
  assume(properties, "yarn.scheduler.capacity.root.queues", "default");
  assume(properties, "yarn.scheduler.capacity.root.default.capacity", "100");
  return make_scenario(properties, {{{"a", "/r1", node}, {"b", "/r2", node}}}, 42);
}

std::string bytes_of(const Scenario& scenario) {
  std::ostringstream out;
  write_scenario(scenario, out);
  return out.str();
}

TEST(Scenario, DefaultsAreThoseOfHadoopAndSls) {
  const Scenario scenario = scenario_of({});
  EXPECT_EQ(scenario.scheduler, SchedulerKind::kCapacity);
  EXPECT_EQ(scenario.yarn.minimum_allocation, Resources::of(1024, 1));
  EXPECT_EQ(scenario.yarn.maximum_allocation, Resources::of(8192, 4));
  EXPECT_EQ(scenario.simulation.node_heartbeat_ms, 1000);
  EXPECT_EQ(scenario.simulation.default_master, Resources::of(1024, 1));
  EXPECT_EQ(scenario.simulation.reduce_slow_start, 0.05);
  EXPECT_TRUE(scenario.simulation.overheads);
  EXPECT_EQ(scenario.capacity->queues.size(), 2);
}

TEST(Scenario, ResourceTypesBringTheirOwnLimitsAndOverrideTheSchedulersKeys) {
  const Scenario scenario = scenario_of({{"yarn.resource-types", "yarn.io/gpu, disk"},
                                         {"yarn.scheduler.capacity.resource-calculator",
                                          "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator"},
                                         {"yarn.resource-types.yarn.io/gpu.maximum-allocation", "4"},
                                         {"yarn.resource-types.disk.minimum-allocation", "10"},
                                         {"yarn.resource-types.memory-mb.maximum-allocation", "65536"},
                                         {"yarn.scheduler.maximum-allocation-mb", "2048"},
                                         {"yarn.scheduler.minimum-allocation-mb", "512"}});
  EXPECT_THAT(scenario.yarn.resource_names, ElementsAre("memory-mb", "vcores", "yarn.io/gpu", "disk"));
  EXPECT_EQ(scenario.yarn.minimum_allocation, (Resources{{512, 1, 0, 10}}));
  EXPECT_EQ(scenario.yarn.maximum_allocation, (Resources{{65536, 4, 4, kMaxAmount}}));
}

TEST(Scenario, RefusesValuesThatCannotWork) {
  struct Case {
    const char* key;
    const char* value;
    const char* cause;
  };
  for (const Case& bad : std::initializer_list<Case>{
           {"yarn.scheduler.minimum-allocation-mb", "0", "at least 1"},
           {"yarn.scheduler.minimum-allocation-mb", "9000", "more than yarn.scheduler.maximum-allocation-mb, 8192"},
           {"yarn.scheduler.maximum-allocation-vcores", "0", "Raise the maximum"},
           {"yarn.resource-types", "vcores", "already a resource"},
           {"yarn.resource-types", "a,a", "already a resource"},
           {"yarn.resource-types", "4k", "not a valid resource name"},
           {"yarn.resource-types", "a,b,c,d,e,f,g", "more than 6"},
           {"yarn.sls.nm.heartbeat.interval.ms", "0", "from 1 to"},
           {"mapreduce.job.reduce.slowstart.completedmaps", "5", "from 0 to 1"},
           {"yardage.overheads", "off", "Write yarn or none"},
           {"yarn.resourcemanager.scheduler.class", "my.Scheduler", "not a scheduler that Yardage knows"}}) {
    EXPECT_THAT([&] { scenario_of({{bad.key, bad.value}}); }, refuses("site.xml:7", bad.cause)) << bad.key;
  }
  EXPECT_THAT([] { scenario_of({{"yarn.resource-types", "disk"}, {"yarn.resource-types.disk.units", "GB"}}); },
              refuses("\"GB\", which is not a unit"));
}

TEST(Scenario, TheSchedulerComesFromItsClass) {
  const auto with_class = [](std::string_view name) { return scenario_of({{key::kSchedulerClass, name}}).scheduler; };
  EXPECT_EQ(with_class("org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler"),
            SchedulerKind::kFifo);
  EXPECT_EQ(with_class("org.apache.hadoop.yarn.sls.scheduler.SLSCapacityScheduler"), SchedulerKind::kCapacity);
  EXPECT_EQ(with_class("org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler"),
            SchedulerKind::kFair);
  EXPECT_THAT([&] { with_class("com.example.LotteryScheduler"); }, refuses("LotteryScheduler", "--scheduler"));
}

TEST(Scenario, SlsHeartbeatsWinOverTheClustersAndYardagesOwnKeysAreRead) {
  const SimulationSettings settings = scenario_of({{"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "250"},
                                                   {"yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", "300"},
                                                   {"yarn.sls.am.heartbeat.interval.ms", "400"},
                                                   {"yarn.sls.container.vcores", "2"},
                                                   {"mapreduce.job.reduce.slowstart.completedmaps", "0.8"},
                                                   {"yardage.overheads", "None"},
                                                   {"yardage.heartbeats", "walk"},
                                                   {"yardage.workflow.honour-submit-times", "true"}})
                                          .simulation;
  EXPECT_EQ(settings.node_heartbeat_ms, 250);
  EXPECT_EQ(settings.master_heartbeat_ms, 400);
  EXPECT_EQ(settings.default_container, Resources::of(1024, 2));
  EXPECT_EQ(settings.reduce_slow_start, 0.8);
  EXPECT_FALSE(settings.overheads);
  EXPECT_TRUE(settings.walk_every_heartbeat);
  EXPECT_TRUE(settings.honour_submit_times);
}

TEST(Scenario, AFeatureThatIsOnButNotModelledIsNamed) {
  EXPECT_THAT(scenario_of({{"yarn.resourcemanager.application-tag-based-placement.enable", "true"}}).notes.warnings,
              ::testing::Contains(HasSubstr("is not modelled")));
  EXPECT_THAT(scenario_of({{"yarn.resourcemanager.application-tag-based-placement.enable", "false"}}).notes.warnings,
              ElementsAre());
}

TEST(Scenario, CorrectionOfAsksIsNamedAsNotModelled) {
  constexpr std::string_view kKey = "yarn.resourcemanager.scheduler.autocorrect.container.allocation";
  EXPECT_THAT(scenario_of({{kKey, "true"}}).notes.warnings, ElementsAre(HasSubstr(kKey)));
  EXPECT_THAT(scenario_of({{kKey, "false"}}).notes.warnings, ElementsAre());
}

TEST(Scenario, AnUnknownYardageKeyIsRefusedWithASuggestion) {
  const std::vector<std::string> other_keys = {"yardage.wtf.submit-unit"};
  EXPECT_THAT([&] { check_own_keys(properties_of({{"yardage.overhead", "none"}}), other_keys); },
              refuses("site.xml:7", "Try yardage.overheads"));
  EXPECT_NO_THROW(check_own_keys(properties_of({{"yardage.wtf.submit-unit", "s"}}), other_keys));
}

TEST(Scenario, KeepsSchedulingKeysExpandedAndNoSecrets) {
  const std::string bytes = bytes_of(scenario_of({{"fs.s3a.secret.key", "hunter2"},
                                                  {"yarn.resourcemanager.zk-auth", "digest:rm:hunter2"},
                                                  {"yarn.scheduler.capacity.vendor.dbPassword", "hunter2"},
                                                  {"yarn.scheduler.capacity.root.queues", "secret"},
                                                  {"yarn.scheduler.capacity.root.secret.capacity", "${all}"},
                                                  {"all", "100"}}));
  EXPECT_THAT(bytes, Not(HasSubstr("hunter2")));
  EXPECT_THAT(bytes, HasSubstr(R"("yarn.scheduler.capacity.root.secret.capacity":"100")"));
}

TEST(ScenarioBytes, AStoredScenarioReadsBackTheSame) {
  Scenario scenario =
      scenario_of({{key::kSchedulerClass, "FifoScheduler"}, {"yarn.resource-types", "disk"}}, {{4096, 2, 7}});
  scenario.notes.assumptions = {"Something \"quoted\"."};
  const Scenario stored = read_scenario(test::TempFolder().write("scenario.json", bytes_of(scenario)));
  EXPECT_EQ(stored.cluster.nodes, scenario.cluster.nodes);
  EXPECT_EQ(stored.seed, 42);
  EXPECT_EQ(stored.scheduler, SchedulerKind::kFifo);
  EXPECT_EQ(bytes_of(stored), bytes_of(scenario));
}

TEST(ScenarioBytes, RefusesAnotherVersionAndADamagedFile) {
  const auto read = [](std::string_view text) { read_scenario(test::TempFolder().write("scenario.json", text)); };
  const std::string bytes = bytes_of(scenario_of({}));
  EXPECT_THAT([&] { read(R"({"format": "yardage-scenario", "format_version": 2})"); }, refuses("version 1"));
  EXPECT_THAT([&] { read(bytes.substr(0, bytes.size() / 2)); }, refuses("scenario.json", "cut short"));
}

}  // namespace
}  // namespace yardage
