#pragma once

#include <filesystem>

#include "app/simulate.h"
#include "estimate/estimator.h"

namespace yardage {

// What the commands on history share: the store, and resourceestimator-config.xml among Hadoop's other files.
struct EstimatorSetup {
  std::filesystem::path store;
  Properties properties;
  EstimatorSettings settings;
  int port = 9998;
  Notes notes;

  // Differs between settings that give different estimates.
  std::string settings_text() const;
};

// With an empty `store`, it is $YARDAGE_STORE or else yardage-history.db. Refuses a provider class that is not
// Hadoop's.
EstimatorSetup load_estimator_setup(const std::filesystem::path& store, const SettingsOptions& options);

}  // namespace yardage
