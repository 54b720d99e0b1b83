#include "server/http.h"

#define CPPHTTPLIB_LISTEN_BACKLOG 512
#include <httplib.h>

#include <format>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/error.h"
#include "base/words.h"

namespace yardage {
namespace {

constexpr std::size_t kThreads = 128;  // A connection keeps one for as long as it is open.

HttpRequest request_from(const httplib::Request& raw, const httplib::ContentReader* reader) {
  HttpRequest request{.method = raw.method, .query = {raw.params.begin(), raw.params.end()}};
  const std::string_view target = std::string_view(raw.target).substr(0, raw.target.find('?'));
  for (const std::string_view part : split_at(target.substr(target.starts_with('/') ? 1 : 0), '/')) {
    request.path.push_back(httplib::decode_path_component(std::string(part)));
  }
  for (const auto& [name, value] : raw.headers) request.headers.emplace(lower_case(name), value);
  request.read_body = [&raw, reader](const std::function<void(std::string_view)>& take) {
    int files = raw.is_multipart_form_data() ? 0 : 1;
    const auto receive = [&](const char* data, std::size_t size) {
      if (files == 1) take({data, size});
      return true;
    };
    if (reader == nullptr) return true;
    return files == 1 ? (*reader)(receive)
                      : (*reader)([&](const httplib::FormData& /*part*/) { return ++files == 1; }, receive);
  };
  return request;
}

void send(HttpReply reply, httplib::Response& response) {
  response.status = reply.status;
  for (const auto& [name, value] : reply.headers) response.set_header(name, value);
  if (reply.status != httplib::NoContent_204) response.set_content(std::move(reply.body), reply.type);
}

}  // namespace

HttpReply error_reply(int status, std::string_view cause) {
  const nlohmann::ordered_json body = {{"status", status}, {"error", cause}};
  return {status, body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n"};
}

std::string basic_credentials(const std::string& user, const std::string& password) {
  return httplib::make_basic_authentication_header(user, password).second;
}

void serve_http(const HttpOptions& options, const std::function<HttpReply(const HttpRequest&)>& answer,
                const std::function<void(int port)>& listening, const std::stop_token& stop) {
  httplib::Server server;
  server.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
  server.set_tcp_nodelay(true).set_keep_alive_timeout(1).set_payload_max_length(options.most_body_bytes);
  // The library's default would let a second server share the port unnoticed.
  server.set_socket_options([](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
  server.set_default_headers(
      {{"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-store"},
       {"Content-Security-Policy",
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"}});
  server.set_pre_routing_handler([&](const httplib::Request& raw, httplib::Response& response) {
    if (raw.method == "POST" && httplib::detail::expect_content(raw))
      return httplib::Server::HandlerResponse::Unhandled;
    send(answer(request_from(raw, nullptr)), response);
    return httplib::Server::HandlerResponse::Handled;
  });
  server.Post(R"([\s\S]*)",
              [&](const httplib::Request& raw, httplib::Response& response, const httplib::ContentReader& reader) {
                HttpReply reply = answer(request_from(raw, &reader));
                if (response.status != httplib::PayloadTooLarge_413) send(std::move(reply), response);
              });
  server.set_error_handler([&](const httplib::Request& /*raw*/, httplib::Response& response) {
    if (!response.body.empty()) return;
    send(error_reply(response.status,
                     response.status == httplib::PayloadTooLarge_413
                         ? std::format("The body passes the limit of {} bytes (--max-upload).", options.most_body_bytes)
                         : httplib::status_message(response.status)),
         response);
  });

  const int port = options.port == 0                                 ? server.bind_to_any_port(options.host)
                   : server.bind_to_port(options.host, options.port) ? options.port
                                                                     : -1;
  if (port < 0) {
    throw InputError(std::format("{}:{}", options.host, options.port), "cannot be listened on",
                     "Check that the address is this machine's and the port is free, or choose another with --port");
  }
  std::jthread listener([&] { server.listen_after_bind(); });
  server.wait_until_ready();
  listening(port);
  const std::stop_callback on_stop(stop, [&] { server.stop(); });
  listener.join();
}

}  // namespace yardage
