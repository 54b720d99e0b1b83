#pragma once

#include <string>

#include "base/time.h"
#include "results/summary.h"

namespace yardage {

// A run in a screenful, ending with a newline. Warnings are left to the caller, for standard error.
std::string terminal_summary(const Summary& summary);

// To two or three figures, as "850 ms", "4.2 s", "12m 05s", "3h 20m" or "2d 04h".
std::string brief_duration(TimeMs duration_ms);

}  // namespace yardage
