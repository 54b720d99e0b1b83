#include "capture/http.h"

#include <curl/curl.h>
#include <array>
#include <cstdlib>
#include <format>
#include <utility>

#include "base/version.h"
#include "base/words.h"
#include "trace/rest/reply.h"

namespace yardage {
namespace {

constexpr int kMostRedirects = 5;
constexpr long kConnectSeconds = 20;
constexpr long kSilentSeconds = 120;

// The library's own list is that of the environment it was installed in, which lacks a company's authority.
std::optional<std::filesystem::path> machine_authorities() {
  for (const char* path : {secure_getenv("CURL_CA_BUNDLE"), secure_getenv("SSL_CERT_FILE")}) {
    if (path != nullptr && *path != '\0') return path;
  }
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt"}) {
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) return path;
  }
  return std::nullopt;
}

std::string_view remedy_for(CURLcode code) {
  if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
    return "Name the authority's certificate with --cacert";
  if (code == CURLE_UNSUPPORTED_PROTOCOL) return "Use HTTP or HTTPS, and no redirect from HTTPS to HTTP";
  if (code == CURLE_AUTH_ERROR) return "Get a Kerberos ticket with kinit";
  return "Check the address of the ResourceManager's web page, such as http://rm.example.com:8088";
}

// `reference` may be relative to `base`. One that is no address is left for the request to refuse.
std::string resolved(const std::string& base, const std::string& reference) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  char* text = nullptr;
  if (curl_url_set(url.get(), CURLUPART_URL, base.c_str(), 0) != CURLUE_OK ||
      curl_url_set(url.get(), CURLUPART_URL, reference.c_str(), 0) != CURLUE_OK ||
      curl_url_get(url.get(), CURLUPART_URL, &text, 0) != CURLUE_OK) {
    return reference;
  }
  return std::unique_ptr<char, decltype(&curl_free)>(text, curl_free).get();
}

CURL* new_handle() {
  static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  return started == CURLE_OK ? curl_easy_init() : nullptr;
}

}  // namespace

struct HttpClient::State {
  Progress progress;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers{
      curl_slist_append(nullptr, "Accept: application/json"), curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error{};
  std::string body;
  // Last, since it may use the others until it is cleaned up.
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl{new_handle(), curl_easy_cleanup};

  void set(CURLoption option, auto value) const {
    check(curl_easy_setopt(curl.get(), option, value) == CURLE_OK, "libcurl has each option that is used");
  }

  static std::size_t receive(const char* bytes, std::size_t /*one*/, std::size_t count, State* state) {
    if (state->body.size() + count > kMaxReplyBytes) return 0;
    state->body.append(bytes, count);
    return count;
  }
  static int watch(State* state, curl_off_t /*total*/, curl_off_t /*done*/, curl_off_t /*to_send*/,
                   curl_off_t /*sent*/) {
    return state->progress.stop.stop_requested() ? 1 : 0;
  }

  Fetched get_once(const std::string& url) {
    body.clear();
    set(CURLOPT_URL, url.c_str());
    const CURLcode code = curl_easy_perform(curl.get());
    progress.update(0);
    if (code == CURLE_WRITE_ERROR)
      throw InputError(url, std::format("the reply passes the limit of {} MB", kMaxReplyBytes >> 20),
                       "Capture more often");
    if (code != CURLE_OK)
      throw InputError(url, error.front() != '\0' ? error.data() : curl_easy_strerror(code), remedy_for(code));
    Fetched reply{.body = std::exchange(body, {})};
    const char* reached = nullptr;
    curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &reply.status);
    curl_easy_getinfo(curl.get(), CURLINFO_EFFECTIVE_URL, &reached);
    reply.url = reached;
    return reply;
  }

  // Empty if the last reply, which came from `url`, leads nowhere.
  std::string redirect_from(const std::string& url) const {
    const char* location = nullptr;
    curl_easy_getinfo(curl.get(), CURLINFO_REDIRECT_URL, &location);
    if (location != nullptr) return location;
    // "3; url=ADDRESS" comes from a standby of Hadoop 2.6 and before. A later one that finds no active ResourceManager
    // names its own page so.
    curl_header* header = nullptr;
    if (curl_easy_header(curl.get(), "Refresh", 0, CURLH_HEADER, -1, &header) != CURLHE_OK) return "";
    const std::string_view value = header->value;
    return value.contains("url=") ? resolved(url, std::string(trimmed(value.substr(value.find("url=") + 4)))) : "";
  }
};

HttpClient::HttpClient(const std::optional<std::filesystem::path>& ca_file, Progress progress)
    : state_(std::make_unique<State>(std::move(progress))) {
  State& state = *state_;
  check(state.curl != nullptr, "libcurl starts");
  state.set(CURLOPT_ERRORBUFFER, state.error.data());
  state.set(CURLOPT_WRITEFUNCTION, State::receive);
  state.set(CURLOPT_WRITEDATA, &state);
  state.set(CURLOPT_XFERINFOFUNCTION, State::watch);
  state.set(CURLOPT_XFERINFODATA, &state);
  state.set(CURLOPT_NOPROGRESS, 0L);
  state.set(CURLOPT_NOSIGNAL, 1L);
  state.set(CURLOPT_HTTPHEADER, state.headers.get());
  state.set(CURLOPT_USERAGENT, std::format("yardage/{}", version()).c_str());
  state.set(CURLOPT_ACCEPT_ENCODING, "");
  state.set(CURLOPT_COOKIEFILE, "");
  state.set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  state.set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  state.set(CURLOPT_LOW_SPEED_TIME, kSilentSeconds);
  // A ticket is made for one host, and no password is ever sent, so the active one may be answered too.
  state.set(CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE | CURLAUTH_ONLY);
  state.set(CURLOPT_USERPWD, ":");
  // A proxy that the environment names is checked against a list of its own.
  if (const auto authorities = machine_authorities()) {
    state.set(CURLOPT_CAINFO, authorities->c_str());
    state.set(CURLOPT_PROXY_CAINFO, authorities->c_str());
  }
  if (ca_file) state.set(CURLOPT_CAINFO, ca_file->c_str());
}

HttpClient::~HttpClient() = default;

// libcurl would hold a whole chain of redirects to one list of protocols, and so allow HTTP, then HTTPS, then HTTP.
Fetched HttpClient::get(const std::string& url) {
  state_->set(CURLOPT_PROTOCOLS_STR, "http,https");
  std::string next = url;
  for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
    if (lower_case(next).starts_with("https:")) state_->set(CURLOPT_PROTOCOLS_STR, "https");
    Fetched reply = state_->get_once(next);
    next = state_->redirect_from(reply.url);
    if (next.empty()) return reply;
  }
  throw InputError(url, std::format("it leads to no reply in {} redirects", kMostRedirects),
                   "Check that one ResourceManager is active");
}

std::string HttpClient::escaped(const std::string& text) {
  const std::unique_ptr<char, decltype(&curl_free)> result(curl_easy_escape(nullptr, text.c_str(), 0), curl_free);
  return result.get();
}

}  // namespace yardage
