#include "conf/trace_dates.h"

#include <algorithm>
#include <format>

#include "base/dates.h"
#include "base/error.h"

namespace yardage {

std::optional<TimeZone> read_time_zone(const Properties& properties) {
  if (!properties.contains(kTimeZoneKey)) return std::nullopt;
  const std::string name = properties.get_trimmed(kTimeZoneKey, "");
  if (const std::optional<TimeZone> zone = TimeZone::named(name)) return zone;
  throw InputError(properties.place(kTimeZoneKey), std::format("\"{}\" is not a time zone", name),
                   "Write such as Europe/Berlin, UTC or +02:00");
}

std::optional<TimeMs> read_date(const Properties& properties, std::string_view key, std::string_view text,
                                TimeMs origin_ms) {
  const TimeZone zone = read_time_zone(properties).value_or(TimeZone());
  const std::optional<TimeMs> date_ms = parse_typed_date(text, DateOrder::kDayFirst, zone);
  const std::optional<TimeMs> other_ms = parse_typed_date(text, DateOrder::kMonthFirst, zone);
  if (!date_ms && !other_ms) return std::nullopt;
  if (date_ms && other_ms && date_ms != other_ms)
    throw InputError(properties.place(key), std::format("\"{}\" could have the day or the month first", text),
                     kHowToWriteTimes);
  if (!is_date(origin_ms))
    throw InputError(properties.place(key), std::format("\"{}\" has a date, and the trace has none", text),
                     "Write such as 6h for that long into the trace");
  return std::max(date_ms, other_ms).value_or(0) - origin_ms;
}

}  // namespace yardage
