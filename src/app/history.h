#pragma once

#include <optional>
#include <string>

#include "app/estimator_settings.h"
#include "estimate/store.h"

namespace yardage {

struct AddOptions {
  WorkloadOptions sources;
  std::optional<std::string> pipeline;  // For every job, whatever its name.
};

struct Added {
  Imported counts;
  Notes notes;

  // One line, ending with a newline.
  std::string summary() const;
  std::string json() const;
};

// Stores what each job of some logs, traces and run folders held: all of them, or nothing.
Added add_history(const EstimatorSetup& setup, const AddOptions& options, const Progress& progress = {});

// There is no such pipeline or run.
class NotStored : public InputError {
 public:
  using InputError::InputError;
};

// These two throw NotStored.
History load_history(Store& store, const std::string& pipeline, const std::optional<std::string>& run = {});
// Returns the number of jobs.
std::int64_t delete_history(Store& store, const std::string& pipeline, const std::optional<std::string>& run);

}  // namespace yardage
