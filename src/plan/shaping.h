#pragma once

#include <array>
#include <string_view>

#include "conf/properties.h"
#include "conf/trace_dates.h"
#include "workload/shape.h"

namespace yardage {

// The properties behind --since, --queue, --scale and their like.
namespace shaping_key {
inline constexpr std::string_view kSince = "yardage.window.since";
inline constexpr std::string_view kUntil = "yardage.window.until";
inline constexpr std::string_view kWarmUp = "yardage.window.warm-up";
inline constexpr std::string_view kQueues = "yardage.select.queues";
inline constexpr std::string_view kUsers = "yardage.select.users";
inline constexpr std::string_view kMoves = "yardage.move";
inline constexpr std::string_view kLoadFactor = "yardage.load-factor";
inline constexpr std::string_view kExecutors = "yardage.spark.executors";
inline constexpr std::array kAll = {kSince, kUntil,      kWarmUp,    kQueues,     kUsers,
                                    kMoves, kLoadFactor, kExecutors, kTimeZoneKey};
}  // namespace shaping_key

// Dates are put on the clock of a workload that begins at `origin_ms`. Throws InputError for a value that it cannot
// read.
Shaping read_shaping(const Properties& properties, TimeMs origin_ms);

}  // namespace yardage
