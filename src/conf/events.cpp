#include "conf/events.h"

#include <re2/re2.h>
#include <algorithm>
#include <cmath>
#include <format>

#include "base/error.h"
#include "base/quantities.h"
#include "base/words.h"
#include "conf/capacity/monitors.h"
#include "conf/scheduler_keys.h"
#include "conf/trace_dates.h"

namespace yardage {
namespace {

constexpr std::size_t kMaxEvents = 10'000;

std::vector<std::string> listed_events(const Properties& properties) {
  std::string all = properties.get_trimmed(kEventsKey, "");
  std::ranges::replace(all, '\n', ';');
  std::vector<std::string> events;
  for (const std::string_view text : split_at(all, ';')) {
    if (!trimmed(text).empty()) events.emplace_back(trimmed(text));
  }
  return events;
}

struct Parts {
  bool repeats = false;
  std::string_view when;
  std::string_view action;  // From its verb on. Empty if it has none.
};

Parts parts_of(std::string_view event) {
  static const RE2 form(R"((?i)(every\s+)?(?:at\s+)?(?:(.*?)\s+)??((?:fail|decommission|reclaim|set)(?: .*)?))",
                        RE2::Latin1);
  Parts parts;
  std::string_view every;
  RE2::FullMatch(event, form, &every, &parts.when, &parts.action);
  parts.repeats = !every.empty();
  return parts;
}

// What `yarn rmadmin -refreshQueues` would pick up, but for what would change the containers that are running.
bool may_change(std::string_view key) {
  // Of the keys in yarn-site.xml that choose how a scheduler works, only the switches of preemption count.
  if (key.starts_with("yarn.scheduler.fair.")) return key == "yarn.scheduler.fair.preemption";
  if (key.starts_with("yarn.resourcemanager.scheduler.")) return key == kMonitorsKey;
  const auto has = [&](std::string_view part) { return key.contains(part); };
  return owner_of(key) && !has("-allocation") && !has("ContainerAllocation") && !has("resource-calculator") &&
         !has("reservable") && !key.ends_with("node-labels") && !key.ends_with("label-expression");
}

class EventParser {
 public:
  EventParser(std::string_view text, const std::string& place, const Cluster& cluster, SchedulerKind scheduler)
      : event_{.text = std::string(text)},
        place_(place),
        cluster_(cluster),
        scheduler_(scheduler),
        parts_(parts_of(text)),
        words_(split_at(parts_.action, ' ')) {
    std::erase(words_, "");
    std::ranges::reverse(words_);
  }

  ClusterEvent parse() && {
    if (parts_.action.empty()) refuse("has no fail, decommission, reclaim or set after its time");
    if (parts_.when.empty()) refuse("does not say when");
    event_.repeats = parts_.repeats;
    event_.time_ms = duration(parts_.when);
    if (event_.repeats && event_.time_ms < kMinuteMs) refuse("repeats more often than once a minute");
    if (accept("set")) {
      while (!words_.empty()) read_setting(take_while([&] { return !words_.back().contains('='); }));
      if (event_.settings.empty() || event_.repeats) refuse("must set some key=value, once");
      return std::move(event_);
    }
    if (accept("decommission")) {
      event_.notice_ms = kHourMs;  // Hadoop's default timeout.
    } else if (accept("reclaim")) {
      event_.notice_ms = 2 * kMinuteMs;
    } else {
      accept("fail");
    }
    const std::string targets = take_while([] { return false; });
    for (const std::string_view target : split_at(targets, ',')) read_nodes(trimmed(target), targets.contains(','));
    if (!accept("nodes")) accept("node");
    while (!words_.empty()) {
      const bool notice = accept("notice");
      if (!notice && !accept("for")) refuse(std::format("goes on with \"{}\"", take()));
      (notice ? event_.notice_ms : event_.absence_ms) =
          duration(take_while([&] { return time_unit_ms(words_.back()) || parse_duration(words_.back(), 1); }));
    }
    return std::move(event_);
  }

