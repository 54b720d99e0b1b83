#include "estimate/store.h"

#include <SQLiteCpp/Database.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include "support/files.h"

namespace yardage {
namespace {

using testing::ElementsAre;

class StoreTest : public testing::Test {
 protected:
  Store open() const { return {path, Store::IfMissing::kCreate}; }

  // Each job lasts a minute.
  Imported add(const std::vector<std::pair<std::string, TimeMs>>& jobs, std::string_view pattern = "") const {
    return open().import(!pattern.empty(), [&](const Store::Add& store_job) {
      for (const auto& [name, submit_ms] : jobs) store_job(record(name, submit_ms), PipelineNames(pattern).of(name));
    });
  }

  static JobRecord record(const std::string& name, TimeMs submit_ms) {
    return {.id = std::format("j{}", submit_ms / kMinuteMs),
            .name = name,
            .submit_ms = submit_ms,
            .finish_ms = submit_ms + kMinuteMs,
            .held = {{submit_ms, submit_ms + kMinuteMs, Load::of(2048, 1)}}};
  }

  std::vector<std::string> runs_of(const std::string& pipeline) const {
    std::vector<std::string> runs;
    for (const PastRun& run : open().history(pipeline).value_or(History()).runs)
      runs.push_back(std::format("{}:{}", run.id, run.jobs.size()));
    return runs;
  }

  test::TempFolder folder;
  std::filesystem::path path = folder.path() / "store.db";
};

TEST_F(StoreTest, JobsWithOneStampAreOneRunUnlessTheyAreFarApart) {
  add({{"etl-7", kHourMs}, {"etl-8", 2 * kHourMs}, {"etl", 3 * kHourMs}, {"etl", 3 * kHourMs + kMinuteMs}});
  add({{"etl-7", kHourMs + 2 * kMinuteMs}, {"etl-7", 5 * kHourMs}});
  EXPECT_THAT(runs_of("etl"), ElementsAre("7:2", "8:1", "j180:1", "j181:1", "7@18000000:1"));
}

TEST_F(StoreTest, APatternRegroupsJobsThatAreStored) {
  const std::vector<std::pair<std::string, TimeMs>> jobs = {{"sales.load.7", 0}, {"sales.sum.7", kHourMs}};
  add(jobs);
  EXPECT_THAT(open().pipeline_names(), ElementsAre("sales.load", "sales.sum"));
  EXPECT_EQ(add(jobs, R"((\w+)\.\w+\.(\d+))").regrouped, 2);
  EXPECT_THAT(open().pipeline_names(), ElementsAre("sales"));
  EXPECT_THAT(runs_of("sales"), ElementsAre("7:2"));
}

TEST_F(StoreTest, AnImportThatFailsLeavesNothingAndLocksNobodyOut) {
  const auto read = [&](const Store::Add& store_job) {
    store_job(record("lost", 0), {"lost"});
    add({{"kept", 0}});
    throw InputError("log:9", "bad", "Mend it");
  };
  EXPECT_THAT([&] { open().import(false, read); }, test::refuses("log:9"));
  EXPECT_THAT(open().pipeline_names(), ElementsAre("kept"));
}

TEST_F(StoreTest, AnEstimateLastsUntilItsPipelineOrTheSettingsChange) {
  add({{"etl-1", 0}, {"etl-2", kHourMs}});
  const History old = open().history("etl").value();
  const Skyline estimate = old.runs[0].skyline();
  open().save_estimate(old, "a", estimate);
  add({{"etl-1", 0}, {"other", 0}});
  EXPECT_EQ(open().saved_estimate("etl", "a"), estimate);
  EXPECT_FALSE(open().saved_estimate("etl", "b"));
  open().remove("etl", "2");
  EXPECT_FALSE(open().saved_estimate("etl", "a"));
  // A solve that began before the change ends after it.
  open().save_estimate(old, "a", estimate);
  EXPECT_FALSE(open().saved_estimate("etl", "a"));
}

TEST_F(StoreTest, AnEstimateIsNotKeptIfTheFileOrItsFolderCanOnlyBeRead) {
  constexpr uid_t kNobody = 65534;
  add({{"etl-1", 0}});
  const History history = open().history("etl").value();
  for (const auto& [file_mode, folder_mode] : {std::pair(0444, 0777), {0666, 0555}}) {
    std::filesystem::permissions(path, std::filesystem::perms(file_mode));
    std::filesystem::permissions(folder.path(), std::filesystem::perms(folder_mode));
    setfsuid(kNobody);  // Root may write anywhere. For other users this does nothing.
    EXPECT_NO_THROW(open().save_estimate(history, "a", history.runs[0].skyline()));
    setfsuid(geteuid());
    EXPECT_FALSE(open().saved_estimate("etl", "a"));
  }
  std::filesystem::permissions(folder.path(), std::filesystem::perms::owner_all);
}

TEST_F(StoreTest, ASkylineThatEndsInsideAStepIsDamaged) {
  add({{"etl-1", 0}});
  SQLite::Database(path.string(), SQLite::OPEN_READWRITE).exec("UPDATE jobs SET skyline = substr(skyline, 1, 40)");
  EXPECT_THAT([&] { open().history("etl"); }, test::refuses("skyline is damaged"));
}

TEST_F(StoreTest, OtherFilesAndNewerStoresAreRefusedUntouched) {
  folder.write("store.db", "some notes of the user's, which are not a database\n");
  EXPECT_THAT([&] { open(); }, test::refuses("store.db", "not a database"));
  std::filesystem::remove(path);
  for (const char* statement : {"CREATE TABLE jobs (x)", "PRAGMA application_id = 7"}) {
    SQLite::Database(path.string(), SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE).exec(statement);
    EXPECT_THAT([&] { open(); }, test::refuses("other program's"));
    std::filesystem::remove(path);
  }
  open();
  SQLite::Database(path.string(), SQLite::OPEN_READWRITE).exec("PRAGMA user_version = 2");
  EXPECT_THAT([&] { open(); }, test::refuses("version 2"));
}

}  // namespace
}  // namespace yardage
