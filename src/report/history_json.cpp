#include "report/history_json.h"

#include <nlohmann/json.hpp>

namespace yardage {
namespace {

using Json = nlohmann::ordered_json;

Json load_json(const Load& load) { return {{"memory_mb", load.memory_mb()}, {"vcores", load.vcores()}}; }

Json period_json(const std::optional<Period>& period) { return period ? Json(period->length_ms) : Json(); }

Json skyline_json(const Skyline& skyline) {
  Json steps = Json::array();
  for (const auto& [time_ms, load] : skyline.steps())
    steps.emplace_back(Json{{"time_ms", time_ms}}).update(load_json(load));
  return {{"length_ms", skyline.end_ms()},
          {"peak", load_json(skyline.peak())},
          {"memory_mb_seconds", skyline.resource_seconds(kMemory)},
          {"vcore_seconds", skyline.resource_seconds(kVcores)},
          {"skyline", std::move(steps)}};
}

Json score_json(const Score& score) {
  return {{"memory_mb_seconds", score.reserved_mb_seconds},
          {"wasted", score.wasted},
          {"undone", score.undone},
          {"runs_in_time", score.runs_in_time}};
}

}  // namespace

Json pipelines_json(std::span<const PipelineFacts> pipelines) {
  Json list = Json::array();
  for (const PipelineFacts& facts : pipelines) {
    list.push_back({{"pipeline", facts.name},
                    {"runs", facts.runs},
                    {"jobs", facts.jobs},
                    {"period_ms", period_json(facts.period)},
                    {"median_length_ms", facts.median_length_ms},
                    {"first_submit_ms", facts.first_ms},
                    {"last_submit_ms", facts.last_ms}});
  }
  return {{"pipelines", std::move(list)}};
}

Json history_json(const History& history) {
  Json runs = Json::array();
  for (const PastRun& run : history.runs) {
    Json jobs = Json::array();
    for (const PastJob& job : run.jobs) {
      jobs.push_back({{"job_id", job.id},
                      {"name", job.name},
                      {"queue", job.queue},
                      {"user", job.user},
                      {"submit_ms", job.submit_ms},
                      {"finish_ms", job.finish_ms},
                      {"succeeded", job.succeeded},
                      {"container", load_json(job.container)}});
    }
    runs
        .emplace_back(Json{
            {"run", run.id}, {"submit_ms", run.submit_ms()}, {"succeeded", run.succeeded()}, {"jobs", std::move(jobs)}})
        .update(skyline_json(run.skyline()));
  }
  return {{"pipeline", history.pipeline}, {"runs", std::move(runs)}};
}

Json estimate_json(const Estimate& estimate) {
  Json object = {{"pipeline", estimate.pipeline},
                 {"method", kEstimateMethodNames[std::to_underlying(estimate.method)]},
                 {"runs", estimate.runs},
                 {"runs_covered", estimate.runs_covered},
                 {"period_ms", period_json(estimate.period)},
                 {"step_ms", estimate.step_ms},
                 {"container", load_json(estimate.container)},
                 {"objective", estimate.objective ? Json(*estimate.objective) : Json()}};
  object.update(skyline_json(estimate.skyline));
  object["back_test"] = nullptr;
  if (const std::optional<BackTest>& test = estimate.back_test) {
    object["back_test"] = {{"runs_seen", test->runs_seen},
                           {"runs_tested", test->runs_tested},
                           {"estimate", score_json(test->estimate)},
                           {"peak", score_json(test->peak)},
                           {"mean", score_json(test->mean)}};
  }
  return object;
}

std::string json_text(Json object, const Notes& notes) {
  object["warnings"] = notes.warnings;
  object["assumptions"] = notes.assumptions;
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace yardage
