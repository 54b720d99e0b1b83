#pragma once

#include <cstddef>
#include <vector>

#include "estimate/program.h"

namespace yardage {

struct Cover {
  std::vector<bool> kept;  // By run.
  bool proven = true;      // Every choice was tried. Otherwise no exchange of one run for another makes it smaller.
};

// The `count` runs whose highest value in each step adds up to the least.
Cover smallest_cover(const RunTable& runs, std::size_t count, const Progress& progress = {});

}  // namespace yardage
