#include "server/metrics.h"

#include <format>

namespace yardage {
namespace {

std::string heading(std::string_view name, std::string_view type, std::string_view help) {
  return std::format("# HELP yardage_{0} {1}\n# TYPE yardage_{0} {2}\n", name, help, type);
}

}  // namespace

void Metrics::count(std::string_view route, int status, double seconds) {
  const std::scoped_lock lock(mutex_);
  Route& counts = routes_[route];
  ++counts.by_status[status];
  ++counts.requests;
  counts.seconds += seconds;
  for (const double bound : {0.01, 0.1, 1.0, 10.0, 60.0}) counts.within_seconds[bound] += seconds <= bound ? 1 : 0;
}

std::string Metrics::text(std::span<const PipelineFacts> pipelines) const {
  std::int64_t runs = 0;
  for (const PipelineFacts& pipeline : pipelines) runs += pipeline.runs;
  std::string text = std::format("{}yardage_pipelines {}\n{}yardage_runs {}\n",
                                 heading("pipelines", "gauge", "Pipelines in the store."), pipelines.size(),
                                 heading("runs", "gauge", "Runs in the store."), runs);
  std::string times = heading("request_duration_seconds", "histogram", "Time taken to answer.");
  text += heading("requests_total", "counter", "Requests answered.");
  const std::scoped_lock lock(mutex_);
  for (const auto& [route, counts] : routes_) {
    for (const auto& [status, count] : counts.by_status) {
      text += std::format("yardage_requests_total{{route=\"{}\",code=\"{}\"}} {}\n", route, status, count);
    }
    const auto add_time = [&](std::string_view part, std::string_view label, auto value) {
      times += std::format("yardage_request_duration_seconds_{}{{route=\"{}\"{}}} {}\n", part, route, label, value);
    };
    for (const auto& [bound, count] : counts.within_seconds)
      add_time("bucket", std::format(",le=\"{}\"", bound), count);
    add_time("bucket", ",le=\"+Inf\"", counts.requests);
    add_time("sum", "", counts.seconds);
    add_time("count", "", counts.requests);
  }
  return text + times;
}

}  // namespace yardage
