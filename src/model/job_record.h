#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/skyline.h"
#include "model/workload.h"

namespace yardage {

// What one job held and when, as a log or a simulation tells it. Its times are on its source's clock.
struct JobRecord {
  struct Held {
    TimeMs start_ms = 0;
    TimeMs end_ms = 0;
    Load size;
    std::int64_t count = 1;
    bool master = false;
  };

  std::string id;
  std::string name;
  std::string queue;
  std::string user;
  bool names_its_run = false;  // Its name is its pipeline's and its id its run's, as in the estimator's own log.
  std::int32_t part = 0;       // Such a run may have several lines, which this counts.
  TimeMs submit_ms = 0;
  TimeMs finish_ms = 0;
  Outcome outcome = Outcome::kSucceeded;
  std::vector<Held> held;
};

using JobSink = std::function<void(const JobRecord&)>;

}  // namespace yardage
