#pragma once

#include <string>

#include "report/layout.h"
#include "results/summary.h"

namespace yardage {

// A run in a screenful, ending with a newline. Warnings are left to the caller, for standard error.
std::string terminal_summary(const Summary& summary);

}  // namespace yardage
