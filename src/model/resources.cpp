#include "model/resources.h"

#include <format>

namespace yardage {

std::string describe(const Resources& resources, const ResourceNames& names) {
  std::string text =
      std::format("{} MB, {} vcore{}", resources.memory_mb(), resources.vcores(), resources.vcores() == 1 ? "" : "s");
  for (std::size_t type = kVcores + 1; type < names.size(); ++type) {
    if (resources[type] != 0) text += std::format(", {} {}", resources[type], names[type]);
  }
  return text;
}

}  // namespace yardage
