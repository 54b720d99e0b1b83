#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "server/http.h"

// What the service refuses to do, and for whom.
namespace yardage {

bool is_loopback(std::string_view host);

// The reply for a request from another site's page, or one that lacks the token. With no token, the request must also
// name this machine, or a site could reach the service by pointing a name of its own at loopback.
std::optional<HttpReply> refusal_of(const HttpRequest& request, const std::string& token);

struct Forbidden : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// The file or folder that a client names, with links resolved. Nothing if it would be under `root` but does not exist.
// Throws Forbidden if it or anything in it lies outside, or is neither a file nor a folder. `root` is canonical.
std::optional<std::filesystem::path> log_under(const std::filesystem::path& root, const std::string& named);

}  // namespace yardage
