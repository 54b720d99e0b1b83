#include "server/serve.h"

#include <chrono>
#include <cstdlib>
#include <format>

#include "app/history.h"
#include "base/input_file.h"
#include "base/words.h"
#include "server/guard.h"
#include "server/routes.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

std::string load_token(const ServeOptions& options) {
  const char* variable = std::getenv("YARDAGE_TOKEN");
  std::string token(trimmed(options.token_file    ? read_file(*options.token_file, 4096)
                            : variable != nullptr ? variable
                                                  : ""));
  if (options.token_file && token.empty())
    throw InputError(options.token_file->string(), "is empty", "Put the token in it");
  if (token.empty() && !is_loopback(options.host)) {
    throw InputError(std::format("--host {}", options.host), "listening beyond loopback needs a token",
                     "Give one in --token-file or $YARDAGE_TOKEN");
  }
  return token;
}

std::optional<std::vector<std::string>> arguments_for(const Route& route, std::span<const std::string> path) {
  std::vector<std::string> arguments;
  for (const std::string_view part : split_at(route.path.substr(1), '/')) {
    if (path.empty() || (!part.starts_with('{') && part != path.front())) return std::nullopt;
    if (part.starts_with('{')) arguments.push_back(path.front());
    path = path.subspan(1);
    for (; part == "{logFile}" && !path.empty(); path = path.subspan(1)) arguments.back() += "/" + path.front();
  }
  const bool ended = path.empty() || (path.size() == 1 && path.front().empty());
  return ended && !std::ranges::contains(arguments, "") ? std::optional(arguments) : std::nullopt;
}

HttpReply answer_safely(const Route& route, const Call& call) {
  try {
    return route.answer(call);
  } catch (const Forbidden& error) {
    return error_reply(403, error.what());
  } catch (const NotStored& error) {
    return error_reply(404, error.what());
  } catch (const StoreError& error) {
    call.service.tell({.warnings = {error.what()}});
    return error_reply(503, error.what());
  } catch (const InputError& error) {
    return error_reply(422, error.what());
  } catch (const Interrupted&) {
    return error_reply(503, "The service is shutting down, and has changed nothing for this request.");
  } catch (const std::exception& error) {
    call.service.tell({.warnings = {error.what()}});
    return error_reply(500, error.what());
  }
}

// With the name of the route that answered.
std::pair<std::string_view, HttpReply> dispatch(Service& service, const HttpRequest& request) {
  std::string allowed;
  for (const Route& route : routes()) {
    std::optional<std::vector<std::string>> arguments = arguments_for(route, request.path);
    if (!arguments) continue;
    if (route.method == (request.method == "HEAD" ? "GET" : request.method)) {
      return {route.name, answer_safely(route, {service, request, std::move(*arguments)})};
    }
    allowed += std::format("{}{}", allowed.empty() ? "" : ", ", route.method);
  }
  if (allowed.empty()) return {"unknown", error_reply(404, "There is no such route. /openapi.json lists them.")};
  HttpReply reply = error_reply(405, std::format("This route takes {}.", allowed));
  reply.headers["Allow"] = allowed;
  return {"unknown", reply};
}

}  // namespace

void serve(const EstimatorSetup& setup, const ServeOptions& options,
           const std::function<void(const std::string& address)>& listening,
           const std::function<void(const Notes&)>& tell, const std::stop_token& stop) {
  const std::string token = load_token(options);
  Service service{.setup = setup, .progress = {stop}, .tell = tell};
  if (options.log_root) {
    if (!fs::is_directory(*options.log_root))
      throw InputError(options.log_root->string(), "is not a folder", "Name the folder that holds the logs");
    service.log_root = fs::canonical(*options.log_root);
  }
  const PipelineNames checked(setup.properties.get_trimmed(kPipelinePatternKey, ""),
                              setup.properties.place(kPipelinePatternKey));
  const Store made(setup.store, Store::IfMissing::kCreate);

  const auto answer = [&](const HttpRequest& request) {
    const auto start = std::chrono::steady_clock::now();
    std::optional<HttpReply> refusal = refusal_of(request, token);
    auto [route, reply] =
        refusal ? std::pair(std::string_view("refused"), std::move(*refusal)) : dispatch(service, request);
    service.metrics.count(route, reply.status,
                          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    return reply;
  };
  const std::string host = options.host.contains(':') ? std::format("[{}]", options.host) : options.host;
  serve_http(
      {options.host, options.port.value_or(setup.port), options.most_upload_mb << 20}, answer,
      [&](int port) { listening(std::format("http://{}:{}/", host, port)); }, stop);
}

}  // namespace yardage
