// Follows applications and their containers through a ResourceManager's log, of Hadoop 2.6 or later.
#include <ankerl/unordered_dense.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "base/numbers.h"
#include "trace/logs/logs.h"
#include "trace/logs/manager_lines.h"

namespace yardage {
namespace {

using Held = JobRecord::Held;
using AppKey = std::pair<std::int64_t, std::int64_t>;  // The ResourceManager's start, and the application's number.

constexpr Load kUsualSize = Load::of(1024, 1);
constexpr TimeMs kZoneStepMs = 15 * kMinuteMs;
constexpr TimeMs kSummaryWaitMs = kMinuteMs;  // After an application's end. It comes within milliseconds.

std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return at == std::string_view::npos ? "" : text.substr(at + mark.size());
}

std::string_view first_word(std::string_view text) { return text.substr(0, text.find_first_of(" \t,")); }

// Takes a number and the character after it.
std::int64_t take_number(std::string_view& text) {
  std::int64_t number = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  text.remove_prefix(std::min<std::size_t>(end - text.data() + 1, text.size()));
  return number;
}

// From the id of an application or of one of its containers, which is then left with its attempt and number.
AppKey take_app(std::string_view& id) {
  id = after(id, "_");
  if (id.starts_with('e')) id = after(id, "_");
  const std::int64_t cluster = take_number(id);
  return {cluster, take_number(id)};
}

// From "<memory:2432, vCores:1>". EMR puts "max memory" between the two.
std::optional<Load> parse_size(std::string_view text) {
  std::string_view memory = after(text, "<memory:");
  std::string_view vcores = after(memory, " vCores:");
  const Load size = Load::of(take_number(memory), take_number(vcores));
  constexpr Load kLargest = Load::filled(std::numeric_limits<std::int32_t>::max());
  return Load{}.fits_in(size) && size.fits_in(kLargest) ? std::optional(size) : std::nullopt;
}

// An ApplicationSummary is "key=value,key=value", with a backslash before any comma or equals sign in a value.
std::map<std::string, std::string, std::less<>> parse_summary(std::string_view text) {
  std::map<std::string, std::string, std::less<>> fields;
  while (text.contains('=')) {
    const std::string_view key = text.substr(0, text.find('='));
    std::string value;
    std::size_t at = key.size() + 1;
    for (; at < text.size() && text[at] != ','; ++at)
      value += text[text[at] == '\\' && at + 1 < text.size() ? ++at : at];
    fields.emplace(key.substr(key.starts_with(' ') ? 1 : 0), std::move(value));
    text.remove_prefix(std::min(at + 1, text.size()));
  }
  return fields;
}

struct App {
  JobRecord record;  // In local time. A container's end is kNever while it runs, and its size zero until it is known.
  ankerl::unordered_dense::map<std::int64_t, std::size_t> containers;  // Places in the record, by attempt and number.
};

class Scanner {
 public:
  Scanner(Reading& reading, const JobSink& sink) : reading_(reading), sink_(sink) {}

  void read(const ManagerLine& line) {
    now_ms_ = line.local_ms;
    while (!ended_.empty() && ended_.front().first + kSummaryWaitMs < now_ms_) close_without_summary();
    const std::string_view text = line.message;
    if (text.starts_with("container_")) {
      container_changed(text);
    } else if (text.starts_with("Assigned container ")) {
      if (Held* held = container(after(text, "r "), true)) held->size = parse_size(text).value_or(held->size);
    } else if (text.starts_with("USER=")) {
      audited(text);
    } else if (text.starts_with("application_")) {
      application_changed(text);
    } else if (text.starts_with("Accepted application ")) {
      accepted(after(text, "n "));
    } else if (text.starts_with("Storing attempt: ")) {
      if (Held* held = container(after(text, "ContainerId: "), true))
        held->size = parse_size(text).value_or(held->size);
    } else if (text.starts_with("appId=")) {
      summarised(text);
    }
  }

