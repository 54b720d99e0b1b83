#include "support/files.h"
#include "support/workloads.h"
#include "trace/read_text.h"
#include "trace/source.h"

namespace yardage {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Scanned {
  std::vector<JobRecord> jobs;
  std::string notes;
};

Scanned scan(const std::filesystem::path& path) {
  Scanned scanned;
  Notes notes;
  for (const Source& source : find_sources({&path, 1}, nullptr, notes)) {
    notes.append(scan_source(source, {}, [&](const JobRecord& job) { scanned.jobs.push_back(job); }));
  }
  scanned.notes = test::told(notes);
  return scanned;
}

// Of 14 November 2023, whose midnight in UTC is 1699920000000.
std::string entry(std::string_view time, std::string_view message) {
  return std::format("2023-11-14 {},000 INFO org.apache.hadoop.yarn.server.resourcemanager.Some: {}\n", time, message);
}

const std::string kBeginning =
    entry("10:00:00", "application_1_0007 State change from NEW to NEW_SAVING") +
    entry("10:00:01", "container_e3_1_0007_01_000001 Container Transitioned from NEW to ALLOCATED") +
    entry("10:00:01",
          "Assigned container container_e3_1_0007_01_000001 of capacity <memory:2048, vCores:1> on host a:1") +
    entry("10:00:02", "container_e3_1_0007_01_000003 Container Transitioned from NEW to RESERVED") +
    entry("10:00:05", "container_e3_1_0007_01_000002 Container Transitioned from NEW to ALLOCATED") +
    entry("10:00:05",
          "Assigned container container_e3_1_0007_01_000002 of capacity <memory:4096, vCores:2> on host a:1");
const std::string kEnd =
    "java.io.IOException: some stack trace\n" +
    entry("10:00:20", "container_e3_1_0007_01_000002 Container Transitioned from NEW to RUNNING") +
    entry("10:00:30", "container_e3_1_0007_01_000002 Container Transitioned from RUNNING to COMPLETED") +
    entry("10:00:40", "application_1_0007 State change from FINISHING to FINISHED");
// The log's clock is two hours ahead.
const std::string kSummary =
    entry("10:00:40", R"(appId=application_1_0007,name=a\,b\=c,user=ann,queue=etl,state=FINISHED,)"
                      "startTime=1699948800000,finishTime=1699948839000,finalStatus=SUCCEEDED");

TEST(ManagerLog, RotatedPartsAndASeparateSummaryLogAreMergedByTime) {
  const test::TempFolder folder;
  folder.write("rm.log", kEnd + entry("10:30:00", "application_1_0008 State change from NEW to NEW_SAVING"));
  folder.write("rm.log.1", kBeginning);
  folder.write("appsummary.log", entry("09:00:00", "appId=application_1_0001,name=old") + kSummary);
  const auto [jobs, notes] = scan(folder.path());
  ASSERT_EQ(jobs.size(), 1);
  const JobRecord& job = jobs[0];
  EXPECT_EQ(std::tie(job.id, job.name, job.user, job.queue), std::tuple("application_1_0007", "a,b=c", "ann", "etl"));
  EXPECT_EQ(job.submit_ms, 1699948800000);
  std::vector<std::array<std::int64_t, 4>> held;
  held.reserve(job.held.size());
  for (const auto& one : job.held)
    held.push_back({one.start_ms - job.submit_ms, one.end_ms - job.submit_ms, one.size[kMemory], one.master});
  EXPECT_THAT(held, ElementsAre(ElementsAre(1000, 40'000, 2048, 1), ElementsAre(5000, 30'000, 4096, 0)));
  EXPECT_THAT(notes, HasSubstr("1 application whose end is not in the log"));
  EXPECT_THAT(notes, HasSubstr("1 application whose submission is not in the log"));
}

TEST(ManagerLog, AnApplicationWithNoSummaryIsKeptWithNoName) {
  const test::TempFolder folder;
  const auto [jobs, notes] = scan(folder.write("rm.log", kBeginning + kEnd));
  ASSERT_EQ(jobs.size(), 1);
  EXPECT_EQ(jobs[0].finish_ms - jobs[0].submit_ms, 40'000);
  EXPECT_THAT(notes, HasSubstr("no ApplicationSummary"));
}

TEST(ManagerLog, LinesWrappedAsHadoopsEstimatorExpectsAreRead) {
  const auto wrapped = [](std::string_view time, std::string_view message) {
    return std::format(
        "1:e,11/14/2023 {0},yarn,Tag,Pid=\"5\" String1=\"23/11/14 {0} INFO resourcemanager.Some: {1}\"\n", time,
        message);
  };
  const test::TempFolder folder;
  const auto [jobs, notes] = scan(folder.write(
      "log.txt",
      wrapped("10:00:00", "USER=a  OPERATION=Submit Application Request  RESULT=SUCCESS  APPID=application_1_0002") +
          wrapped("10:00:03", "USER=a  OPERATION=AM Allocated Container  CONTAINERID=container_1_0002_01_000001") +
          wrapped("10:00:09", "USER=a  OPERATION=AM Released Container  CONTAINERID=container_1_0002_01_000001") +
          wrapped("10:00:10", "appId=application_1_0002,name=x-1,user=a, queue=q,state=FINISHED")));
  ASSERT_EQ(jobs.size(), 1);
  EXPECT_EQ(jobs[0].queue, "q");
  EXPECT_EQ(jobs[0].held.at(0).end_ms - jobs[0].held.at(0).start_ms, 6000);
}

TEST(ManagerLog, RealLogsHoldWhatASeparateReaderCounted) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::vector<std::tuple<std::string, std::size_t, std::size_t, double>> logs = {
      {"emr6-shortest-path-5-nodes", 1, 12, 347833467},
      {"emr6-shortest-path-8-nodes", 1, 15, 352896442},
      {"emr6-failed-app", 1, 12, 176024},
      {"emr5-cycles-4-nodes", 1, 4, 34837898},
      {"emr5-cycles-6-nodes", 1, 6, 31776278},
      {"emr5-unfinished", 0, 0, 0},
      {"hadoop-2.6-mapreduce", 12, 69, 975204}};
  for (const auto& [name, applications, containers, mb_seconds] : logs) {
    const std::vector<JobRecord> jobs = scan(test::shared_data() / "rm-log" / name).jobs;
    std::size_t count = 0;
    double sum = 0;
    for (const JobRecord& job : jobs) {
      count += job.held.size();
      for (const auto& held : job.held)
        sum += static_cast<double>(held.size[kMemory] * (held.end_ms - held.start_ms)) / 1000;
    }
    EXPECT_EQ(std::pair(jobs.size(), count), std::pair(applications, containers)) << name;
    EXPECT_NEAR(sum, mb_seconds, 1) << name;
  }
}

TEST(EstimatorLog, ASkylineBecomesContainersThatTheSimulatorReadsToo) {
  const test::TempFolder folder;
  const auto path = folder.write("runs.txt", "My runs\r\n\r\nq12 50 7000 0 0 q12_0 8192:0| 1:0|3:5|2:10|1:30|\r\n");
  const Workload workload = read_trace(path, recognise_format(path), {});
  EXPECT_EQ(workload.origin_ms, 7000);
  EXPECT_THAT(workload.tasks.release_ms, ElementsAre(0, 5000, 5000, 30'000));
  EXPECT_THAT(workload.tasks.duration_ms, ElementsAre(15'000, 5000, 10'000, 5000));
}

TEST(EstimatorLog, ABadLineIsNamed) {
  const test::TempFolder folder;
  const std::string good = "q 1 0 0 0 r 0 1:0|\n";
  EXPECT_THAT([&] { scan(folder.write("a", good + "q 1 0 0 0 r 0 1:0|x:5|\n")); }, test::refuses("a:2", "\"x:5\""));
  EXPECT_THAT([&] { scan(folder.write("b", good + good + "q 1 0\n")); }, test::refuses("b:3", "3 fields"));
  EXPECT_THAT([&] { scan(folder.write("c", "q 1 0 0 0 r 0 1:5|2:5|\n")); },
              test::refuses("c:1", "second 5 comes twice"));
}

TEST(SparkLog, CountsADeniedCommitAsAKill) {
  const Workload workload =
      test::read_text(R"({"Event":"SparkListenerApplicationStart","App ID":"app-1","Timestamp":1000})"
                      "\n"
                      R"({"Event":"SparkListenerTaskEnd","Stage ID":0,"Task End Reason":{"Reason":"TaskCommitDenied"},)"
                      R"("Task Info":{"Index":0,"Launch Time":2000,"Finish Time":3000}})");
  EXPECT_EQ(workload.tasks.outcome_of(0), Outcome::kKilled);
}

}  // namespace
}  // namespace yardage
