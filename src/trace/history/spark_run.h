#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/history/spark_log.h"
#include "trace/history/spark_settings.h"

namespace yardage {

// One attempt of an application, with the schedule that it happened to get taken out of its log.
struct SparkRun {
  struct Stage {
    DriverStage driver;
    std::vector<std::uint32_t> parents;  // Places in `stages`.
    std::vector<RecordedAttempt> attempts;
    TimeMs end_ms = 0;
  };

  SparkLog log;  // Without its jobs, stages and settings.
  SparkAsks asks;
  TimeMs first_ask_ms = 0;

  TimeMs last_end_ms = 0;  // Of a task or, with none, when the driver began.
  TimeMs busy_ms = 0;
  bool has_cached_data = false;
  bool has_tracked_shuffles = false;
  std::vector<Stage> stages;
};

SparkRun make_spark_run(SparkLog log);

}  // namespace yardage
