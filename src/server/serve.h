#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "app/estimator_settings.h"

namespace yardage {

struct ServeOptions {
  std::string host = "127.0.0.1";
  std::optional<int> port;  // By default as configured. Zero is any that is free.
  std::optional<std::filesystem::path> log_root;
  std::optional<std::filesystem::path> token_file;  // By default the token is $YARDAGE_TOKEN, if that is set.
  std::size_t most_upload_mb = 256;
};

// Runs the estimator's service until a stop is asked for. `tell` may be called from any thread.
void serve(const EstimatorSetup& setup, const ServeOptions& options,
           const std::function<void(const std::string& address)>& listening,
           const std::function<void(const Notes&)>& tell, const std::stop_token& stop);

}  // namespace yardage
