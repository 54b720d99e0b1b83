#include "server/hadoop_json.h"

#include <nlohmann/json.hpp>

namespace yardage {
namespace {

using Json = nlohmann::ordered_json;

Json resource(const Load& load) { return {{"memory", load.memory_mb()}, {"vcores", load.vcores()}}; }

// Hadoop cuts the start and the end of each container down to a second.
Json allocation(const Skyline& skyline) {
  std::vector<Skyline::Block> blocks = skyline.blocks();
  for (Skyline::Block& block : blocks) block = {block.start_ms / kSecondMs, block.end_ms / kSecondMs, block.load};
  const Skyline in_seconds(blocks);
  Json::object_t steps;
  // Each key is new, so the search that a plain insertion makes is spared.
  for (const auto& [second, load] : in_seconds.steps()) steps.emplace_back(std::to_string(second), resource(load));
  return {{"resourceAllocation", std::move(steps)}};
}

// For a line of its own log, Hadoop reports no submission and the length in seconds.
Json job_json(const PastJob& job) {
  return {{"jobId", job.id},
          {"jobInputDataSize", 0.0},
          {"jobSubmissionTime", job.from_native_log ? 0 : job.submit_ms},
          {"jobFinishTime", job.from_native_log ? job.skyline.end_ms() / kSecondMs : job.finish_ms},
          {"containerSpec", resource(job.container)},
          {"skylineList", allocation(job.skyline)}};
}

std::string compact(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

std::string hadoop_skyline_json(const Skyline& skyline) { return compact(allocation(skyline)); }

// Gson writes a map whose keys are objects as a list of pairs, but an empty one as an object.
std::string hadoop_history_json(std::span<const History> histories) {
  std::string pairs;
  for (const History& history : histories) {
    for (const PastRun& run : history.runs) {
      Json jobs = Json::array();
      for (const PastJob& job : run.jobs) jobs.push_back(job_json(job));
      pairs += pairs.empty() ? '[' : ',';
      pairs += compact(Json::array({{{"pipelineId", history.pipeline}, {"runId", run.id}}, std::move(jobs)}));
    }
  }
  return pairs.empty() ? "{}" : pairs + "]";
}

}  // namespace yardage
