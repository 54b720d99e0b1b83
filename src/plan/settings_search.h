#pragma once

#include <cstddef>
#include <span>

#include "plan/goal.h"
#include "plan/levers.h"

namespace yardage {

struct Found {
  Change change;  // Empty if nothing that was tried does better.
  Verdict before;
  Verdict after;
  std::size_t runs = 0;
  bool out_of_runs = false;  // Or else it met the goals, or had nothing left to try.
};

// Looks for the smallest change of Hadoop's settings that meets the goals with a fifth to spare, in at most `budget`
// runs. It goes on from the best settings so far, by the changes that act on why their jobs wait.
Found search_settings(const Study& study, std::span<const Goal> goals, std::size_t budget, const Progress& progress);

}  // namespace yardage
