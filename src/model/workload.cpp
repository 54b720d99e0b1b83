#include "model/workload.h"

#include <algorithm>

namespace yardage {

std::span<const LaterAttempt> Tasks::later_attempts_of(TaskId task) const {
  return std::ranges::equal_range(later_attempts, task, {}, &LaterAttempt::task);
}

}  // namespace yardage
