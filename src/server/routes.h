#pragma once

#include <span>
#include <string_view>

#include "app/estimator_settings.h"
#include "server/http.h"
#include "server/metrics.h"

namespace yardage {

// What all requests share.
struct Service {
  EstimatorSetup setup;
  std::optional<std::filesystem::path> log_root;  // Canonical.
  Progress progress;                              // It only stops long calls.
  Metrics metrics;
  std::function<void(const Notes&)> tell;  // For what the operator should hear and a reply cannot hold.
};

struct Call {
  Service& service;
  const HttpRequest& request;
  std::vector<std::string> arguments;  // From the path, in order.
};

// Both the dispatch and the OpenAPI description come from these.
struct Route {
  std::string_view name;
  std::string_view method;
  std::string_view path;  // With parameters in braces. {logFile} takes all that is left.
  HttpReply (*answer)(const Call& call);
  std::string_view summary;
  std::string_view type = {};    // Of a successful reply; empty for 204.
  std::string_view schema = {};  // For JSON, among the description's components.
  std::string_view query = {};   // A parameter that it may be given.
};

std::span<const Route> routes();

std::string openapi_description();

}  // namespace yardage
