#include "capture/capture.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <format>
#include <map>

#include "base/dates.h"
#include "base/staged_output.h"
#include "base/text_file.h"
#include "base/words.h"
#include "capture/http.h"
#include "conf/keys.h"
#include "model/application_id.h"
#include "trace/reading.h"
#include "trace/rest/reply.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kApi = "/ws/v1/cluster/";
constexpr std::string_view kAppsFile = "apps.json";

// Diagnostics and tags can quote a job's command line, and so its secrets.
constexpr auto kKeptFields = std::to_array<std::string_view>(
    {"id", "name", "user", "queue", "state", "finalStatus", "applicationType", "priority", "startedTime", "launchTime",
     "finishedTime", "elapsedTime", "memorySeconds", "vcoreSeconds", "appNodeLabelExpression",
     "amNodeLabelExpression"});

// What comes before the API's path in an address that may have been copied from a browser.
std::string base_of(std::string url) {
  const std::size_t host = url.contains("://") ? url.find("://") + 3 : 0;
  if (url.substr(host, url.find('/', host) - host).contains('@')) {
    throw InputError("the address", "it holds a user or a password",
                     "Give the user with --user, or get a Kerberos ticket with kinit");
  }
  url = url.substr(0, url.find_first_of("?#")) + "/";
  for (const std::string_view page : {"/ws/v1/", "/cluster/", "/ui2/"})
    url.resize(std::min(url.find(page, host), url.size()));
  while (url.ends_with('/')) url.pop_back();
  return host == 0 ? "http://" + url : url;
}

class Manager {
 public:
  Manager(const CaptureOptions& options, const Progress& progress)
      : http_(options.ca_file, progress),
        query_(options.user.empty() ? "" : "?user.name=" + HttpClient::escaped(options.user)) {}

  // Returns the reply of `nodes`, and from then on asks the ResourceManager that gave it.
  Json connect(const std::vector<std::string>& urls) {
    for (const std::string& url : urls) {
      try {
        base_ = base_of(url);
        return required("nodes");
      } catch (const InputError&) {
        if (&url == &urls.back()) throw;
      }
    }
    throw InputError("capture", "no address is given", "Name the ResourceManager's");
  }

  Json required(std::string_view name) {
    const Fetched reply = http_.get(std::format("{}{}{}{}", base_, kApi, name, query_));
    if (reply.status != 200) {
      throw InputError(reply.url, std::format("the server answered with status {}", reply.status),
                       reply.status == 401 || reply.status == 403
                           ? "Get a Kerberos ticket with kinit, or name a user with --user"
                           : "Check that this is an active ResourceManager's web address");
    }
    Json json = trimmed(reply.body).starts_with('{') ? parse_reply(reply.body, reply.url) : Json();
    if (!json.contains(name))
      throw InputError(reply.url, "the reply is not a ResourceManager's",
                       "Check the address, and that it needs no login page");
    base_ = base_of(reply.url);
    return json;
  }

  // Of a page that a site may not have or show. Older versions give JSON only if the query asks for it.
  Json optional(std::string_view path) {
    const Fetched reply =
        http_.get(std::format("{}{}{}{}format=json", base_, path, query_, query_.empty() ? '?' : '&'));
    return reply.status == 200 && trimmed(reply.body).starts_with('{') ? parse_reply(reply.body, reply.url)
                                                                       : Json::object();
  }

  // Those that bear on scheduling.
  Settings properties(std::string_view path) {
    Settings settings = settings_in(optional(path));
    std::erase_if(settings, [](const auto& setting) { return !is_site_setting(setting.first); });
    return settings;
  }

 private:
  HttpClient http_;
  std::string query_;
  std::string base_;
};

// Whether each application that the earlier captures hold had ended.
std::map<std::string, bool> read_earlier(const fs::path& out) {
  std::map<std::string, bool> ended;
  if (!fs::exists(out)) return ended;
  if (!fs::is_directory(out))
    throw InputError(out.string(), "is not a folder", "Name a new folder, or that of earlier captures");
  for (const fs::directory_entry& entry : fs::directory_iterator(out)) {
    if (entry.path().filename().native().starts_with('.') || !fs::is_regular_file(entry.path() / kAppsFile)) continue;
    const Json reply = read_reply(entry.path() / kAppsFile);
    for (const Json* app : applications_in(reply)) ended[text_in(*app, "id")] |= number_in(*app, "finishedTime") > 0;
  }
  return ended;
}

