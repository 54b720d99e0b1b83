#include "conf/assemble.h"

#include "conf/capacity/catalog.h"
#include "conf/given.h"
#include "conf/keys.h"
#include "model/workload_builder.h"
#include "support/files.h"
#include "support/scenarios.h"

namespace yardage {
namespace {

using test::refuses;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr Request kCoresOnly{.size = Resources::of(kUnstated, 4), .divisible = true};

class Assumptions : public ::testing::Test {
 protected:
  void add_job(std::string_view queue, const Request& request = {}, std::size_t tasks = 1, TimeMs submit_ms = 0) {
    builder.add_job(
        {.id = std::to_string(builder.workload().jobs.size()), .queue = builder.name(queue), .submit_ms = submit_ms});
    builder.add_stage(builder.request(request));
    builder.add_tasks(tasks, kHourMs);
  }
  void add_site_file(test::Settings settings) { conf.push_back(folder.write("site.xml", test::site_xml(settings))); }

  Scenario assemble(std::string_view cluster, const std::vector<Override>& overrides = {}) {
    workload = builder.finish();
    const auto nodes = cluster.empty() ? std::nullopt : std::optional(parse_cluster_spec(cluster));
    return test::scenario_for(workload, read_settings(conf, overrides), nodes);
  }

  // Each leaf with its share of the cluster in thousandths.
  static std::map<std::string, std::int64_t> shares(const Scenario& scenario) {
    std::map<std::string, std::int64_t> leaves;
    const Catalog catalog(scenario);
    for (QueueId id = 0; id < catalog.count(); ++id) {
      if (catalog[id].leaf) leaves[catalog[id].path] = std::lround(1000 * catalog[id].shares[0].absolute_capacity);
    }
    return leaves;
  }
  std::vector<std::string> queues_of_jobs() const {
    std::vector<std::string> names;
    names.reserve(workload.jobs.size());
    for (const Job& job : workload.jobs) names.push_back(workload.names[job.queue]);
    return names;
  }

