#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/notes.h"
#include "model/reservation.h"
#include "model/skyline.h"

// Past runs of recurring pipelines, and what is estimated from them.
namespace yardage {

struct PastJob {
  std::string id;
  std::string name;
  std::string queue;
  std::string user;
  TimeMs submit_ms = 0;
  TimeMs finish_ms = 0;
  bool succeeded = true;
  bool from_native_log = false;
  Load container;   // The size that held the most memory-seconds.
  Skyline skyline;  // From its submission.
};

struct PastRun {
  std::string id;
  std::vector<PastJob> jobs;  // At least one, in order of submission.

  TimeMs submit_ms() const { return jobs.front().submit_ms; }
  bool succeeded() const;
  // Of all its jobs, from the first submission.
  Skyline skyline() const;
};

struct History {
  std::string pipeline;
  std::int64_t revision = 0;  // Another after any change to its runs.
  std::vector<PastRun> runs;  // At least one, oldest first.
};

// Runs begin once a period, all but the outliers within `spread_ms` after `phase_ms`.
struct Period {
  TimeMs length_ms = 0;
  TimeMs phase_ms = 0;  // Such a time in the period of the last run.
  TimeMs spread_ms = 0;
};

struct PipelineFacts {
  std::string name;
  std::int64_t runs = 0;
  std::int64_t jobs = 0;
  TimeMs first_ms = 0;
  TimeMs last_ms = 0;
  TimeMs median_length_ms = 0;
  std::optional<Period> period;
};

// How a reservation would have served some runs, by memory. Work that it holds back is done as soon as there is room.
struct Score {
  double reserved_mb_seconds = 0;  // For one run.
  double wasted = 0;               // The share of what was reserved that no run used.
  double undone = 0;               // The share of the work that was left when the reservation ended.
  std::int64_t runs_in_time = 0;
};

struct BackTest {
  std::int64_t runs_seen = 0;
  std::int64_t runs_tested = 0;  // The latest.
  Score estimate;
  Score peak;
  Score mean;
};

enum class EstimateMethod : std::uint8_t { kProgram, kPeak, kMean, kCover };
inline constexpr std::array<std::string_view, 4> kEstimateMethodNames = {"lp", "peak", "mean", "cover"};

struct Estimate {
  std::string pipeline;
  EstimateMethod method = EstimateMethod::kProgram;
  std::int64_t runs = 0;          // That it was made from.
  std::int64_t runs_covered = 0;  // Those that never hold more than it.
  TimeMs step_ms = 0;
  Load container;
  Skyline skyline;
  std::optional<double> objective;  // Of the linear program for memory, before rounding.
  std::optional<Period> period;
  std::optional<BackTest> back_test;
  Notes notes;
};

}  // namespace yardage