// Returns the reply's applications that are news, and adds them to those known.
Json take_news(const Json& reply, std::map<std::string, bool>& known, Captured& captured) {
  std::map<std::string, bool> unseen = known;
  Json news = Json::array();
  std::int64_t hidden = 0;
  for (const Json* app : applications_in(reply)) {
    ++captured.applications;
    const std::string id = text_in(*app, "id");
    unseen.erase(id);
    if (is_hidden(*app)) {
      ++hidden;
      continue;
    }
    const auto [entry, added] = known.try_emplace(id);
    if (entry->second) continue;
    ++(added ? captured.added : captured.updated);
    entry->second = number_in(*app, "finishedTime") > 0;
    Json& kept = news.emplace_back();
    for (const std::string_view key : kKeptFields) {
      if (app->contains(key)) kept[key] = field(*app, key);
    }
  }
  if (hidden > 0) {
    captured.notes.warnings.push_back(
        std::format("The ResourceManager hides {} from this user. Capture as one who administers the queues.",
                    count_of(hidden, "application")));
  }
  std::vector<std::string> lost;
  for (const auto& [id, ended] : unseen) {
    if (!ended) lost.push_back(id);
  }
  if (!lost.empty()) {
    captured.notes.warnings.push_back(std::format("The ResourceManager has forgotten {} that no capture saw end: {}.",
                                                  count_of(std::ssize(lost), "application"), list_some(lost, 3)));
  }
  return {{"apps", {{"app", std::move(news)}}}};
}

void note_gaps(const std::map<std::string, bool>& known, Captured& captured) {
  std::vector<ApplicationId> ids;
  for (const auto& [text, ended] : known) {
    if (const std::optional<ApplicationId> id = parse_application_id(text)) ids.push_back(*id);
  }
  std::ranges::sort(ids);
  // After a restart, numbers begin again at 1.
  for (std::size_t place = 1, count = ids.size(); place < count; ++place) {
    if (ids[place].cluster != ids[place - 1].cluster) ids.push_back({ids[place].cluster, 0});
  }
  std::ranges::sort(ids);
  std::vector<std::string> gaps;
  for (const auto& [first, last] : gaps_between(ids)) {
    captured.missing += last.number - first.number + 1;
    gaps.push_back(first == last ? first.text() : std::format("{} to {:04}", first.text(), last.number));
  }
  if (gaps.empty()) return;
  captured.notes.warnings.push_back(
      std::format("The captures have a gap of {}: {}. They were forgotten before a capture came, are hidden from this "
                  "user, or were never submitted.",
                  count_of(captured.missing, "application"), list_some(gaps, 3)));
}

Json property_list(std::string_view list, std::string_view key, const Settings& settings) {
  Json properties = Json::array();
  for (const auto& [name, value] : settings) properties.push_back({{key, name}, {"value", value}});
  return {{list, std::move(properties)}};
}

// Names sort by time, so that a reader takes the latest nodes and settings.
fs::path new_folder(const fs::path& out) {
  const auto now = std::chrono::sys_time<std::chrono::milliseconds>(std::chrono::milliseconds(wall_clock_ms()));
  return out / std::format("{:%Y-%m-%dT%H%M%S}Z", now);
}

}  // namespace

std::string Captured::summary() const {
  return std::format(
      "Saved {} new and {} changed of {}, with {} and the scheduler's settings, in {}.\nThe captures now hold {}.\n",
      with_commas(added), with_commas(updated), count_of(applications, "application"), count_of(nodes, "node"),
      printable(folder.string()), count_of(known, "application"));
}

std::string Captured::json() const {
  const nlohmann::ordered_json object = {{"folder", folder.string()},
                                         {"applications_listed", applications},
                                         {"applications_added", added},
                                         {"applications_updated", updated},
                                         {"applications_known", known},
                                         {"applications_missing", missing},
                                         {"nodes", nodes},
                                         {"warnings", notes.warnings}};
  return object.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

Captured capture(const CaptureOptions& options, const Progress& progress) {
  std::map<std::string, bool> known = read_earlier(options.out);
  Manager manager(options, progress);
  Captured captured;
  std::map<std::string_view, Json> files;
  files["nodes.json"] = manager.connect(options.urls);
  if (const Json labels = manager.optional(std::format("{}get-node-labels", kApi)); labels.contains(kLabelsKey))
    files["nodes.json"]["nodes"][kLabelsKey] = field(labels, kLabelsKey);
  files["scheduler.json"] = manager.required("scheduler");
  files[kAppsFile] = take_news(manager.required("apps"), known, captured);
  // Only a scheduler whose configuration can be changed through the API answers this one.
  if (const Settings queues = manager.properties(std::format("{}scheduler-conf", kApi)); !queues.empty())
    files["scheduler-conf.json"] = property_list("property", "name", queues);
  if (const Settings site = manager.properties("/conf"); !site.empty()) {
    files["conf.json"] = property_list("properties", "key", site);
  } else {
    captured.notes.warnings.emplace_back(
        "The ResourceManager does not show its /conf page, so give yarn-site.xml with --conf when simulating.");
  }
  captured.nodes = std::ssize(elements(field(field(files["nodes.json"], "nodes"), "node")));
  captured.known = std::ssize(known);
  note_gaps(known, captured);

  captured.folder = new_folder(options.out);
  StagedOutput staged(captured.folder);
  fs::create_directory(staged.path());
  for (const auto& [name, json] : files)
    StagedText(staged.path() / name, json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n").publish();
  progress.update(1);
  staged.publish();
  return captured;
}

}  // namespace yardage