  using Shares = std::map<std::string, std::int64_t>;
  test::TempFolder folder;
  std::vector<std::filesystem::path> conf;
  WorkloadBuilder builder;
  Workload workload;
};

TEST_F(Assumptions, EachQueueOfTheTraceGetsAnEqualShareAndMayTakeTheWholeCluster) {
  for (const char* queue : {"", "ads", "root.etl.daily", "etl.hourly", "root.ads"}) add_job(queue);
  const Scenario scenario = assemble("4x8g:8c");
  EXPECT_EQ(shares(scenario),
            (Shares{{"root.ads", 250}, {"root.default", 250}, {"root.etl.daily", 250}, {"root.etl.hourly", 250}}));
  EXPECT_THAT(queues_of_jobs(), ElementsAre("", "ads", "root.etl.daily", "root.etl.hourly", "root.ads"));
  const QueueSettings& leaf = scenario.capacity->queues.back();
  EXPECT_EQ(leaf.claims.at("").maximum, 1);
  EXPECT_EQ(leaf.user_limit_factor, -1);
  EXPECT_FALSE(scenario.capacity->dominant_resources);
  EXPECT_THAT(scenario.notes.assumptions, Contains(HasSubstr("4 queues in the trace has an equal share")));
  EXPECT_THAT(scenario.notes.warnings, ElementsAre());
}

TEST_F(Assumptions, OddQueueNamesGetLeavesThatHadoopWouldAccept) {
  for (const char* queue : {"a", "a.b", "b", "x, ${y}", "root", "c..d", "root.root"}) add_job(queue);
  const Scenario scenario = assemble("4x8g:8c");
  EXPECT_THAT(queues_of_jobs(), ElementsAre("root.a.default", "root.a.b", "root.b", "root.x____y_", "root.default",
                                            "root.c._.d", "root.root_"));
  for (const std::string& queue : queues_of_jobs()) EXPECT_EQ(shares(scenario)[queue], 143) << queue;
  EXPECT_THAT(scenario.notes.assumptions, Contains(HasSubstr("\"a\" as root.a.default")));
}

TEST_F(Assumptions, ThousandsOfEqualSharesStillAddUpAndNoJobMeetsAnApplicationLimit) {
  for (int job = 0; job < 12'000; ++job) add_job(std::format("q{}", job % 4999));
  const Scenario scenario = assemble("4x8g:8c");
  EXPECT_EQ(shares(scenario).size(), 4999);
  EXPECT_GE(Catalog(scenario)[1].max_applications_per_user, 12'000);
  EXPECT_GE(scenario.capacity->max_applications, 12'000);
}

TEST_F(Assumptions, MoreQueuesThanTheLimitAreRefused) {
  for (int job = 0; job < 5001; ++job) add_job(std::format("q{}", job));
  EXPECT_THAT([&] { assemble("1x8g:8c"); }, refuses("more than 5,000 queues", "--conf"));
}

TEST_F(Assumptions, AnOverrideChangesOneAssumptionAndTheRestFitRoundIt) {
  for (const char* queue : {"a", "b", "c"}) add_job(queue);
  const Scenario scenario = assemble("1x64g:16c", {{"yarn.scheduler.capacity.root.a.capacity", "70"},
                                                   {"yarn.scheduler.capacity.user-limit-factor", "2"},
                                                   {"yarn.scheduler.maximum-allocation-vcores", "2"}});
  EXPECT_EQ(shares(scenario), (Shares{{"root.a", 700}, {"root.b", 150}, {"root.c", 150}}));
  EXPECT_EQ(scenario.capacity->queues.back().user_limit_factor, 2);
  EXPECT_EQ(scenario.yarn.maximum_allocation, Resources::of(65536, 2));
}

TEST_F(Assumptions, QueuesListedByAnOverrideShareEqually) {
  add_job("a");
  EXPECT_EQ(shares(assemble("1x8g:8c", {{"yarn.scheduler.capacity.root.queues", "a,b"}})),
            (Shares{{"root.a", 500}, {"root.b", 500}}));
}

TEST_F(Assumptions, AnOverrideThatChangesNothingIsNamed) {
  add_job("a");
  EXPECT_THAT(assemble("1x8g:8c", {{"yarn.schedular.x", "1"}, {"n", "512"}, {std::string(key::kMinimumMemory), "${n}"}})
                  .notes.warnings,
              ElementsAre("-D yarn.schedular.x has no effect on a simulation."));
}

TEST_F(Assumptions, ASiteFileKeepsHadoopsDefaultsAndItsOwnQueues) {
  add_job("etl.daily");
  add_site_file({{key::kRootQueues, "only"}, {"yarn.scheduler.capacity.root.only.capacity", "100"}});
  const Scenario scenario = assemble("1x64g:16c");
  EXPECT_EQ(scenario.yarn.maximum_allocation, Resources::of(8192, 4));
  EXPECT_EQ(scenario.capacity->queues.back().user_limit_factor, 1);
  EXPECT_THAT(queues_of_jobs(), ElementsAre("etl.daily"));
  EXPECT_THAT(scenario.notes.assumptions, ElementsAre());
}

TEST_F(Assumptions, ExtraResourcesAreDeclaredAndCounted) {
  builder.resource_type("licences");
  add_job("a", {.size = {{1024, 1, 2}}});
  const Scenario scenario = assemble("2x8g:8c:1gpu:licences=5");
  EXPECT_THAT(scenario.yarn.resource_names, ElementsAre("memory-mb", "vcores", "licences", "yarn.io/gpu"));
  EXPECT_EQ(scenario.cluster.total(), (Resources{{16384, 16, 10, 2}}));
  EXPECT_TRUE(scenario.capacity->dominant_resources);
}

TEST_F(Assumptions, GpusThatNoJobAsksForStillNeedTheDominantCalculator) {
  add_job("a");
  EXPECT_TRUE(assemble("2x8g:8c:1gpu").capacity->dominant_resources);
}

TEST_F(Assumptions, ATraceWithNoMemoryIsScheduledByCores) {
  add_job("a", kCoresOnly);
  const Scenario scenario = assemble("1x1g:64c");
  EXPECT_TRUE(scenario.capacity->dominant_resources);
  EXPECT_EQ(scenario.yarn.minimum_allocation, Resources::of(1, 1));
  EXPECT_EQ(scenario.simulation.default_container, Resources::of(1, 1));
  EXPECT_EQ(scenario.simulation.default_master, Resources::of(1, 1));
  EXPECT_THAT(scenario.notes.warnings, ElementsAre());
}

TEST_F(Assumptions, SlsTasksWithOnlyCoresAreScheduledByThemAndKeepTheDefaultMemory) {
  add_job("a", {.size = Resources::of(kUnstated, 4)});
  const Scenario scenario = assemble("1x64g:8c");
  EXPECT_TRUE(scenario.capacity->dominant_resources);
  EXPECT_EQ(scenario.simulation.default_container, Resources::of(1024, 1));
  EXPECT_THAT(scenario.notes.warnings, ElementsAre());
}

TEST_F(Assumptions, SlsTasksThatStateMemoryKeepTheDefaultCalculator) {
  add_job("a", {.size = Resources::of(kUnstated, 4)});
  add_job("a", {.size = Resources::of(2048, 4)});
  EXPECT_FALSE(assemble("1x64g:8c").capacity->dominant_resources);
}

TEST_F(Assumptions, AConfigurationThatIgnoresCoresIsKeptWithAWarning) {
  add_job("a", kCoresOnly);
  add_site_file({{key::kRootQueues, "a"}, {"yarn.scheduler.capacity.root.a.capacity", "100"}});
  const Scenario scenario = assemble("1x8g:8c");
  EXPECT_FALSE(scenario.capacity->dominant_resources);
  EXPECT_THAT(scenario.notes.warnings, ElementsAre(HasSubstr("ignores cores")));
}

TEST_F(Assumptions, FifoGetsNoQueuesAndAWarningThatItIgnoresCores) {
  add_job("a", kCoresOnly);
  const Scenario scenario = assemble("1x8g:8c", {{std::string(key::kSchedulerClass), scheduler_class("fifo")}});
  EXPECT_THAT(scenario.properties.keys_with_prefix("yarn.scheduler.capacity."), ElementsAre());
  EXPECT_THAT(scenario.notes.warnings, ElementsAre(HasSubstr("FIFO scheduler counts memory alone")));
}

TEST_F(Assumptions, AMinimumAllocationThatUsesUpMemoryBeforeCoresIsNamed) {
  add_job("a", kCoresOnly);
  EXPECT_THAT(assemble("1x8g:16c", {{std::string(key::kMinimumMemory), "1024"}}).notes.warnings,
              ElementsAre(HasSubstr("run out of memory before cores")));
}

TEST_F(Assumptions, TheTracesNodeCountGivesNodesAsSlsNamesAndSizesThem) {
  add_job("a");
  builder.workload().cluster = {.node_count = 3, .rack_count = 2};
  const Resources size = Resources::of(10240, 10);
  EXPECT_THAT(assemble("").cluster.nodes,
              ElementsAre(Node{"node0", "/rack0", size}, Node{"node1", "/rack1", size}, Node{"node2", "/rack0", size}));
}

TEST_F(Assumptions, TheHostsThatTasksNameMakeAClusterThatHoldsTheLargestContainer) {
  add_job("a", {.size = Resources::of(20000, 1)});
  builder.add_host(builder.host("/r1/x"));
  builder.add_host(builder.host("y"));
  const Resources size = Resources::of(20480 + 1024, 10);  // Rounded up, beside a master.
  EXPECT_THAT(assemble("").cluster.nodes, ElementsAre(Node{"x", "/r1", size}, Node{"y", "/default-rack", size}));
}

TEST_F(Assumptions, AClusterSizedFromTheLoadIgnoresIdleTime) {
  add_job("a", {}, 690);
  add_job("a", {}, 690, 30 * kDayMs);
  const Scenario scenario = assemble("");
  EXPECT_EQ(scenario.cluster.nodes.size(), 99);  // 691 containers are 70% of 98.7 nodes of ten.
  EXPECT_THAT(scenario.notes.assumptions, Contains(HasSubstr("99 nodes")));
}

TEST_F(Assumptions, AClusterSizedFromTheLoadLetsTheMastersOfABurstRunUnderTheDefaultLimit) {
  for (int job = 0; job < 69; ++job) add_job("a");
  EXPECT_EQ(assemble("").cluster.nodes.size(), 99);  // A tenth of a node is one master, and 69 is 70% of 98.6.
}

TEST_F(Assumptions, AClusterSizedFromTheLoadHoldsTheWidestTaskAndItsMaster) {
  for (int job = 0; job < 100; ++job) add_job("a", kCoresOnly, 10, job * kDayMs);
  add_job("a", {.size = Resources::of(kUnstated, 5000), .divisible = true});
  const Scenario scenario = assemble("");
  EXPECT_EQ(scenario.cluster.nodes.front().size.vcores(), 10);
  EXPECT_EQ(scenario.cluster.nodes.size(), 557);  // 500 are 90% of 556, and one is spare.
}

}  // namespace
}  // namespace yardage
