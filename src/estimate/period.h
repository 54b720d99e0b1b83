#pragma once

#include <optional>
#include <span>

#include "model/history.h"

namespace yardage {

// From the rising times at which at least three runs began. It bears missed runs and a few extra ones.
std::optional<Period> detect_period(std::span<const TimeMs> starts_ms);

}  // namespace yardage
