#pragma once

#include <cstdint>

#include "sim/site.h"

namespace yardage::test {

// A small, contended site that draws on every feature of the schedulers and masters.
Site random_site(std::uint64_t seed);

}  // namespace yardage::test
