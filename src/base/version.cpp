#include "base/version.h"

namespace yardage {

std::string_view version() { return YARDAGE_VERSION; }

}  // namespace yardage
