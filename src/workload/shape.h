#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/workload.h"

namespace yardage {

// A name that the user typed, with the option or file that gave it.
struct Named {
  std::string name;
  std::string place;
};

// What to make of a workload before it is run. Times are on the workload's clock.
struct Shaping {
  std::optional<TimeMs> since_ms;
  std::optional<TimeMs> until_ms;
  TimeMs warm_up_ms = 0;      // Jobs submitted this long before the window are kept, besides those still running.
  std::vector<Named> queues;  // With none, all are kept.
  std::vector<Named> users;
  std::vector<std::pair<Named, std::string>> moves;  // From a queue, or from "user:NAME", to a queue.
  double load_factor = 1;
  std::optional<std::int32_t> executors;  // For each Spark job: its fixed count, or the most that it may have.

  bool changes_anything() const {
    return since_ms || until_ms || !queues.empty() || !users.empty() || !moves.empty() || load_factor != 1 || executors;
  }
};

// The seed chooses the jobs that a fractional factor copies or drops. Throws InputError for a name that no job has,
// or if no job is left.
Workload shape(const Workload& workload, const Shaping& shaping, std::uint64_t seed);

}  // namespace yardage
