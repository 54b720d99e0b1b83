#include "results/run_folder.h"

#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include "base/input_file.h"
#include "model/workload_bytes.h"
#include "results/small_run.h"
#include "support/files.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;
using test::refuses;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string next_cell(parquet::ColumnReader& reader) {
  std::int16_t level = 0;
  std::int64_t count = 0;
  if (reader.type() == parquet::Type::INT64) {
    std::int64_t number = 0;
    dynamic_cast<parquet::Int64Reader&>(reader).ReadBatch(1, &level, nullptr, &number, &count);
    return std::to_string(number);
  }
  parquet::ByteArray text;
  dynamic_cast<parquet::ByteArrayReader&>(reader).ReadBatch(1, &level, nullptr, &text, &count);
  return count == 0 ? "null" : parquet::ByteArrayToString(text);
}

std::vector<std::string> column_of(const fs::path& path, const std::string& name) {
  const auto file = parquet::ParquetFileReader::OpenFile(path);
  std::vector<std::string> cells;
  for (int group = 0; group < file->metadata()->num_row_groups(); ++group) {
    const auto reader = file->RowGroup(group)->Column(file->metadata()->schema()->ColumnIndex(name));
    while (reader->HasNext()) cells.push_back(next_cell(*reader));
  }
  return cells;
}

class RunFolderTest : public ::testing::Test {
 protected:
  std::unique_ptr<RunFolder> start() {
    auto folder = std::make_unique<RunFolder>(out, small.workload, small.cluster, basic_resource_names(),
                                              [](std::ostream& stream) { stream << "the scenario"; });
    folder->add_queues(small.run.queues);
    return folder;
  }
  void write(const std::vector<ContainerRow>& containers = {}, const std::vector<TimelineRow>& timeline = {}) {
    const auto folder = start();
    for (const ContainerRow& row : containers) folder->add(std::span(&row, 1));
    folder->add(timeline);
    folder->publish(small.run, small.summary());
  }
  std::vector<std::string> containers(const std::string& name) const {
    return column_of(out / "containers.parquet", name);
  }
  std::string summary_text() const { return read_file(out / "summary.json", 1 << 20); }

  test::TempFolder scratch;
  fs::path out = scratch.path() / "run";
  test::SmallRun small;
};

TEST_F(RunFolderTest, HoldsTheRowsWithNamesInPlaceOfIds) {
  write({{0, kNoTask, 1, ContainerRole::kMaster, ContainerExit::kReleased, 10, 20, 30, 1024, 1},
         {1, 4, 0, ContainerRole::kTask, ContainerExit::kFailed, 5, 50, 500, 2048, 2}},
        {{1000, 2, Resources::of(1, 2), Resources::of(3, 4)}});
  EXPECT_THAT(containers("job_id"), ElementsAre("done", "held"));
  EXPECT_THAT(containers("task_id"), ElementsAre("null", "2"));
  EXPECT_THAT(containers("node"), ElementsAre("n1", "n0"));
  EXPECT_THAT(containers("role"), ElementsAre("am", "task"));
  EXPECT_THAT(containers("exit"), ElementsAre("released", "failed"));
  EXPECT_THAT(containers("ready_ms"), ElementsAre("10", "5"));
  EXPECT_THAT(containers("start_ms"), ElementsAre("20", "50"));
  EXPECT_THAT(containers("finish_ms"), ElementsAre("30", "500"));
  EXPECT_THAT(containers("memory_mb"), ElementsAre("1024", "2048"));
  EXPECT_THAT(containers("vcores"), ElementsAre("1", "2"));
  EXPECT_THAT(column_of(out / "timeline.parquet", "queue"), ElementsAre("root.b"));
  EXPECT_THAT(column_of(out / "timeline.parquet", "used_vcores"), ElementsAre("2"));
  EXPECT_THAT(column_of(out / "timeline.parquet", "pending_memory_mb"), ElementsAre("3"));
  EXPECT_EQ(read_file(out / "scenario.json", 100), "the scenario");
  EXPECT_EQ(read_workload(out / "workload.bin").jobs.size(), 3);
}

TEST_F(RunFolderTest, ATaskKeepsTheTracesIdOrElseHasItsIndexInItsJob) {
  small.workload.tasks.ids = "m_7";
  small.workload.tasks.id_end = {3, 3, 3, 3, 3, 3};
  write({{.job = 0, .task = 0}, {.job = 1, .task = 3}, {.job = 1}});
  EXPECT_THAT(containers("task_id"), ElementsAre("m_7", "1", "null"));
}

TEST_F(RunFolderTest, RowsKeepTheirOrderAndNamesAcrossBatchesAndRowGroups) {
  std::vector<ContainerRow> rows;
  rows.reserve(300'000);
  for (TimeMs at = 0; at < 300'000; ++at) rows.push_back({.job = at % 7 == 0 ? 2U : 1U, .start_ms = at});
  write(rows);
  const std::vector<std::string> starts = containers("start_ms");
  const std::vector<std::string> jobs = containers("job_id");
  ASSERT_EQ(starts.size(), rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    ASSERT_EQ(starts[at], std::to_string(at));
    ASSERT_EQ(jobs[at], at % 7 == 0 ? "lost" : "held");
  }
}

TEST_F(RunFolderTest, ReplacesAnEmptyFolderAndThenAnEarlierRun) {
  fs::create_directory(out);
  write();
  small.setup.seed = 99;
  write();
  EXPECT_THAT(summary_text(), HasSubstr("\"seed\": 99"));
  EXPECT_THAT(containers("job_id"), ElementsAre());
}

TEST_F(RunFolderTest, ARunThatFailsOrIsStoppedLeavesTheEarlierOneAndNoTrace) {
  write();
  const std::string earlier = summary_text();
  small.setup.seed = 99;
  start()->add(std::vector<ContainerRow>(100'000));
  std::stop_source stop;
  stop.request_stop();
  EXPECT_THROW(start()->publish(small.run, small.summary(), {.stop = stop.get_token()}), Interrupted);
  EXPECT_EQ(summary_text(), earlier);
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), fs::directory_iterator()), 1);
}

TEST_F(RunFolderTest, AFailureOnTheWritingThreadStopsThePublishing) {
  const auto fail = [&] {
    RunFolder folder(out, small.workload, small.cluster, basic_resource_names(),
                     [](std::ostream& stream) { stream.setstate(std::ios::badbit); });
    folder.add_queues(small.run.queues);
    folder.publish(small.run, small.summary());
  };
  EXPECT_THAT(fail, refuses("scenario.json", "cannot be written"));
  EXPECT_FALSE(fs::exists(out));
}

TEST_F(RunFolderTest, NeverReplacesFilesThatNoRunWrote) {
  scratch.write("mine/summary.json", "{}");
  EXPECT_THAT([&] { check_run_folder(scratch.path() / "mine"); }, refuses("holds summary.json"));
  EXPECT_THAT([&] { check_run_folder(scratch.write("file", "")); }, refuses("is not a folder"));
  write();
  const auto folder = start();
  const fs::path notes = scratch.write("run/notes.txt", "saved during the run");
  EXPECT_THAT([&] { folder->publish(small.run, small.summary()); }, refuses("holds notes.txt"));
  EXPECT_TRUE(fs::exists(notes));
}

}  // namespace
}  // namespace yardage
