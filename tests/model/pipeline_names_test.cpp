#include "model/pipeline_names.h"

#include "support/files.h"

namespace yardage {
namespace {

TEST(PipelineNames, DatesAndIdsAreTakenOutAndKeptAsTheStamp) {
  const std::vector<std::array<std::string_view, 3>> cases = {
      {"etl-2024-01-05", "etl", "2024-01-05"},
      {"etl_2024/01/05_load", "etl_load", "2024-01-05"},
      {"Daily report (05 Jan 2024)", "Daily report", "05 Jan 2024"},
      {"sync 2024-01-05T03:00:00Z", "sync", "2024-01-05T03-00-00Z"},
      {"load20240105", "load", "20240105"},
      {"HIVE-7fed8f3c-3558-4abe-a0db-029eaa44d70e", "HIVE", "7fed8f3c-3558-4abe-a0db-029eaa44d70e"},
      {"train.3fa85f6457174562", "train", "3fa85f6457174562"},
      {"FraudDetection-1", "FraudDetection", "1"},
      {"etl_step_2_2027-01-01", "etl_step_2", "2027-01-01"},
      {"daily2027-01-01", "daily", "2027-01-01"},
      {"report Fri Jan 01 2027", "report", "Fri Jan 01-2027"},
      {"bk_20270101v2", "bk_v2", "20270101"},
      {"tpch_q12", "tpch_q12", ""},
      {"market-feedback (eu)", "market-feedback (eu)", ""},
      {"отчёт-7", "отчёт", "7"},
      {"20240105", "unnamed", "20240105"},
  };
  for (const auto& [name, pipeline, stamp] : cases) {
    EXPECT_EQ(PipelineNames().of(name).pipeline, pipeline);
    EXPECT_EQ(PipelineNames().of(name).stamp, stamp);
  }
}

TEST(PipelineNames, APatternsGroupsAreThePipelineAndTheRun) {
  EXPECT_EQ(PipelineNames(R"(W=(\w+):ID=(\d+))").of("oozie:W=sales:ID=42:A=load"), (Recurrence{"sales", "42", true}));
  EXPECT_EQ(PipelineNames("^[a-z]+").of("sales.load.7"), (Recurrence{"sales"}));
  EXPECT_EQ(PipelineNames("^x(.+)").of("sales-7"), (Recurrence{"sales", "7"}));
  EXPECT_THAT([] { PipelineNames("(", "--pattern"); }, test::refuses("--pattern", "cannot be read"));
}

}  // namespace
}  // namespace yardage
