#include "sched/java_hash.h"

#include <bit>

namespace yardage {

std::uint32_t java_hash(std::string_view text) {
  std::uint32_t hash = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto lead = static_cast<unsigned char>(text[at++]);
    const int length = std::countl_one(lead);
    std::uint32_t point = lead & (0x7FU >> length);
    for (int more = length - 1; more > 0 && at < text.size(); --more) point = point << 6 | (text[at++] & 0x3FU);
    // Java hashes UTF-16 units.
    if (point >= 0x10000) {
      hash = hash * 31 + 0xD7C0 + (point >> 10);
      point = 0xDC00 + (point & 0x3FF);
    }
    hash = hash * 31 + point;
  }
  return hash;
}

}  // namespace yardage