  void finish() {
    while (!ended_.empty()) close_without_summary();
    if (!saw_any_) reading_.warn("holds no line that submits an application.");
    reading_.warn(apps_.size(), "application", "left out {} whose end is not in the log.");
    reading_.warn(begun_before_, "application", "left out {} whose submission is not in the log.");
    reading_.warn(across_clock_change_, "application", "left out {} during which the clocks changed.");
    reading_.warn(
        without_summary_, "application",
        "has no ApplicationSummary, and so no name, for {}. Add this log again with the one that holds those lines.");
    reading_.assume(without_size_, "container", "the size of {} is not logged, so that of the one before is taken.");
  }

 private:
  App* find(std::string_view& id) {
    const auto app = apps_.find(take_app(id));
    return app == apps_.end() ? nullptr : &app->second;
  }

  void submitted(std::string_view id) {
    const std::string_view whole = first_word(id);
    saw_any_ = true;
    const auto [app, added] = apps_.try_emplace(take_app(id));
    if (added) app->second.record = {.id = std::string(whole), .submit_ms = now_ms_};
  }

  Held* container(std::string_view id, bool starts) {
    App* const app = find(id);
    const std::int64_t attempt = take_number(id);
    const std::int64_t number = take_number(id);
    if (app == nullptr || number < 0 || attempt < 0 || attempt >= 1 << 20) return nullptr;
    std::vector<Held>& held = app->record.held;
    const std::int64_t key = attempt << 40 | (number & ((std::int64_t{1} << 40) - 1));
    if (starts && app->containers.try_emplace(key, held.size()).second) {
      held.push_back({.start_ms = now_ms_, .end_ms = kNever, .master = number == 1});
    }
    const auto place = app->containers.find(key);
    return place == app->containers.end() ? nullptr : &held[place->second];
  }

  void container_ended(std::string_view id) {
    if (Held* held = container(id, false)) held->end_ms = std::min(held->end_ms, now_ms_);
  }

  void container_changed(std::string_view text) {
    const std::string_view state = first_word(text.substr(text.rfind(' ') + 1));
    if (state == "ALLOCATED") {
      container(text, true);
    } else if (state == "COMPLETED" || state == "RELEASED" || state == "KILLED" || state == "EXPIRED") {
      container_ended(text);
    }
  }

  void audited(std::string_view text) {
    const std::string_view operation = after(text, "OPERATION=");
    if (operation.starts_with("AM Allocated Container")) {
      if (Held* held = container(after(operation, "CONTAINERID="), true))
        held->size = parse_size(operation).value_or(held->size);
    } else if (operation.starts_with("AM Released Container")) {
      container_ended(after(operation, "CONTAINERID="));
    } else if (operation.starts_with("Submit Application Request") && operation.contains("RESULT=SUCCESS")) {
      submitted(after(operation, "APPID="));
    }
  }

  void application_changed(std::string_view text) {
    const std::string_view change = after(text, " State change from ");
    const std::string_view state = first_word(after(change, " to "));
    if (state == "NEW_SAVING") return submitted(text);
    if (state != "FINISHED" && state != "FAILED" && state != "KILLED") return;
    std::string_view id = text;
    if (App* app = find(id)) {
      app->record.finish_ms = now_ms_;
      app->record.outcome = state == "FINISHED" ? Outcome::kSucceeded
                            : state == "FAILED" ? Outcome::kFailed
                                                : Outcome::kKilled;
      ended_.emplace_back(now_ms_, take_app(text));
    }
  }

  void accepted(std::string_view text) {
    if (App* app = find(text)) {
      app->record.user = first_word(after(text, "user: "));
      app->record.queue = first_word(after(text, "in queue: "));
    }
  }

