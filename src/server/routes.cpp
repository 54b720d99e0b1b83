#include "server/routes.h"

#include <array>
#include <fstream>
#include <nlohmann/json.hpp>

#include "app/estimate.h"
#include "base/staged_output.h"
#include "base/version.h"
#include "report/pipelines_page.h"
#include "server/guard.h"
#include "server/hadoop_json.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kJson = "application/json";
constexpr std::string_view kHtml = "text/html; charset=utf-8";
constexpr std::string_view kPrometheus = "text/plain; version=0.0.4";
constexpr std::string_view kNothing = "null";  // Hadoop's answer, with 200, for what it does not have.

Store open_store(const Call& call) { return {call.service.setup.store, Store::IfMissing::kRefuse}; }

std::optional<std::string> pipeline_in_query(const Call& call) {
  const auto found = call.request.query.find("pipeline");
  return found == call.request.query.end() || found->second.empty() ? std::nullopt : std::optional(found->second);
}

HttpReply translate(const Call& call) {
  const Service& service = call.service;
  if (!service.log_root) return error_reply(403, "The service reads no files unless it is started with --log-root.");
  const std::optional<fs::path> log = log_under(*service.log_root, call.arguments[0]);
  if (!log) return error_reply(404, "There is no such file or folder under --log-root.");
  service.tell(add_history(service.setup, {.sources = {{*log}}}, service.progress).notes);
  return {204};
}

HttpReply upload(const Call& call) {
  if (call.request.headers.contains("content-encoding"))
    return error_reply(415, "Send a compressed log as it is, with no Content-Encoding.");
  // It is never published, so it goes when this returns.
  const StagedOutput folder(fs::temp_directory_path() / "yardage-upload");
  fs::create_directory(folder.path());
  fs::permissions(folder.path(), fs::perms::owner_all);
  const fs::path path = folder.path() / "upload";
  std::ofstream file(path, std::ios::binary);
  if (!call.request.read_body([&](std::string_view piece) { file << piece; })) {
    return error_reply(400, "The body is cut short, or is a form with more than one part.");
  }
  file.close();
  if (!file) return error_reply(507, "The upload cannot be written to $TMPDIR.");
  const auto without_folder = [&](std::string text) {
    const std::string lead = folder.path().string() + "/";
    for (std::size_t at = text.find(lead); at != std::string::npos; at = text.find(lead)) text.erase(at, lead.size());
    return text;
  };
  try {
    // A few bytes of a trace can stand for millions of tasks, whereas a log costs what it holds.
    if (const TraceFormat* format = format_of_file(path); format == nullptr || format->scan == nullptr)
      return error_reply(415, "Upload a ResourceManager's log or the estimator's own.");
    return {200,
            without_folder(
                add_history(call.service.setup, {{{path}}, pipeline_in_query(call)}, call.service.progress).json())};
  } catch (const StoreError&) {
    throw;
  } catch (const InputError& error) {
    return error_reply(422, without_folder(error.what()));
  }
}

HttpReply estimate(const Call& call) {
  Store store = open_store(call);
  return {200,
          hadoop_skyline_json(current_estimate(call.service.setup, store, call.arguments[0], call.service.progress))};
}

HttpReply saved_estimate(const Call& call) {
  const std::optional<Skyline> saved =
      open_store(call).saved_estimate(call.arguments[0], call.service.setup.settings_text());
  return {200, saved ? hadoop_skyline_json(*saved) : std::string(kNothing)};
}

// As in Hadoop, a wildcard for the pipeline stands for every run too.
HttpReply history(const Call& call) {
  Store store = open_store(call);
  const bool all = call.arguments[0] == "*";
  const std::optional<std::string> run =
      all || call.arguments[1] == "*" ? std::nullopt : std::optional(call.arguments[1]);
  std::vector<History> found;
  for (const std::string& pipeline : all ? store.pipeline_names() : std::vector{call.arguments[0]}) {
    if (std::optional<History> one = store.history(pipeline, run)) found.push_back(std::move(*one));
  }
  return {200, found.empty() && !all ? std::string(kNothing) : hadoop_history_json(found)};
}

HttpReply delete_run(const Call& call) {
  if (std::ranges::contains(call.arguments, "*"))
    return error_reply(400, "A delete removes one run, and takes no wildcard.");
  Store store = open_store(call);
  delete_history(store, call.arguments[0], call.arguments[1]);
  return {204};
}

HttpReply page(const Call& call) {
  Store store = open_store(call);
  std::optional<ShownPipeline> shown;
  if (const std::optional<std::string> pipeline = pipeline_in_query(call)) {
    shown = {load_history(store, *pipeline)};
    try {
      shown->estimate = current_estimate(call.service.setup, store, *pipeline, call.service.progress);
    } catch (const InputError& error) {
      shown->why_no_estimate = error.what();
    }
  }
  return {200, pipelines_page(store.pipelines(), shown), std::string(kHtml)};
}

HttpReply health(const Call& call) {
  open_store(call);
  return {200, nlohmann::json{{"status", "ok"}, {"version", version()}}.dump() + "\n"};
}

HttpReply metrics(const Call& call) {
  return {200, call.service.metrics.text(open_store(call).pipelines()), std::string(kPrometheus)};
}

HttpReply describe(const Call& /*call*/) { return {200, openapi_description()}; }

constexpr auto kRoutes = std::to_array<Route>({
    {"translate", "POST", "/resourceestimator/translator/{logFile}", translate,
     "Adds a log, or a folder of them, from under the log root"},
    {"estimate", "GET", "/resourceestimator/estimator/{pipelineId}", estimate, "Estimates a pipeline's next run", kJson,
     "Skyline"},
    {"history", "GET", "/resourceestimator/skylinestore/history/{pipelineId}/{runId}", history,
     "Gives stored runs; either id may be *", kJson, "History"},
    {"delete", "DELETE", "/resourceestimator/skylinestore/history/{pipelineId}/{runId}", delete_run, "Deletes one run"},
    {"estimation", "GET", "/resourceestimator/skylinestore/estimation/{pipelineId}", saved_estimate,
     "Gives the last estimate, or null if history has changed since", kJson, "Skyline"},
    {"upload", "POST", "/resourceestimator/upload", upload, "Adds the log in the body, which may be compressed", kJson,
     "Added", "pipeline"},
    {"page", "GET", "/", page, "Lists the pipelines, and plots one against its estimate", kHtml, {}, "pipeline"},
    {"health", "GET", "/health", health, "Says whether the store can be opened", kJson},
    {"metrics", "GET", "/metrics", metrics, "Gives Prometheus metrics", kPrometheus},
    {"openapi", "GET", "/openapi.json", describe, "Gives this description", kJson},
});

}  // namespace

std::span<const Route> routes() { return kRoutes; }

}  // namespace yardage
