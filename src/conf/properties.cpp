#include "conf/properties.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <format>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/words.h"

namespace yardage {
namespace {

constexpr int kMaxExpansions = 20;  // Hadoop gives up on reaching this many, even if the last was the final one.

// Site files may refer to these without setting them, since Hadoop loads yarn-default.xml first.
constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kHadoopDefaults = {{
    {"yarn.scheduler.minimum-allocation-mb", "1024"},
    {"yarn.scheduler.maximum-allocation-mb", "8192"},
    {"yarn.scheduler.minimum-allocation-vcores", "1"},
    {"yarn.scheduler.maximum-allocation-vcores", "4"},
    {"yarn.nodemanager.resource.memory-mb", "-1"},
    {"yarn.nodemanager.resource.cpu-vcores", "-1"},
    {"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "1000"},
    {"yarn.cluster.max-application-priority", "0"},
}};

// The first "${name}" whose name holds no space or dollar sign, which makes nested ones expand from the inside.
std::string_view first_reference(std::string_view text) {
  for (std::size_t open = text.find("${"); open != std::string_view::npos; open = text.find("${", open + 1)) {
    const std::size_t close = text.find_first_of("} $", open + 2);
    if (close == std::string_view::npos) break;
    if (text[close] == '}' && close > open + 2) return text.substr(open, close + 1 - open);
  }
  return {};
}

// NAME, NAME-fallback (if unset) or NAME:-fallback (if unset or empty), as in a shell.
std::optional<std::string> from_environment(std::string_view form) {
  const std::size_t dash = form.find('-');
  const bool has_fallback = dash != std::string_view::npos;
  std::string name(form.substr(0, dash));
  const bool empty_is_unset = has_fallback && name.ends_with(':');
  if (empty_is_unset) name.pop_back();
  const char* value = std::getenv(name.c_str());
  if (value != nullptr && !(empty_is_unset && *value == '\0')) return value;
  if (has_fallback) return std::string(form.substr(dash + 1));
  return std::nullopt;
}

template <typename Number, typename... Format>
std::optional<Number> parse_whole_text(std::string_view text, Format... format) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const std::string digits(text);
  Number number{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, format...);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return number;
}

[[noreturn]] void refuse_value(const Properties& properties, std::string_view key, std::string_view value,
                               std::string_view wanted) {
  const std::string_view unset = first_reference(value);
  throw InputError(properties.place(key), std::format("{} is \"{}\", which is not {}", key, value, wanted),
                   unset.empty() ? "Write the number alone, with no unit or thousands separator"
                                 : std::format("Give {} a value, in a file or with -D", unset));
}

template <typename Integer>
Integer get_integer(const Properties& properties, std::string_view key, Integer fallback) {
  if (!properties.contains(key)) return fallback;
  const std::string value = properties.get_trimmed(key, "");
  std::string digits = lower_case(value);
  const std::size_t sign = digits.starts_with('-') ? 1 : 0;
  const bool hexadecimal = digits.compare(sign, 2, "0x") == 0;
  if (hexadecimal) digits.erase(sign, 2);
  if (const auto number = parse_whole_text<Integer>(digits, hexadecimal ? 16 : 10)) return *number;
  refuse_value(properties, key, value, std::format("a whole number up to {}", std::numeric_limits<Integer>::max()));
}

}  // namespace

// Of Hadoop's deprecated keys, only this one bears on a run.
std::string_view current_key_name(std::string_view key) {
  key = trimmed(key);
  return key == "mapred.reduce.slowstart.completed.maps" ? "mapreduce.job.reduce.slowstart.completedmaps" : key;
}

void Properties::set(std::string_view key, std::string_view value, std::string_view place) {
  entries_[std::string(current_key_name(key))] = {std::string(value), std::string(place)};
}

bool Properties::load(std::string_view key, const std::optional<std::string>& value, bool final,
                      std::string_view place) {
  key = current_key_name(key);
  if (final_keys_.contains(key)) {
    const auto entry = entries_.find(key);
    return !value || (entry != entries_.end() && entry->second.value == *value);
  }
  if (value) set(key, *value, place);
  if (final) final_keys_.emplace(key);
  return true;
}

bool Properties::contains(std::string_view key) const { return entries_.contains(key); }

std::optional<std::string> Properties::variable(std::string_view name) const {
  if (name.starts_with("env.")) {
    if (auto value = from_environment(name.substr(4))) return value;
  }
  if (const auto entry = entries_.find(current_key_name(name)); entry != entries_.end()) return entry->second.value;
  for (const auto& [key, value] : kHadoopDefaults) {
    if (key == name) return std::string(value);
  }
  return std::nullopt;
}

std::optional<std::string> Properties::get(std::string_view key) const {
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) return std::nullopt;
  std::string text = entry->second.value;
  for (int expansions = 0; expansions < kMaxExpansions; ++expansions) {
    const std::string_view reference = first_reference(text);
    if (reference.empty()) return text;
    const std::optional<std::string> value = variable(reference.substr(2, reference.size() - 3));
    // Hadoop stops at the first unset variable, and leaves a value that refers to itself as it was written.
    if (!value) return text;
    if (value->contains(reference)) return entry->second.value;
    text.replace(reference.data() - text.data(), reference.size(), *value);
  }
  throw InputError(entry->second.place,
                   std::format("{} needs {} or more variables expanded, which Hadoop refuses", key, kMaxExpansions),
                   "Look for variables that refer to each other");
}

