#include "trace/read_text.h"
#include "trace/wtf/parquet_table.h"

// Files as other writers make them are tested in tests/cli, where pyarrow writes them.
namespace yardage {
namespace {

using Kind = ParquetTable::Kind;
using test::refuses;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct TaskRow {
  std::int64_t workflow = 0;
  std::int64_t id = 0;
  std::vector<std::int64_t> parents;
  std::int64_t submit = 0;
  std::int64_t runtime_ms = 1000;
  std::int64_t cores = 1;
  std::int64_t memory = -1;
  std::int64_t user = -1;
  std::int64_t wait_ms = -1;
};

class Wtf : public ::testing::Test {
 protected:
  void write_part(const std::vector<TaskRow>& rows, const std::string& name = "part.0.parquet") const {
    ParquetTable table(folder.write("tasks/schema-1.0/" + name, ""), {{"workflow_id", Kind::kInt64},
                                                                      {"id", Kind::kInt64},
                                                                      {"parents", Kind::kInt64List},
                                                                      {"ts_submit", Kind::kInt64},
                                                                      {"runtime", Kind::kInt64},
                                                                      {"resource_amount_requested", Kind::kDouble},
                                                                      {"memory_requested", Kind::kDouble},
                                                                      {"user_id", Kind::kInt32},
                                                                      {"group_id", Kind::kInt32},
                                                                      {"wait_time", Kind::kInt64}});
    for (const TaskRow& row : rows) {
      table.add_row(row.workflow, row.id, row.parents, row.submit, row.runtime_ms, row.cores, row.memory, row.user,
                    row.user, row.wait_ms);
    }
    table.close();
  }

  Workload read(const ReadOptions& options = {}, const std::string& below = "") const {
    const std::filesystem::path path = folder.path() / below;
    Workload workload = read_trace(path, recognise_format(path), options);
    EXPECT_EQ(find_fault(workload), std::nullopt);
    return workload;
  }

