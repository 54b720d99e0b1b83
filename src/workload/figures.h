#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/workload.h"

namespace yardage {

struct QueueFigures {
  std::string name;  // Empty for jobs that name none.
  std::uint64_t jobs = 0;
  std::uint64_t tasks = 0;
  double task_ms = 0;
};

// A workload in figures that can be checked against its trace: counts include what the reader left out, and times are
// on the trace's own clock. Masters are not tasks.
struct WorkloadFigures {
  std::uint64_t jobs = 0;
  std::uint64_t tasks = 0;
  std::uint64_t maps = 0;
  std::uint64_t reduces = 0;
  std::uint64_t attempts = 0;
  std::uint64_t edges = 0;  // From task to task.
  std::uint64_t users = 0;
  std::uint64_t topology_racks = 0;
  double task_ms = 0;  // Over all attempts.
  double core_ms = 0;  // An unstated request counts as one core.
  TimeMs first_submit_ms = 0;
  TimeMs last_submit_ms = 0;  // In a workflow, each task has a submit time of its own.
  TimeMs longest_path_ms = 0;
  Resources largest_request;         // Of each type; zero if no task states it.
  std::vector<QueueFigures> queues;  // Busiest first.
};

WorkloadFigures measure(const Workload& workload);

}  // namespace yardage