std::string Properties::get_trimmed(std::string_view key, std::string_view fallback) const {
  const std::optional<std::string> value = get(key);
  return std::string(value ? trimmed(*value) : fallback);
}

std::int32_t Properties::get_int(std::string_view key, std::int32_t fallback) const {
  return get_integer(*this, key, fallback);
}

std::int64_t Properties::get_long(std::string_view key, std::int64_t fallback) const {
  return get_integer(*this, key, fallback);
}

std::int64_t Properties::get_between(std::string_view key, std::int64_t fallback, std::int64_t least,
                                     std::int64_t most) const {
  const std::int64_t value = get_long(key, fallback);
  if (value >= least && value <= most) return value;
  throw InputError(place(key), std::format("{} is {}", key, value), std::format("Give from {} to {}", least, most));
}

float Properties::get_float(std::string_view key, float fallback) const {
  if (!contains(key)) return fallback;
  const std::string value = get_trimmed(key, "");
  std::string digits = lower_case(value);
  if (digits.ends_with('f') || digits.ends_with('d')) digits.pop_back();  // Java's suffixes.
  const std::optional<float> number = parse_whole_text<float>(digits);
  if (!number || !std::isfinite(*number)) refuse_value(*this, key, value, "a number such as 0.5");
  return *number;
}

bool Properties::get_bool(std::string_view key, bool fallback) const {
  const std::string value = lower_case(get_trimmed(key, ""));
  return value == "true" || (fallback && value != "false");
}

std::vector<std::string> Properties::get_list(std::string_view key) const {
  // As in Hadoop, a line break separates too, unless it only pads a comma, and empty parts at the end are dropped.
  const std::string value = get_trimmed(key, "");
  std::vector<std::string> parts;
  for (const std::string_view between_commas : split_at(value, ',')) {
    const std::vector<std::string_view> lines = split_at(trimmed(between_commas), '\n');
    for (const std::string_view line : lines) {
      if (lines.size() == 1 || !trimmed(line).empty()) parts.emplace_back(trimmed(line));
    }
  }
  while (!parts.empty() && parts.back().empty()) parts.pop_back();
  return parts;
}

std::string Properties::place(std::string_view key) const {
  const auto entry = entries_.find(key);
  return entry == entries_.end() ? std::string(key) : entry->second.place;
}

bool Properties::is_referred_to(std::string_view key) const {
  const std::string reference = std::format("${{{}}}", key);
  return std::ranges::any_of(entries_, [&](const auto& entry) { return entry.second.value.contains(reference); });
}

std::vector<std::string> Properties::keys_with_prefix(std::string_view prefix) const {
  std::vector<std::string> keys;
  for (auto entry = entries_.lower_bound(prefix); entry != entries_.end() && entry->first.starts_with(prefix);
       ++entry) {
    keys.push_back(entry->first);
  }
  return keys;
}

std::vector<std::string> Properties::names_between(std::string_view prefix, std::string_view suffix) const {
  std::vector<std::string> names;
  for (const std::string& key : keys_with_prefix(prefix)) {
    if (key.size() <= prefix.size() + suffix.size() || !key.ends_with(suffix)) continue;
    names.push_back(key.substr(prefix.size(), key.size() - prefix.size() - suffix.size()));
  }
  return names;
}

}  // namespace yardage
