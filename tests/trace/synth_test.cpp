#include <algorithm>
#include <cmath>

#include "trace/read_text.h"

namespace yardage {
namespace {

using test::read_text;
using test::refusal;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::Ge;
using ::testing::HasSubstr;
using ::testing::Lt;

constexpr std::string_view kOneTask = R"("tasks": [{"count": {"val": 1}, "time": {"val": 10}}])";

std::string spec(std::string_view job_class, int jobs = 1, std::string_view periods = R"({"time": 0, "weight": 1})",
                 int seed = 2) {
  return std::format(R"({{"num_jobs": {}, "rand_seed": {}, "workloads": [
    {{"queue_name": "etl", "job_classes": [{{{}}}], "time_distribution": [{}]}}]}})",
                     jobs, seed, job_class, periods);
}

// The durations of 40,000 tasks drawn from a distribution.
std::vector<TimeMs> draws(std::string_view time) {
  return read_text(spec(std::format(R"("tasks": [{{"count": 40000, "time": {}}}])", time))).tasks.duration_ms;
}

double moment(const std::vector<TimeMs>& values, double centre, int power) {
  double sum = 0;
  for (const TimeMs value : values) sum += std::pow(static_cast<double>(value) - centre, power);
  return sum / static_cast<double>(values.size());
}

double share(const auto& values, const auto& holds) {
  return static_cast<double>(std::ranges::count_if(values, holds)) / static_cast<double>(values.size());
}

TEST(Synth, ReadsTheGenericLayoutWithComments) {
  const Workload workload = read_text(R"(// An hour of streaming.
  {"description": "streams", "num_nodes": 20, "nodes_per_rack": 4, "num_jobs": 2, "rand_seed": 9007199254740993,
   "workloads": [{"workload_name": "all", "workload_weight": 0.5, "queue_name": "live",
     "job_classes": [{"class_name": "feed", "user_name": "ana", "class_weight": 1, "type": "stream", /* seconds */
       "duration": {"val": 30}, "deadline_factor": {"val": 2.5}, "reservation": {"val": 1},
       "tasks": [{"type": "stream", "priority": 7, "count": {"val": 3}, "time": {"val": 60000},
                  "max_memory": {"val": 4096}, "max_vcores": {"val": 4}, "execution_type": "OPPORTUNISTIC"}]}],
     "time_distribution": [{"time": 5, "weight": 100}, {"time": 6, "weight": 0}]}]})");
  EXPECT_EQ(workload.format, "synth");
  EXPECT_EQ(workload.cluster.node_count, 20);
  EXPECT_EQ(workload.cluster.rack_count, 5);
  EXPECT_THAT(test::job_ids(workload), ::testing::ElementsAre("feed_000000", "feed_000001"));
  const Job& job = workload.jobs[0];
  EXPECT_EQ(job.master, MasterKind::kStream);
  EXPECT_EQ(workload.names[job.queue], "live");
  EXPECT_EQ(workload.names[job.user], "ana");
  EXPECT_EQ(job.submit_ms, 5000);
  EXPECT_EQ(job.duration_ms, 30000);
  EXPECT_EQ(job.deadline_ms, 5000 + 75000);
  EXPECT_EQ(test::request_of(workload, 0),
            (Request{.size = Resources::of(4096, 4), .priority = 7, .opportunistic = true}));
  EXPECT_EQ(workload.tasks.duration_ms, std::vector<TimeMs>(6, 60000));
  EXPECT_THAT(workload.notes.warnings, ::testing::IsEmpty());
}

TEST(Synth, ReadsTheOlderLayoutAsMapsAndReducesTimedInSeconds) {
  const std::string text = spec(R"("mtasks_avg": 2, "mtasks_stddev": 1e-9, "mtime_avg": 10, "mtime_stddev": 1e-9,
    "rtasks_avg": 1, "rtasks_stddev": 1e-9, "rtime_avg": 20, "rtime_stddev": 1e-9,
    "map_max_memory_avg": 512, "map_max_memory_stddev": 1e-9, "reduce_max_memory_avg": 2048, "reduce_max_memory_stddev": 1e-9,
    "reduce_max_vcores_avg": 2, "reduce_max_vcores_stddev": 1e-9)");
  const Workload workload = read_text(text);
  EXPECT_THAT(workload.tasks.duration_ms, ::testing::ElementsAre(10000, 10000, 20000));
  EXPECT_EQ(test::request_of(workload, 0), (Request{.size = Resources::of(1024, 1), .priority = 20}));
  EXPECT_EQ(test::request_of(workload, 1), (Request{.size = Resources::of(2048, 2), .priority = 10}));
  EXPECT_EQ(workload.stages[1].kind, StageKind::kReduce);
  EXPECT_EQ(workload.jobs[0].deadline_ms, kNoTime);
  EXPECT_THAT(read_text(text, {.synth_task_time_unit = TimeUnit::kMilliseconds}).tasks.duration_ms,
              ::testing::ElementsAre(10, 10, 20));
}

TEST(Synth, ALogNormalHasTheStatedMeanAndDeviationAndLeansRight) {
  const std::vector<TimeMs> values = draws(R"({"val": 10000, "std": 5000})");
  EXPECT_NEAR(moment(values, 0, 1), 10000, 100);
  EXPECT_NEAR(std::sqrt(moment(values, 10000, 2)), 5000, 150);
  // The median is mean / sqrt(1 + (deviation / mean)^2).
  EXPECT_NEAR(share(values, [](TimeMs value) { return value < 8944; }), 0.5, 0.01);
}

