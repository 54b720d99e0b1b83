#pragma once

#include <cstdint>
#include <limits>

namespace yardage {

// An instant or a span of virtual time.
using TimeMs = std::int64_t;

inline constexpr TimeMs kSecondMs = 1000;
inline constexpr TimeMs kMinuteMs = 60 * kSecondMs;
inline constexpr TimeMs kHourMs = 60 * kMinuteMs;
inline constexpr TimeMs kDayMs = 24 * kHourMs;

// Not known, or has not happened.
inline constexpr TimeMs kNoTime = -1;
inline constexpr TimeMs kNever = std::numeric_limits<TimeMs>::max();
// The largest time or duration that any input may hold: about 139 years, so epoch times fit.
inline constexpr TimeMs kMaxTimeMs = TimeMs{1} << 42;

// The first heartbeat at or after `time_ms` of something that beats at `phase_ms` in every period.
inline TimeMs next_beat_ms(TimeMs time_ms, TimeMs phase_ms, TimeMs period_ms) {
  const TimeMs ahead_ms = phase_ms - time_ms % period_ms;
  return time_ms + (ahead_ms < 0 ? ahead_ms + period_ms : ahead_ms);
}

}  // namespace yardage
