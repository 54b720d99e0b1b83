#include "plan/shaping.h"

#include <format>

#include "base/error.h"
#include "base/quantities.h"
#include "base/words.h"

namespace yardage {
namespace {

using namespace shaping_key;

[[noreturn]] void refuse(const Properties& properties, std::string_view key, std::string_view cause,
                         std::string_view remedy) {
  throw InputError(properties.place(key), std::format("\"{}\" {}", properties.get_trimmed(key, ""), cause), remedy);
}

std::optional<TimeMs> read_moment(const Properties& properties, std::string_view key, TimeMs origin_ms) {
  const std::string text = properties.get_trimmed(key, "");
  if (text.empty()) return std::nullopt;
  const std::optional<TimeMs> offset_ms = text.contains(':') ? std::nullopt : parse_duration(text);
  const std::optional<TimeMs> time_ms = offset_ms ? offset_ms : read_date(properties, key, text, origin_ms);
  if (!time_ms) refuse(properties, key, "is not a time", kHowToWriteTimes);
  return std::max<TimeMs>(*time_ms, 0);
}

std::vector<Named> read_names(const Properties& properties, std::string_view key) {
  std::vector<Named> names;
  for (const std::string& name : properties.get_list(key)) {
    if (!name.empty()) names.push_back({name, properties.place(key)});
  }
  return names;
}

}  // namespace

Shaping read_shaping(const Properties& properties, TimeMs origin_ms) {
  Shaping shaping{.since_ms = read_moment(properties, kSince, origin_ms),
                  .until_ms = read_moment(properties, kUntil, origin_ms),
                  .queues = read_names(properties, kQueues),
                  .users = read_names(properties, kUsers)};
  const std::optional<TimeMs> warm_up_ms = parse_duration(properties.get_trimmed(kWarmUp, "0"));
  if (!warm_up_ms) refuse(properties, kWarmUp, "is not a duration", "Write such as 30m");
  shaping.warm_up_ms = *warm_up_ms;
  // With no window of its own, the warm-up is the trace's beginning.
  if (*warm_up_ms > 0 && !shaping.since_ms) shaping.since_ms = warm_up_ms;
  for (const auto& [move, place] : read_names(properties, kMoves)) {
    const std::vector<std::string_view> ends = split_at(move, '=');
    if (ends.size() != 2 || trimmed(ends[0]).empty() || trimmed(ends[1]).empty())
      refuse(properties, kMoves, "is not a move", "Write such as adhoc=etl or user:ana=etl");
    shaping.moves.push_back({{std::string(trimmed(ends[0])), place}, std::string(trimmed(ends[1]))});
  }
  shaping.load_factor = parse_typed_number(properties.get_trimmed(kLoadFactor, "1")).value_or(0);
  if (shaping.load_factor <= 0)
    refuse(properties, kLoadFactor, "is not a factor above zero", "Write such as 1.5 for half as many jobs again");
  if (properties.contains(kExecutors)) shaping.executors = properties.get_between(kExecutors, 1, 1, kMaxExecutors);
  return shaping;
}

}  // namespace yardage
