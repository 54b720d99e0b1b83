#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

namespace yardage {

// A time after March 1973 is a date. No trace's own clock gets that far.
inline bool is_date(TimeMs time_ms) { return time_ms >= 100'000'000'000; }

TimeMs wall_clock_ms();

// As "2024-04-16 04:47:46", in UTC.
std::string date_text(TimeMs time_ms);

// Takes a date and time off the front of `text`, and reads it as UTC: "2024-04-16 04:47:46,297" or with a "T" and a
// full stop, or "24/04/16 04:47:46". The seconds and their fraction may be left out.
std::optional<TimeMs> take_date(std::string_view& text);

}  // namespace yardage
