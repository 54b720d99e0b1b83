#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "conf/scenario.h"
#include "model/run.h"

namespace yardage {

// Says what holds a job that can never go on. With no reason, it is a parallel task that could not be gathered.
std::string stuck_diagnostic(std::optional<WaitReason> reason, std::string_view queue, const Scenario& scenario);

}  // namespace yardage
