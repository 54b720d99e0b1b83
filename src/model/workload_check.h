#pragma once

#include <optional>
#include <string_view>

#include "model/workload.h"

namespace yardage {

// Names the first rule of workload.h that is broken. A workload with no fault can be indexed without further checks.
std::optional<std::string_view> find_fault(const Workload& workload);

}  // namespace yardage