  // Its times are absolute, which gives the log's time zone.
  void summarised(std::string_view text) {
    auto fields = parse_summary(text);
    std::string_view id = fields["appId"];
    const auto app = apps_.find(take_app(id));
    // Two copies of a log give each line twice, within a moment.
    if (std::exchange(summarised_ms_, now_ms_) != now_ms_) summarised_now_.clear();
    const bool repeated = !summarised_now_.insert(fields["appId"]).second;
    if (app == apps_.end()) {
      begun_before_ += repeated ? 0 : 1;
      return;
    }
    JobRecord& record = app->second.record;
    const auto zone_ms = [&](TimeMs local_ms, std::string_view field) -> TimeMs {
      const std::optional<TimeMs> true_ms = parse_number<TimeMs>(fields[std::string(field)]);
      if (true_ms <= 0 || true_ms > kMaxTimeMs) return zone_ms_;
      return std::llround(static_cast<double>(local_ms - *true_ms) / kZoneStepMs) * kZoneStepMs;
    };
    zone_ms_ = zone_ms(record.submit_ms, "startTime");
    record.name = fields["name"];
    record.user = fields["user"];
    record.queue = fields["queue"];
    record.finish_ms = now_ms_;
    const bool killed = fields["state"] == "KILLED" || fields["finalStatus"] == "KILLED";
    const bool failed = fields["state"] == "FAILED" || fields["finalStatus"] == "FAILED";
    record.outcome = killed ? Outcome::kKilled : failed ? Outcome::kFailed : Outcome::kSucceeded;
    // A master may take ten minutes to exit after the stated finish.
    if (std::abs(zone_ms(now_ms_, "finishTime") - zone_ms_) > kZoneStepMs) {
      ++across_clock_change_;
    } else {
      hand_over(record);
    }
    apps_.erase(app);
  }

  void close_without_summary() {
    if (const auto app = apps_.find(ended_.front().second); app != apps_.end()) {
      ++without_summary_;
      hand_over(app->second.record);
      apps_.erase(app);
    }
    ended_.pop_front();
  }

  void hand_over(JobRecord& record) {
    const auto true_time = [&](TimeMs local_ms) { return std::clamp<TimeMs>(local_ms - zone_ms_, 0, kMaxTimeMs); };
    record.submit_ms = true_time(record.submit_ms);
    record.finish_ms = std::max(true_time(record.finish_ms), record.submit_ms);
    for (Load size = kUsualSize; Held& held : record.held) {
      held.start_ms = std::clamp(true_time(held.start_ms), record.submit_ms, record.finish_ms);
      held.end_ms = std::clamp(true_time(std::min(held.end_ms, kMaxTimeMs)), held.start_ms, record.finish_ms);
      without_size_ += held.size == Load{} ? 1 : 0;
      size = held.size = held.size == Load{} ? size : held.size;
    }
    sink_(record);
  }

  Reading& reading_;
  const JobSink& sink_;
  TimeMs now_ms_ = 0;
  TimeMs zone_ms_ = 0;  // How far the log's clock is ahead of UTC.
  ankerl::unordered_dense::map<AppKey, App> apps_;
  std::deque<std::pair<TimeMs, AppKey>> ended_;
  TimeMs summarised_ms_ = 0;
  std::set<std::string> summarised_now_;
  bool saw_any_ = false;
  std::uint64_t begun_before_ = 0;
  std::uint64_t across_clock_change_ = 0;
  std::uint64_t without_summary_ = 0;
  std::uint64_t without_size_ = 0;
};

}  // namespace

bool is_manager_log(std::string_view head) {
  return std::ranges::any_of(head | std::views::split('\n'), [](const auto& part) {
    const std::string_view line(part);
    const std::optional<ManagerLine> entry = parse_manager_line(line);
    if (!entry) return false;
    // The logger's name, whole or as the last two of its parts.
    const std::string_view lead = line.substr(0, line.size() - entry->message.size());
    return lead.contains("resourcemanager.") || lead.contains("rmcontainer.") || lead.contains("rmapp.");
  });
}

void scan_manager_log(Reading& reading, const JobSink& sink) {
  Scanner scanner(reading, sink);
  merge_manager_lines(reading.files, reading.options.progress, [&](const ManagerLine& line) { scanner.read(line); });
  scanner.finish();
}

}  // namespace yardage
