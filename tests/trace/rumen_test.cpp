#include "trace/read_text.h"
#include "trace/topology.h"

namespace yardage {
namespace {

using test::read_text;
using test::refusal;
using test::told;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr std::string_view kTwoJobs = R"({
  "jobID" : "job_2", "jobName" : "sort", "user" : "ana", "queue" : "etl", "priority" : "HIGH", "outcome" : "FAILED",
  "submitTime" : 1300000009000, "launchTime" : 1300000009500, "finishTime" : 1300000020000,
  "jobProperties" : { "mapreduce.map.memory.mb" : "1536", "mapreduce.reduce.cpu.vcores" : "2",
                      "mapreduce.reduce.memory.mb" : "${unset}", "yarn.app.mapreduce.am.resource.mb" : "2048" },
  "jobMapMB" : 640, "jobReduceMB" : 3072,
  "mapTasks" : [ {
    "taskID" : "task_m_0",
    "preferredLocations" : [ { "layers" : [ "r1", "a" ] }, { "layers" : [ "/r2", "b" ] } ],
    "attempts" : [
      { "startTime" : 1300000013000, "finishTime" : 1300000014000, "result" : "SUCCESS", "hostName" : "/r1/a" },
      { "startTime" : 1300000010000, "finishTime" : 1300000010400, "result" : "FAILED", "hostName" : null },
      { "startTime" : 1300000011000, "finishTime" : 1300000014100, "result" : "KILLED", "hostName" : "/r2/b" },
      { "startTime" : -1, "finishTime" : 1300000012000, "result" : "FAILED" } ]
  }, {
    "taskID" : "task_m_1", "preferredLocations" : [ ],
    "attempts" : [ { "startTime" : 1300000010000, "finishTime" : 1300000010700, "hostName" : "/r2/c" } ]
  }, { "taskID" : "task_m_2", "attempts" : [ ] } ],
  "reduceTasks" : [ {
    "attempts" : [ { "startTime" : 1300000015000, "finishTime" : 1300000019000, "hostName" : "/r1/d" } ] } ],
  "otherTasks" : [ { "taskType" : "SETUP" }, { "taskType" : "CLEANUP" } ]
}{
  "jobID" : "job_1", "queue" : null, "submitTime" : 1300000000000, "launchTime" : -1, "finishTime" : -1, "jobMapMB" : -1,
  "mapTasks" : [ { "attempts" : [ { "startTime" : 1300000001000, "finishTime" : 1300000002000 } ] } ]
})";

TEST(Rumen, StartsTheClockAtTheEarliestSubmission) {
  const Workload workload = read_text(kTwoJobs);
  EXPECT_EQ(workload.format, "rumen");
  EXPECT_EQ(workload.origin_ms, 1300000000000);
  EXPECT_THAT(test::submit_times(workload), ElementsAre(9000, 0));
  EXPECT_THAT(workload.observed.jobs, ElementsAre(ObservedJob{9500, 20000, Outcome::kFailed}, ObservedJob()));
}

TEST(Rumen, ReplaysAJobThatFailedAndOneWithNoQueue) {
  const Workload workload = read_text(kTwoJobs);
  EXPECT_THAT(test::job_ids(workload), ElementsAre("job_2", "job_1"));

  EXPECT_EQ(workload.names[workload.jobs[0].queue], "etl");
  EXPECT_EQ(workload.names[workload.jobs[0].user], "ana");
  EXPECT_EQ(workload.jobs[0].priority, 4);
  EXPECT_EQ(workload.jobs[1].queue, kNoName);
}

TEST(Rumen, TellsRetriesFromSpeculativeCopiesByTheirStart) {
  const Tasks tasks = read_text(kTwoJobs).tasks;
  EXPECT_EQ(tasks.id_of(0), "task_m_0");
  EXPECT_EQ(tasks.duration_ms.at(0), 400);
  EXPECT_EQ(tasks.outcome_of(0), Outcome::kFailed);
  EXPECT_THAT(tasks.later_attempts, ElementsAre(::testing::FieldsAre(0, Outcome::kKilled, 3100, kNoTime),
                                                ::testing::FieldsAre(0, Outcome::kSucceeded, 1000, 2000)));
}

TEST(Rumen, TakesSizesFromPropertiesThenFromItsSummary) {
  const Workload workload = read_text(kTwoJobs);
  EXPECT_EQ(workload.requests[workload.jobs.at(0).master_request].size, Resources::of(2048, kUnstated));
  EXPECT_EQ(test::request_of(workload, 0), (Request{.size = Resources::of(1536, kUnstated), .priority = 20}));
  EXPECT_EQ(test::request_of(workload, 1), (Request{.size = Resources::of(3072, 2), .priority = 10}));
  EXPECT_EQ(test::request_of(workload, 2), Request());
}

