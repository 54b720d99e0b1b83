#include "conf/node_list.h"

#include "conf/given.h"
#include "support/files.h"

namespace yardage {
namespace {

using test::properties_of;
using test::refuses;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

const ResourceNames kWithGpu = {"memory-mb", "vcores", "yarn.io/gpu"};
constexpr Resources kFallback = {{100, 1, 9}};

std::vector<Node> nodes_of(const NodeList& list) {
  Notes notes;
  return make_cluster(list, kWithGpu, kFallback, notes).nodes;
}

NodeList read(std::string_view text) { return read_sls_nodes(test::TempFolder().write("nodes.json", text)); }

TEST(ClusterSpec, GivesGroupsOfNodesWithRacksAndExtraResources) {
  EXPECT_THAT(nodes_of(parse_cluster_spec("1x128g:32c,3x512m:4c:2gpu:racks=2")),
              ElementsAre(Node{"node0", "/default-rack", {{131072, 32, 0}}}, Node{"node1", "/rack0", {{512, 4, 2}}},
                          Node{"node2", "/rack1", {{512, 4, 2}}}, Node{"node3", "/rack0", {{512, 4, 2}}}));
  EXPECT_THAT(parse_cluster_spec("1x1t:1c:licences=3").resource_names, ElementsAre("memory-mb", "vcores", "licences"));
}

TEST(ClusterSpec, MayBeTypedInOtherWays) {
  for (const char* spec : {"2X1.5G:8C:1GPU", " 2 x 1536 MB : 8 cores : 1 gpus ", "2x8c:gpu=1:1.5GiB"}) {
    EXPECT_EQ(nodes_of(parse_cluster_spec(spec)), nodes_of(parse_cluster_spec("2x1536m:8c:yarn.io/gpu=1"))) << spec;
  }
}

TEST(ClusterSpec, RefusesWhatIsMissingAmbiguousOrTooLarge) {
  for (const auto& [spec, cause] : test::Settings{{"200", "no x"},
                                                  {"2x128:32c", "\"128\" does not end in"},
                                                  {"2x128g", "cores are missing"},
                                                  {"2x4c", "memory is missing"},
                                                  {"2x1g:2g:4c", "given twice"},
                                                  {"2x1g:1.5c", "not a whole number"},
                                                  {"2x0g:1c", "memory-mb is 0"},
                                                  {"2x9999999t:1c", "2147483647"},
                                                  {"0x1g:1c", "from 1 to 1,000,000"},
                                                  {"99999999999x1g:1c", "from 1 to 1,000,000"},
                                                  {"2x1g:1c:racks=0", "at least one rack"},
                                                  {"2x1g:1c:a=1:b=1:c=1:d=1:e=1:f=1:g=1", "more than 6 extra"}}) {
    EXPECT_THAT([&] { parse_cluster_spec(spec); }, refuses("--cluster", std::string(cause))) << spec;
  }
}

TEST(SlsNodes, RacksFollowEachOtherAndNodesStateWhatTheyLike) {
  const NodeList list = read(R"(
    {"rack": "r1", "nodes": [{"node": "a"}, {"node": "b", "memory-mb": "2048", "yarn.io/gpu": 0}]}
    {"rack": "/dc/r2", "nodes": [{"node": 7, "vcores": 4, "yarn.io/gpu": 2}]})");
  EXPECT_THAT(nodes_of(list), ElementsAre(Node{"a", "/r1", kFallback}, Node{"b", "/r1", {{2048, 1, 0}}},
                                          Node{"7", "/dc/r2", {{100, 4, 2}}}));
  EXPECT_THAT(list.notes.warnings, ElementsAre());
}

TEST(SlsNodes, AnArrayOfRacksWithAByteOrderMarkIsTheSame) {
  EXPECT_THAT(nodes_of(read("\xef\xbb\xbf[{\"nodes\": [{\"node\": \"a\"}]}]\r\n")),
              ElementsAre(Node{"a", "/default-rack", kFallback}));
}

TEST(SlsNodes, RepeatsAndUnknownFieldsAreReported) {
  const NodeList list = read(R"({"nodes": [{"node": "a", "owner": "me"}, {"node": "a"}]})");
  EXPECT_EQ(list.nodes.size(), 1);
  EXPECT_THAT(list.notes.warnings, ElementsAre(HasSubstr("1 repeated node"), HasSubstr("owner")));
}

TEST(SlsNodes, RefusesBadFilesNamingThePlace) {
  for (const auto& [text, message] :
       test::Settings{{"", "nodes.json: lists no nodes"},
                      {"{\"nodes\": []}\n{\"nodes\": [{\"no", "nodes.json:2: ends in the middle"},
                      {"{\"nodes\": []}\n\n{nodes}", "nodes.json:3: is not valid JSON"},
                      {R"({"nodes": []} {"job.id": 1})", "rack 2: has no \"nodes\" array"},
                      {R"({"nodes": ["a"]})", "rack 1, node 1: has no \"node\" name"},
                      {R"({"nodes": [{"node": "a", "memory-mb": "8g"}]})", "\"memory-mb\" is not a whole number"},
                      {R"({"nodes": [{"node": "a", "vcores": -1}]})", "vcores is -1"},
                      {R"({"nodes": [{"node": "a", "memory_mb": 1}]})", "Write memory-mb"},
                      {R"({"nodes": [{"node": "a"}, {"node": "a", "vcores": 2}]})", "node 2: a is listed before"}}) {
    EXPECT_THAT([&] { read(text); }, refuses(std::string(message))) << text;
  }
  EXPECT_THAT([] { read(std::string(4'000'000, '[')); }, refuses("more than 3,000,001 objects and arrays"));
}

TEST(NodeList, AnUndeclaredResourceTypeIsLeftOutWithAWarning) {
  Notes notes;
  const Cluster cluster = make_cluster(parse_cluster_spec("1x1g:2c:3gpu"), basic_resource_names(), {}, notes);
  EXPECT_EQ(cluster.total(), Resources::of(1024, 2));
  EXPECT_THAT(notes.warnings, ElementsAre(HasSubstr("yarn.io/gpu, which yarn.resource-types does not declare")));
}

TEST(NodeList, SlsKeysSizeANodeBeforeTheNodeManagersDo) {
  const Properties properties = properties_of({{"yarn.sls.nm.memory.mb", "4096"},
                                               {"yarn.nodemanager.resource.memory-mb", "9999"},
                                               {"yarn.nodemanager.resource.cpu-vcores", "6"},
                                               {"yarn.resource-types.disk.units", "Mi"},
                                               {"yarn.nodemanager.resource-type.disk", "2Gi"},
                                               {"yarn.sls.nm.slots", "3"}});
  EXPECT_EQ(configured_node_size(properties, {"memory-mb", "vcores", "disk", "slots"}),
            (Resources{{4096, 6, 2048, 3}}));
  EXPECT_EQ(
      configured_node_size(properties_of({{"yarn.nodemanager.resource.memory-mb", "-1"}}), basic_resource_names()),
      Resources::of(kUnstated, kUnstated));
}

}  // namespace
}  // namespace yardage
