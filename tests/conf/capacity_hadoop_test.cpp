// capacity_limits.jsonl holds what Hadoop made of each configuration. `./dev conformance` checks that it still does.

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "conf/capacity/catalog.h"
#include "conf/hadoop_xml.h"
#include "conf/scenario.h"
#include "support/files.h"

namespace yardage {
namespace {

using Json = nlohmann::json;

std::vector<Json> recorded_cases(std::string_view with_field) {
  std::vector<Json> cases;
  std::ifstream lines("tests/conf/capacity_limits.jsonl");
  for (std::string line; std::getline(lines, line);) {
    if (Json recorded = Json::parse(line); recorded.contains(with_field)) cases.push_back(std::move(recorded));
  }
  return cases;
}

// On the one node that Hadoop was given.
Scenario load(const Properties& properties) {
  return make_scenario(properties, {{{"a", "/a", Resources::of(1 << 20, 1000)}}}, 1);
}

void expect_leaf(const QueueEntry& leaf, const Json& hadoops) {
  EXPECT_EQ(leaf.user_limit_percent, hadoops.at("user_percent").get<float>());
  EXPECT_EQ(leaf.user_limit_factor, hadoops.at("user_factor").get<float>());
  EXPECT_EQ(leaf.shares[0].master_share, hadoops.at("master_share").get<float>());
  EXPECT_EQ(leaf.max_applications, hadoops.at("apps").get<int>());
  EXPECT_EQ(leaf.max_applications_per_user, hadoops.at("user_apps").get<int>());
  EXPECT_EQ(leaf.default_app_priority, hadoops.at("app_priority").get<int>());
  const std::vector<std::string> orderings = {"fifo", "fair", "fair by size"};
  EXPECT_EQ(orderings[static_cast<std::size_t>(leaf.ordering)], hadoops.at("ordering").get<std::string>());
  for (const auto& [user, weight] : hadoops.at("weights").items()) {
    EXPECT_EQ(leaf.user_weights.contains(user) ? leaf.user_weights.at(user) : 1, weight.get<float>()) << user;
  }
}

void expect_queue(const QueueEntry& queue, const ResourceNames& types, const Json& hadoops) {
  SCOPED_TRACE(queue.path);
  EXPECT_EQ(queue.shares[0].absolute_capacity, hadoops.at("capacity").get<float>());
  EXPECT_EQ(queue.shares[0].absolute_maximum, hadoops.at("maximum").get<float>());
  EXPECT_EQ(queue.running, hadoops.at("running").get<bool>());
  EXPECT_EQ(queue.priority, hadoops.at("priority").get<int>());
  EXPECT_EQ(queue.max_parallel_apps, hadoops.at("parallel").get<int>());
  for (std::size_t type = 0; type < types.size(); ++type) {
    const auto amount = hadoops.at("allocation").at(types[type]).get<std::int64_t>();
    EXPECT_EQ(queue.maximum_allocation[type], std::min(amount, kMaxAmount)) << types[type];
  }
  if (queue.leaf) {
    expect_leaf(queue, hadoops);
  } else {
    EXPECT_EQ(queue.serves_by_priority, hadoops.at("ordering") == "priority-utilization");
  }
}

void expect_as_in_hadoop(const Properties& properties, const Json& recorded) {
  SCOPED_TRACE(recorded.at("name").get<std::string>());
  const Json& hadoops = recorded.at("hadoop");
  try {
    const Scenario scenario = load(properties);
    ASSERT_FALSE(hadoops.contains("refused")) << "Hadoop refuses this";
    ASSERT_EQ(scenario.capacity->queues.size(), hadoops.at("queues").size());
    const Catalog catalog(scenario);
    for (QueueId id = 0; id < catalog.count(); ++id) {
      expect_queue(catalog[id], scenario.yarn.resource_names, hadoops.at("queues").at(catalog[id].path));
    }
  } catch (const InputError& error) {
    EXPECT_TRUE(hadoops.contains("refused")) << "Hadoop loads this: " << error.what();
  }
}

TEST(CapacityAsInHadoop, RefusesTheSameSettingsAndGivesTheRestTheSameLimitsToTheBit) {
  const std::vector<Json> cases = recorded_cases("properties");
  ASSERT_FALSE(cases.empty());
  for (const Json& recorded : cases) {
    Properties properties;
    for (const auto& [key, value] : recorded.at("properties").items()) {
      properties.set(key, value.get<std::string>(), "test");
    }
    expect_as_in_hadoop(properties, recorded);
  }
}

TEST(CapacityAsInHadoop, LoadsPublicSitesWithTheSameLimits) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::vector<Json> cases = recorded_cases("shared");
  ASSERT_FALSE(cases.empty());
  for (const Json& recorded : cases) {
    Notes notes;
    const std::vector folders = {test::shared_data() / "conf" / recorded.at("shared").get<std::string>()};
    expect_as_in_hadoop(read_site_files(folders, notes).properties, recorded);
  }
}

}  // namespace
}  // namespace yardage