Workload job_with(std::string_view properties, const ReadOptions& options = {}) {
  return read_text(std::format(R"({{"jobID": "j", "submitTime": 1, "jobProperties": {{{}}}, "jobMapMB": 700,
                                   "mapTasks": [{{"attempts": [{{"startTime": 2, "finishTime": 3}}]}}]}})",
                               properties),
                   options);
}

TEST(Rumen, SizesAMapAsHadoop3Does) {
  const std::string ratio = R"("mapreduce.job.heap.memory-mb.ratio": "0.7", "mapreduce.map.memory.mb": "-1", )";
  for (const auto& [properties, memory_mb] : std::initializer_list<std::pair<std::string, int>>{
           {R"("mapreduce.map.resource.memory-mb": "3Gi", "mapreduce.map.memory.mb": "512")", 3072},
           {R"("mapreduce.map.resource.memory": "4 G")", 3814},
           {ratio + R"("mapreduce.map.java.opts": "-Xmx1g -Xmx700m\n -ea", "mapred.child.java.opts": "-Xmx2g")", 1000},
           {ratio + R"("mapreduce.admin.map.child.java.opts": "-Xmx1400M", "mapred.child.java.opts": "-ea")", 2000},
           {R"("mapreduce.map.java.opts": "-Xmx700m")", 700}}) {
    EXPECT_EQ(test::request_of(job_with(properties), 0).size.memory_mb(), memory_mb) << properties;
  }
}

TEST(Rumen, AsksForGpusOnlyWhereTheyAreCounted) {
  const std::string_view properties = R"("mapreduce.map.resource.yarn.io/gpu": "2")";
  const Workload counted = job_with(properties, {.counts_gpus = true});
  EXPECT_EQ(counted.resource_names.at(2), "yarn.io/gpu");
  EXPECT_EQ(test::request_of(counted, 0).size[2], 2);
  EXPECT_THAT(told(job_with(properties).notes), HasSubstr("left out the GPUs of 1 application"));
}

TEST(Rumen, MapsPreferTheirInputOrWhereTheyRanAndReducesPreferNothing) {
  const Workload workload = read_text(kTwoJobs);
  EXPECT_THAT(test::hosts_of(workload, 0), ElementsAre("/r1/a", "/r2/b"));
  EXPECT_THAT(test::hosts_of(workload, 1), ElementsAre("/r2/c"));
  EXPECT_THAT(test::hosts_of(workload, 2), IsEmpty());
  EXPECT_EQ(workload.hosts.size(), 4);
}

TEST(Rumen, CountsAllThatItLeavesOut) {
  const Workload workload = read_text(std::string(kTwoJobs) + R"({"jobID": "idle", "submitTime": 1300000000001})");
  EXPECT_EQ(workload.adjustments, (Adjustments{.maps_left_out = 1, .setup_tasks_left_out = 2, .attempts_left_out = 1}));
  for (const char* note : {"1 job in which no task ran", "1 task that never ran", "1 attempt without usable times",
                           "2 setup or cleanup tasks"}) {
    EXPECT_THAT(told(workload.notes), HasSubstr(note));
  }
}

TEST(Rumen, WarnsOfTimesThatLookLikeSeconds) {
  const Workload workload = read_text(R"({"jobID": "j", "submitTime": 1300000000,
    "mapTasks": [{"attempts": [{"startTime": 1300000001, "finishTime": 1300000002}]}]})");
  EXPECT_THAT(workload.notes.warnings, ElementsAre(HasSubstr("looks like seconds since 1970")));
}

TEST(Rumen, RefusesAJobWithoutItsIdOrSubmitTime) {
  EXPECT_THAT(refusal(R"({"submitTime": 5, "mapTasks": []})"), HasSubstr("no \"jobID\""));
  EXPECT_THAT(refusal("\n{\"jobID\": \"j\", \"submitTime\": -1}"),
              HasSubstr("trace.json:2, job j: the job has no \"submitTime\""));
  EXPECT_THAT(refusal(R"({"jobID": "j", "mapTasks": "none"})"), HasSubstr("Give a list"));
}

TEST(RumenTopology, ListsHostsUnderRacksOfAnyDepth) {
  const test::TempFolder folder;
  const auto path = folder.write("topology.json", R"({"name": "<root>", "children": [
    {"children": [{"name": "a", "children": null}, {"name": "b", "children": []}], "name": "r1"},
    {"name": "core", "children": [{"name": "r2", "children": [{"name": "c"}]}]},
    {"name": "empty-rack", "children": []}]})");
  EXPECT_EQ(read_topology(path), (std::vector<Host>{{"a", "/r1"}, {"b", "/r1"}, {"c", "/core/r2"}}));
}

TEST(RumenTopology, IsNotFoundInOtherFiles) {
  const test::TempFolder folder;
  EXPECT_EQ(read_topology(folder.write("trace.json", kTwoJobs)), std::nullopt);
  EXPECT_EQ(read_topology(folder.write("nodes.json", R"({"rack": "r", "nodes": [{"node": "a"}]})")), std::nullopt);
}

}  // namespace
}  // namespace yardage
