#include "server/guard.h"

#include <arpa/inet.h>

#include <algorithm>

#include "base/words.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

// In a time that does not tell how much of the secret was guessed.
bool matches_secret(std::string_view given, std::string_view secret) {
  unsigned difference = given.size() == secret.size() ? 0 : 1;
  for (std::size_t at = 0; at < given.size(); ++at)
    difference |= static_cast<unsigned char>(given[at] ^ secret[at % secret.size()]);
  return difference == 0;
}

std::string_view without_port(std::string_view host) {
  return host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'));
}

bool comes_from_another_site(const HttpRequest& request, const std::string& host) {
  const std::string site = request.header("sec-fetch-site").value_or("none");
  const std::optional<std::string> origin = request.header("origin");
  return (site != "none" && site != "same-origin") ||
         (origin && origin != "http://" + host && origin != "https://" + host);
}

void require_within(const fs::path& path, const fs::path& root) {
  if (std::ranges::mismatch(root, path).in1 != root.end())
    throw Forbidden("The path, or a link in it, leads out of --log-root.");
  if (fs::is_other(path)) throw Forbidden("The path holds something that is neither a file nor a folder.");
}

}  // namespace

bool is_loopback(std::string_view host) {
  in_addr address{};
  const std::string name = lower_case(host);
  return name == "localhost" || name == "::1" ||
         (inet_pton(AF_INET, name.c_str(), &address) == 1 && name.starts_with("127."));
}

std::optional<HttpReply> refusal_of(const HttpRequest& request, const std::string& token) {
  const std::string host = request.header("host").value_or("localhost");
  if (comes_from_another_site(request, host)) return error_reply(403, "Requests from other sites' pages are refused.");
  if (token.empty()) {
    // Hadoop's manual has clients call 0.0.0.0.
    if (is_loopback(without_port(host)) || without_port(host) == "0.0.0.0") return std::nullopt;
    return error_reply(403, "With no token, the Host header must name loopback.");
  }
  const std::string given = request.header("authorization").value_or("");
  if (matches_secret(given, "Bearer " + token) || matches_secret(given, basic_credentials("yardage", token)))
    return std::nullopt;
  HttpReply reply =
      error_reply(401, "Send the token as 'Authorization: Bearer TOKEN', or as the password of the user yardage.");
  reply.headers["WWW-Authenticate"] = R"(Basic realm="The user is yardage, and the password its token")";
  return reply;
}

std::optional<fs::path> log_under(const fs::path& root, const std::string& named) {
  std::error_code error;
  fs::path path = fs::weakly_canonical(root / named, error);
  if (error || named.contains('\0')) throw Forbidden("The path cannot be followed.");
  require_within(path, root);
  if (!fs::exists(root / named, error)) return std::nullopt;
  if (!fs::is_directory(path)) return path;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path)) {
    if (entry.exists()) require_within(fs::canonical(entry), root);
  }
  return path;
}

}  // namespace yardage