  // A chain of tasks that each run for 10 s, submitted `gap` apart.
  void write_chain(std::int64_t gap, std::int64_t length = 30) const {
    std::vector<TaskRow> rows = {{.runtime_ms = 10'000}};
    for (std::int64_t id = 1; id < length; ++id) {
      rows.push_back({.id = id, .parents = {id - 1}, .submit = id * gap, .runtime_ms = 10'000});
    }
    write_part(rows);
  }

  test::TempFolder folder;
};

TEST_F(Wtf, KeepsUserGroupWaitAndRecordedSubmitTimes) {
  write_part({{.workflow = -7, .id = 5, .submit = 9000, .cores = 64, .memory = 2, .user = -12, .wait_ms = 300},
              {.workflow = -7, .id = 4, .parents = {5}, .submit = 9500, .user = -12},
              {.workflow = -7, .id = 3, .parents = {4, 4}, .submit = 100, .user = -12}});
  const Workload workload = read({.wtf_memory_unit_mb = 1024});
  const Job& job = workload.jobs.at(0);
  EXPECT_EQ(job.id, "-7");
  EXPECT_EQ(job.master, MasterKind::kWorkflow);
  EXPECT_EQ(workload.names[job.user], "-12");
  EXPECT_EQ(workload.names[job.group], "-12");
  EXPECT_EQ(workload.origin_ms, 9000);
  EXPECT_EQ(workload.tasks.ids, "543");
  EXPECT_THAT(workload.tasks.release_ms, ElementsAre(0, 500, 0));
  EXPECT_THAT(workload.observed.task_wait_ms, ElementsAre(300, kNoTime, kNoTime));
  EXPECT_THAT(workload.parents, ElementsAre(0, 1));
  EXPECT_EQ(test::request_of(workload, 0), (Request{.size = Resources::of(2048, 64), .divisible = true}));
  EXPECT_EQ(test::request_of(workload, 1).size, Resources::of(kUnstated, 1));
}

TEST_F(Wtf, GroupsOnlyTasksWithTheSameParentsChildrenAndRequest) {
  write_part({{.id = 0},
              {.id = 1, .parents = {0}},
              {.id = 2, .parents = {0}},
              {.id = 3, .parents = {0}, .cores = 2},
              {.id = 4, .parents = {0}},
              {.id = 5, .parents = {1, 2, 3}}});
  const Workload workload = read();
  std::vector<std::string> stages;
  stages.reserve(workload.stages.size());
  for (const Stage& stage : workload.stages) {
    stages.push_back(workload.tasks.ids.substr(stage.first_task, stage.task_count));
  }
  EXPECT_THAT(stages, ElementsAre("0", "4", "12", "3", "5"));
  EXPECT_THAT(workload.parents_of(workload.stages.back()), ElementsAre(2, 3));
}

TEST_F(Wtf, JoinsWorkflowsThatAreSpreadOverPartsAndReuseIds) {
  write_part({{.workflow = 2, .id = 1, .parents = {0}}, {.workflow = 1, .id = 0, .runtime_ms = 7}}, "part.0.parquet");
  write_part({}, "part.1.parquet");
  write_part({{.workflow = 1, .id = 1, .parents = {0}}, {.workflow = 2, .id = 0, .runtime_ms = 8}}, "part.2.parquet");
  for (const char* other : {"_SUCCESS", ".part.0.parquet.crc", "._part.0.parquet"}) {
    folder.write(std::string("tasks/schema-1.0/") + other, "x");
  }
  for (const char* below : {"", "tasks", "tasks/schema-1.0"}) {
    const Workload workload = read({}, below);
    EXPECT_THAT(test::job_ids(workload), ElementsAre("1", "2"));
    EXPECT_THAT(workload.tasks.duration_ms, ElementsAre(7, 1000, 8, 1000));
  }
  EXPECT_THAT([&] { read({}, "tasks/schema-1.0/part.0.parquet"); },
              refuses("row 1, workflow 2, task 1: unknown parent 0"));
}

TEST_F(Wtf, GivesOneCoreToATaskThatStatesNone) {
  write_part({{.id = 0, .runtime_ms = 40, .cores = 0}, {.id = 1, .cores = -1}});
  const Workload workload = read();
  EXPECT_EQ(workload.stages.size(), 1);
  EXPECT_EQ(test::request_of(workload, 0).size.vcores(), 1);
  EXPECT_EQ(workload.adjustments.core_ms_added, 40);
  EXPECT_THAT(workload.notes.warnings, ElementsAre(HasSubstr("1 task that asked for none")));
  EXPECT_THAT(workload.notes.assumptions, ElementsAre(HasSubstr("1 task with no stated request")));
}

TEST_F(Wtf, ConvertsSubmitTimesThatFitOnlyAsSeconds) {
  write_chain(11);
  EXPECT_EQ(read().tasks.release_ms.at(1), 11'000);
  EXPECT_THAT(test::told(read().notes), HasSubstr("converted from seconds"));
  EXPECT_EQ(read({.wtf_submit_unit = TimeUnit::kMilliseconds}).tasks.release_ms.at(1), 11);
}

TEST_F(Wtf, KeepsMillisecondsUnlessTheEdgesShowOtherwise) {
  for (const auto& [gap, length] : {std::pair(10'001, 30), {3, 30}, {11, 5}}) {
    write_chain(gap, length);
    EXPECT_EQ(read().tasks.release_ms.at(1), gap);
    EXPECT_EQ(read({.wtf_submit_unit = TimeUnit::kSeconds}).tasks.release_ms.at(1), gap * 1000);
  }
}

TEST_F(Wtf, RefusesOrSkipsEachKindOfBadWorkflow) {
  const std::vector<std::pair<std::vector<TaskRow>, std::string>> cases = {
      {{{.id = 0, .parents = {2}}, {.id = 1, .parents = {2}}, {.id = 2, .parents = {1}}},
       "tasks 2 and 1 wait for one another in a cycle"},
      {{{.id = 1, .parents = {1}}}, "its own parent"},
      {{{.id = 1, .parents = {8}}}, "unknown parent 8"},
      {{{.id = 1}, {.id = 1}}, "row 2, workflow 0, task 1: an earlier task of the workflow has the same id"},
      {{{.runtime_ms = -1}}, "\"runtime\" is unknown"},
      {{{.submit = -5}}, "\"ts_submit\" is -5"},
      {{{.cores = kMaxAmount * 2}}, "\"resource_amount_requested\" is"},
  };
  write_part({{.workflow = 9, .id = 8}}, "good.parquet");
  for (const auto& [rows, cause] : cases) {
    write_part(rows);
    EXPECT_THAT([&] { read(); }, refuses("part.0.parquet", cause));
    const Workload workload = read({.skip_invalid = true});
    EXPECT_THAT(test::job_ids(workload), ElementsAre("9"));
    EXPECT_EQ(workload.adjustments.invalid_records, 1);
  }
}

TEST_F(Wtf, RefusesAFolderWithoutPartsAndAPartCutShort) {
  EXPECT_THAT([&] { read(); }, refuses("is a folder"));
  write_chain(1);
  std::filesystem::resize_file(folder.path() / "tasks/schema-1.0/part.0.parquet", 500);
  EXPECT_THAT([&] { read(); }, refuses("part.0.parquet", "truncated"));
}

TEST_F(Wtf, ReadsBackTheGraphThatItWrote) {
  write_part({{.workflow = 3, .id = 10, .submit = 50, .cores = 4, .memory = 512, .user = 77, .wait_ms = 6},
              {.workflow = 3, .id = 11, .parents = {10}, .submit = 80, .user = 77},
              {.workflow = 3, .id = 12, .parents = {10}, .submit = 90, .user = 77}});
  EXPECT_EQ(test::told(find_format("wtf")->write(read(), folder.path() / "copy", {})), "");
  const Workload copy = read({}, "copy");
  EXPECT_THAT(test::job_ids(copy), ElementsAre("3"));
  EXPECT_EQ(copy.names[copy.jobs[0].user], "77");
  EXPECT_EQ(copy.origin_ms, 50);
  EXPECT_EQ(copy.tasks.ids, "101112");
  EXPECT_THAT(copy.tasks.release_ms, ElementsAre(0, 30, 40));
  EXPECT_THAT(copy.observed.task_wait_ms, ElementsAre(6, kNoTime, kNoTime));
  EXPECT_THAT(copy.parents, ElementsAre(0));
  EXPECT_EQ(test::request_of(copy, 0).size, Resources::of(512, 4));
}

TEST_F(Wtf, WritesABarrierInPlaceOfAVeryWideShuffle) {
  const Workload wide = test::read_text(
      R"({"job.tasks": [{"count": 5000, "duration.ms": 7}, {"count": 4001, "duration.ms": 50, "container.type": "reduce"}]})");
  EXPECT_THAT(test::told(find_format("wtf")->write(wide, folder.path(), {})), HasSubstr("a task of no length"));
  const Workload copy = read();
  EXPECT_EQ(copy.tasks.size(), 9002);
  EXPECT_EQ(copy.stages.size(), 3);
  EXPECT_EQ(longest_path_ms(copy, copy.jobs.at(0)), 57);
}

}  // namespace
}  // namespace yardage
