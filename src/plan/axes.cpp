#include "plan/axes.h"

#include <re2/re2.h>
#include <algorithm>
#include <format>
#include <ranges>
#include <set>

#include "base/numbers.h"
#include "base/quantities.h"
#include "base/words.h"
#include "conf/keys.h"
#include "conf/scheduler_keys.h"
#include "conf/site_key_audit.h"
#include "plan/levers.h"
#include "plan/shaping.h"

namespace yardage {
namespace {

constexpr std::size_t kMostScenarios = 100'000;
constexpr auto kWords =
    std::to_array<std::string_view>({"seed", "load", "scale", "executors", "scheduler", "cluster", "nodes"});

std::string place_of(std::string_view text) { return std::format("--vary {}", text); }

[[noreturn]] void refuse_size(std::string_view text) {
  throw InputError(place_of(text), std::format("makes more than {} scenarios", with_commas(kMostScenarios)),
                   "Vary less at once");
}

Variant read_part(const Axis& axis, const std::string& value, const Scenario& base,
                  const std::function<NodeList(const std::filesystem::path&)>& load_nodes) {
  const std::string place = place_of(axis.name + "=" + value);
  const std::string word = lower_case(axis.name);
  const auto setting = [](std::string_view key, const std::string& text) {
    return Variant{{{std::string(key), text, "--vary"}}};
  };
  const std::optional<std::uint64_t> whole = parse_number<std::uint64_t>(value);
  if (word == "seed") {
    if (!whole) throw InputError(place, "is not a whole number", "Write such as seed=1..5");
    return {.seed = whole};
  }
  if (word == "nodes" && whole) {
    if (*whole < 1 || *whole > kMaxNodes)
      throw InputError(place, "is not a count of nodes", std::format("Give from 1 to {}", with_commas(kMaxNodes)));
    return {.nodes = nodes_like(base, *whole)};
  }
  if (word == "nodes") return {.nodes = load_nodes(value)};
  if (word == "cluster") {
    std::string spec = value;
    std::ranges::replace(spec, '+', ',');
    return {.nodes = parse_cluster_spec(spec)};
  }
  if (word == "scheduler") {
    const std::string name = lower_case(value);
    if (name != "capacity" && name != "fair" && name != "fifo")
      throw InputError(place, "is not a scheduler", "Try capacity, fair or fifo");
    return setting(key::kSchedulerClass, scheduler_class(name));
  }
  if (word == "load" || word == "scale") return setting(shaping_key::kLoadFactor, value);
  if (word == "executors") return setting(shaping_key::kExecutors, value);
  if (const std::string_view meant = closest_spelling(word, kWords);
      !word.contains('.') && !meant.empty() && !base.properties.is_referred_to(axis.name)) {
    throw InputError(place_of(axis.name), "is not something to vary", std::format("Try {}", meant));
  }
  return setting(full_key(axis.name, base.scheduler), value);
}

// The queue whose percentage the key sets, or nothing.
std::string queue_of_capacity(const std::string& key) {
  static const RE2 form(R"(yarn\.scheduler\.capacity\.(root\..*)\.capacity)");
  std::string path;
  RE2::FullMatch(key, form, &path);
  return path;
}

}  // namespace

Axis parse_axis(std::string_view text) {
  const std::size_t equals = text.find('=');
  Axis axis{std::string(trimmed(text.substr(0, equals)))};
  if (equals == std::string_view::npos || axis.name.empty())
    throw InputError(place_of(text), "is not of the form key=a,b,c", "Write such as root.etl.user-limit-factor=1,2,4");
  // A comma after a backslash or inside brackets is part of a value, as in [memory=4096,vcores=4].
  static const RE2 item(R"(((?:\[[^\]]*\]|\\,|[^,])+),*)");
  static const RE2 range(R"((\d{1,9})\.\.(\d{1,9}))");
  std::string_view rest = text.substr(equals + 1);
  for (std::string value; RE2::FindAndConsume(&rest, item, &value);) {
    value = std::string(trimmed(value));
    RE2::GlobalReplace(&value, R"(\\,)", ",");
    std::size_t first = 0;
    std::size_t last = 0;
    if (!RE2::FullMatch(value, range, &first, &last)) {
      if (!value.empty()) axis.values.push_back(value);
      continue;
    }
    if (last < first)
      throw InputError(place_of(text), std::format("{} goes down", value), "Put the lower number first");
    if (axis.values.size() + last - first > kMostScenarios) refuse_size(text);
    for (; first <= last; ++first) axis.values.push_back(std::to_string(first));
  }
  if (axis.values.empty())
    throw InputError(place_of(text), "gives no values", "List them after the =, with commas between");
  return axis;
}

Grid::Grid(const Study& study, std::vector<Axis> axes,
           const std::function<NodeList(const std::filesystem::path&)>& load_nodes)
    : base_(study.base().scenario), axes_(std::move(axes)) {
  std::set<std::string> varied;
  for (const Axis& axis : axes_) {
    size_ *= axis.values.size();
    if (size_ > kMostScenarios) refuse_size(axis.name);
    std::vector<Variant>& parts = parts_.emplace_back();
    for (const std::string& value : axis.values) parts.push_back(read_part(axis, value, base_, load_nodes));
    const Variant& part = parts.front();
    if (!varied.insert(part.nodes ? "nodes" : part.seed ? "seed" : part.overrides.front().key).second) {
      throw InputError(place_of(axis.name), "varies what another --vary does", "List all the values in one");
    }
  }
  require_use(study);
}

// A key may be read under one scheduler of several, and a value may be refused beside some others only.
void Grid::require_use(const Study& study) const {
  std::vector<std::string> unread = base_.properties.keys_with_prefix("");
  std::erase_if(unread, [&](const std::string& key) { return base_.properties.place(key) != "-D"; });
  for (const auto& [key, warning] : base_.notes.ignored_keys) {
    if (warning.starts_with("-D")) unread.push_back(key);
  }
  for (const std::vector<Variant>& parts : parts_) {
    for (const Override& setting : parts.front().overrides) unread.push_back(setting.key);
  }
  std::exception_ptr refusal;
  std::set<SchedulerKind> tried;
  const bool one_scheduler = !std::ranges::contains(unread, key::kSchedulerClass);
  for (std::size_t index = 0; index < size_ && !(one_scheduler && !tried.empty()); ++index) {
    try {
      const Scenario scenario = study.prepare(variant(index)).scenario;
      if (tried.insert(scenario.scheduler).second)
        std::erase_if(unread, [&](const std::string& key) { return !scenario.notes.ignored_keys.contains(key); });
      if (unread.empty()) return;
      require_read(scenario.notes, unread.front());
    } catch (const InputError&) {
      if (!refusal || !tried.empty()) refusal = std::current_exception();
    }
  }
  if (refusal) std::rethrow_exception(refusal);
}

std::vector<std::size_t> Grid::choices(std::size_t index) const {
  std::vector<std::size_t> chosen(axes_.size());
  for (const auto [axis, choice] : std::views::zip(axes_, chosen) | std::views::reverse) {
    choice = index % axis.values.size();
    index /= axis.values.size();
  }
  return chosen;
}

std::vector<std::string> Grid::values(std::size_t index) const {
  return std::ranges::to<std::vector>(std::views::zip_transform(
      [](const Axis& axis, std::size_t choice) { return axis.values[choice]; }, axes_, choices(index)));
}

Variant Grid::variant(std::size_t index) const {
  Variant whole;
  for (const auto [parts, choice] : std::views::zip(parts_, choices(index))) {
    const Variant& part = parts[choice];
    whole.overrides.insert(whole.overrides.end(), part.overrides.begin(), part.overrides.end());
    if (part.nodes) whole.nodes = part.nodes;
    if (part.seed) whole.seed = part.seed;
  }
  // Siblings' percentages must sum to 100, so they make room for the one that is varied.
  std::map<std::string, std::vector<Override>> by_parent;
  for (const Override& setting : whole.overrides) {
    if (const std::string path = queue_of_capacity(setting.key); !path.empty())
      by_parent[path.substr(0, path.rfind('.'))].push_back(setting);
  }
  for (const auto& [parent, settings] : by_parent) {
    std::map<std::string, double> percents;
    for (const Override& setting : settings)
      percents[queue_of_capacity(setting.key)] = parse_typed_number(setting.value).value_or(101);
    const std::vector<Override> shares = overrides_of(share_among_siblings(base_, percents));
    whole.overrides.insert(whole.overrides.begin(), shares.begin(), shares.end());
  }
  return whole;
}

}  // namespace yardage
