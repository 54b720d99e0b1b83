#pragma once

#include <map>
#include <mutex>
#include <span>
#include <string>

#include "model/history.h"

namespace yardage {

// Counts requests, from any thread, and writes them in Prometheus's text format.
class Metrics {
 public:
  // `route` is one of the service's own names.
  void count(std::string_view route, int status, double seconds);
  std::string text(std::span<const PipelineFacts> pipelines) const;

 private:
  struct Route {
    std::map<int, std::int64_t> by_status;
    std::map<double, std::int64_t> within_seconds;
    std::int64_t requests = 0;
    double seconds = 0;
  };

  mutable std::mutex mutex_;
  std::map<std::string_view, Route> routes_;
};

}  // namespace yardage
