#pragma once

namespace yardage {

struct CapacitySettings {};

}  // namespace yardage