 private:
  [[noreturn]] void refuse(
      std::string_view cause,
      std::string_view remedy =
          "Write such as '2h fail 3 nodes for 30m' or 'every 6h reclaim 10% notice 2m for 5m'") const {
    throw InputError(place_, std::format("the event \"{}\" {}", event_.text, cause), remedy);
  }
  std::string_view take() {
    if (words_.empty()) refuse("ends too soon");
    const std::string_view word = words_.back();
    words_.pop_back();
    return word;
  }
  bool accept(std::string_view word) { return !words_.empty() && lower_case(words_.back()) == word && !take().empty(); }
  // One word, and each next one that follows a comma or that `goes_on`.
  std::string take_while(const auto& goes_on) {
    std::string phrase(take());
    while (!words_.empty() && (phrase.ends_with(',') || goes_on())) phrase += std::format(" {}", take());
    return phrase;
  }
  TimeMs duration(std::string_view phrase) const {
    // A time of day would be taken for that long into the trace.
    const std::optional<TimeMs> time_ms = phrase.contains(':') ? std::nullopt : parse_duration(phrase);
    if (!time_ms)
      refuse(std::format("has \"{}\" where a duration belongs", phrase),
             "Write such as 1h 30m. An event may also begin with a date, as 2024-04-16 02:00");
    return *time_ms;
  }

  void read_setting(std::string_view word) {
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos) refuse(std::format("has \"{}\" where key=value belongs", word));
    const std::string key = full_key(word.substr(0, equals), scheduler_);
    if (!may_change(key)) {
      refuse(std::format("sets {}, which cannot change during a run", key),
             "Change only the queues' shares, limits and preemption");
    }
    if (owner_of(key) != scheduler_) {
      refuse(std::format("sets {}, which the {} scheduler does not read", key, scheduler_name(scheduler_)),
             "Set one of its own keys, or pass --scheduler");
    }
    event_.settings.emplace_back(key, word.substr(equals + 1));
  }

  void read_nodes(std::string_view target, bool in_list) {
    const bool percent = target.ends_with('%');
    if (const std::optional<double> number = parse_typed_number(target.substr(0, target.size() - (percent ? 1 : 0)));
        number && !in_list) {
      if (*number <= 0 || *number > (percent ? 100 : double{kMaxNodes}) || (!percent && *number != std::floor(*number)))
        refuse("has no usable number of nodes");
      percent ? void(event_.share = *number / 100) : void(event_.count = std::llround(*number));
      return;
    }
    const std::size_t named = event_.nodes.size();
    std::vector<std::string_view> known;
    for (NodeId id = 0; id < cluster_.nodes.size(); ++id) {
      const Node& node = cluster_.nodes[id];
      if (target == node.host || target == node.rack || target == std::string_view(node.rack).substr(1))
        event_.nodes.push_back(id);
      known.insert(known.end(), {node.host, node.rack});
    }
    if (event_.nodes.size() > named) return;
    const std::string_view meant = closest_spelling(target, known);
    refuse("names no node or rack of the cluster",
           meant.empty() ? "Name one, or give a number of nodes" : std::format("Try {}", meant));
  }

  ClusterEvent event_;
  const std::string& place_;
  const Cluster& cluster_;
  SchedulerKind scheduler_;
  Parts parts_;
  std::vector<std::string_view> words_;  // Of the action. The next is last.
};

}  // namespace

void count_events_from(TimeMs origin_ms, Properties& properties) {
  const std::string place = properties.place(kEventsKey);
  std::string events;
  bool any = false;
  for (const std::string& text : listed_events(properties)) {
    const auto [repeats, when, action] = parts_of(text);
    const std::optional<TimeMs> time_ms = repeats ? std::nullopt : read_date(properties, kEventsKey, when, origin_ms);
    if (time_ms && *time_ms < 0)
      throw InputError(place, std::format("the event \"{}\" has a date before the trace begins", text),
                       "Check the date, and --time-zone");
    events += (time_ms ? std::format("{}ms {}", *time_ms, action) : text) + ";";
    any |= time_ms.has_value();
  }
  if (any) properties.set(kEventsKey, events, place);
}

std::vector<ClusterEvent> read_events(const Properties& properties, const Cluster& cluster) {
  const std::string place = properties.place(kEventsKey);
  std::vector<ClusterEvent> events;
  for (const std::string& text : listed_events(properties)) {
    events.push_back(EventParser(text, place, cluster, read_scheduler_kind(properties)).parse());
    if (events.size() > kMaxEvents)
      throw InputError(place, std::format("there are more than {}", count_of(kMaxEvents, "event")),
                       "Use 'every' for those that repeat");
  }
  std::ranges::stable_sort(events, {}, &ClusterEvent::time_ms);
  return events;
}

}  // namespace yardage
