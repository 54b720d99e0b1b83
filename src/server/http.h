#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

namespace yardage {

struct HttpRequest {
  std::string method;
  std::vector<std::string> path;  // Its parts, each decoded by itself, so that one may hold a slash.
  std::map<std::string, std::string> query;
  std::map<std::string, std::string> headers;  // By name in lower case.
  // Hands over the body, or the first file of a form, in pieces. False if it was cut short or passed the limit.
  std::function<bool(const std::function<void(std::string_view)>&)> read_body;

  std::optional<std::string> header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? std::nullopt : std::optional(found->second);
  }
};

struct HttpReply {
  int status = 200;
  std::string body;
  std::string type = "application/json";
  std::map<std::string, std::string> headers;
};

// With the body {"status": ..., "error": cause}.
HttpReply error_reply(int status, std::string_view cause);

struct HttpOptions {
  std::string host;
  int port = 0;  // Zero for any that is free.
  std::size_t most_body_bytes = 0;
};

// Answers on many threads until a stop is asked for, and then lets the requests that are under way end. `listening` is
// told the port. Throws InputError if that cannot be had.
void serve_http(const HttpOptions& options, const std::function<HttpReply(const HttpRequest&)>& answer,
                const std::function<void(int port)>& listening, const std::stop_token& stop);

// The value of an Authorization header for this user and password.
std::string basic_credentials(const std::string& user, const std::string& password);

}  // namespace yardage
