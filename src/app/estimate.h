#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "app/history.h"

namespace yardage {

struct EstimateRequest {
  std::string pipeline;
  EstimateOptions how;
  std::optional<std::filesystem::path> chart;
  std::optional<std::filesystem::path> reservation;  // For the body of the ResourceManager's call.
  std::optional<std::string> queue;                  // By default that of the last run.
  std::optional<TimeMs> start_ms;                    // By default when the next run is due.
  std::optional<std::string> reservation_id;
  bool once = false;
};

struct Estimated {
  Estimate estimate;
  std::string json;  // With the reservation and the notes.
};

// Estimates a stored pipeline, and writes the files that are asked for.
Estimated run_estimate(const EstimatorSetup& setup, const EstimateRequest& request, const Progress& progress = {});

// The linear program's answer, from the store if it is there, and otherwise worked out and left there.
Skyline current_estimate(const EstimatorSetup& setup, Store& store, const std::string& pipeline,
                         const Progress& progress = {});

}  // namespace yardage
