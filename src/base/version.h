#pragma once

#include <string_view>

namespace yardage {

std::string_view version();

}  // namespace yardage
