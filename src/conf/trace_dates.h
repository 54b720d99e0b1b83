#pragma once

#include <optional>
#include <string_view>

#include "base/typed_dates.h"
#include "conf/properties.h"

// Dates that the user types, on the clock of a trace.
namespace yardage {

inline constexpr std::string_view kTimeZoneKey = "yardage.time-zone";
inline constexpr std::string_view kHowToWriteTimes =
    "Write such as 2024-04-16T05:00, or 6h for that long into the trace";

// Throws InputError if it names no zone.
std::optional<TimeZone> read_time_zone(const Properties& properties);

// How long after `origin_ms`, which may be less than zero. Nothing if `text`, which is part of the key's value, is no
// date. Throws InputError if it could be either of two, or if the trace has no dates.
std::optional<TimeMs> read_date(const Properties& properties, std::string_view key, std::string_view text,
                                TimeMs origin_ms);

}  // namespace yardage