TEST(Synth, ANormalWithNoDeviationHasASixthOfItsMean) {
  const std::vector<TimeMs> values = draws(R"({"val": 6000, "std": 0, "dist": "NORM"})");
  EXPECT_NEAR(std::sqrt(moment(values, 6000, 2)), 1000, 20);
  EXPECT_NEAR(share(values, [](TimeMs value) { return value < 6000; }), 0.5, 0.01);
}

TEST(Synth, DiscreteValuesFollowTheirWeights) {
  const std::vector<TimeMs> values = draws(R"({"discrete": ["10", 20, "30"], "weights": [1, 0, 3]})");
  EXPECT_THAT(values, Each(::testing::AnyOf(10, 30)));
  EXPECT_NEAR(share(values, [](TimeMs value) { return value == 10; }), 0.25, 0.01);
}

TEST(Synth, WorkloadsClassesAndDeadlinesFollowTheirWeights) {
  const Workload workload = read_text(std::format(R"({{"num_jobs": 20000, "workloads": [
    {{"workload_weight": 1, "job_classes": [{{"class_name": "a", {0}}}], "time_distribution": [{{"time": 0, "weight": 1}}]}},
    {{"workload_weight": 4, "time_distribution": [{{"time": 0, "weight": 1}}], "job_classes": [
      {{"class_name": "b", "class_weight": 3, {0}}},
      {{"class_name": "c", "class_weight": 1, "reservation": {{"val": 0.5}}, {0}}}]}}]}})",
                                                  kOneTask));
  EXPECT_NEAR(share(workload.jobs, [](const Job& job) { return job.id.starts_with('a'); }), 0.2, 0.01);
  EXPECT_NEAR(share(workload.jobs, [](const Job& job) { return job.id.starts_with('b'); }), 0.6, 0.01);
  EXPECT_NEAR(share(workload.jobs, [](const Job& job) { return job.deadline_ms != kNoTime; }), 0.1, 0.01);
}

TEST(Synth, JobsArriveInOrderWithinWeightedPeriods) {
  const std::vector<TimeMs> times_ms = test::submit_times(read_text(
      spec(kOneTask, 20000, R"({"time": 10, "weight": 1}, {"time": 20, "weight": 3}, {"time": 100, "weight": -1})")));
  EXPECT_TRUE(std::ranges::is_sorted(times_ms));
  EXPECT_THAT(times_ms, Each(AllOf(Ge(10000), Lt(100000))));
  EXPECT_NEAR(share(times_ms, [](TimeMs time_ms) { return time_ms < 20000; }), 0.25, 0.01);
  EXPECT_NEAR(share(times_ms, [](TimeMs time_ms) { return time_ms < 60000; }), 0.625, 0.01);
}

TEST(Synth, TheSeedAloneDecidesTheDraws) {
  const auto times = [](int seed) {
    return test::submit_times(read_text(spec(kOneTask, 20, R"({"time": 0, "weight": 1}, {"time": 3600})", seed)));
  };
  EXPECT_EQ(times(1), times(1));
  EXPECT_NE(times(1), times(2));
}

TEST(Synth, SaysWhatItIgnoresOrChanges) {
  const Workload workload =
      read_text(spec(R"("params": {"a": "b"}, "tasks": [{"count": 0, "time": {"val": 5, "stdev": 1}}])"));
  EXPECT_EQ(workload.tasks.size(), 1);
  EXPECT_THAT(test::told(workload.notes), AllOf(HasSubstr("stdev in workloads[0].job_classes[0].tasks[0].time"),
                                                HasSubstr("params in"), HasSubstr("one task to 1 job")));
}

TEST(Synth, RefusesEachKindOfBadSpecWithItsPlace) {
  const auto time = [](std::string_view distribution) {
    return spec(std::format(R"("tasks": [{{"count": 1, "time": {}}}])", distribution));
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"workloads": []})", "trace.json, num_jobs: it is missing"},
      {R"({"num_jobs": 1, "workloads": []})", "at least one entry"},
      {"{\"num_jobs\": 1\n\"workloads\": []}", "trace.json:2: the spec is not valid JSON"},
      {R"({"num_jobs": 1, "workl)", "truncated"},
      {spec(kOneTask, 2'000'000'000), "limit of 10000000"},
      {spec(R"("tasks": [{"count": 1e8, "time": 1}])", 3), "limit of 250,000,000 tasks"},
      {spec(kOneTask, 1, R"({"time": 0, "weight": 0})"), "time_distribution: all of its weights are zero"},
      {spec(kOneTask, 1, R"({"time": 9, "weight": 1}, {"time": 3})"), "time_distribution[1].time: it holds 3"},
      {spec(R"("class_name": "idle")"), "job_classes[0]: the class has no tasks"},
      {spec(R"("mtasks_avg": 5)"), "mtime_avg: it is missing"},
      {spec(R"("type": "stream", )" + std::string(kOneTask)), "duration: it is missing"},
      {time(R"({"val": "long"})"), "tasks[0].time.val: it holds \"long\""},
      {time(R"({"val": 1, "discrete": [1]})"), "no one distribution"},
      {time(R"({"val": 1, "std": 1, "dist": "ZIPF"})"), "LOGNORM or NORM"},
      {time(R"({"discrete": [1, 2], "weights": [1]})"), "2 values and 1 weights"},
  };
  for (const auto& [text, cause] : cases) EXPECT_THAT(refusal(text), HasSubstr(cause)) << text;
}

}  // namespace
}  // namespace yardage
