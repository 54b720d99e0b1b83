#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "conf/scenario.h"

namespace yardage {

// The one scheduler that reads the key. Nothing if it is not particular to one.
std::optional<SchedulerKind> owner_of(std::string_view key);

// A queue's key may be typed from "root." on, and then belongs to the scheduler in use.
inline bool is_short_key(std::string_view typed) { return typed.starts_with("root."); }
std::string full_key(std::string_view typed, SchedulerKind scheduler);

}  // namespace yardage
