#pragma once

#include <format>
#include <string>
#include <vector>

#include "model/workload.h"

namespace yardage::test {

// The names of a task's preferred hosts, as "/rack/host".
inline std::vector<std::string> hosts_of(const Workload& workload, TaskId task) {
  std::vector<std::string> paths;
  for (const HostId host : workload.tasks.hosts_of(task)) {
    paths.push_back(std::format("{}/{}", workload.hosts[host].rack, workload.hosts[host].name));
  }
  return paths;
}

inline std::vector<std::string> job_ids(const Workload& workload) {
  std::vector<std::string> ids;
  ids.reserve(workload.jobs.size());
  for (const Job& job : workload.jobs) ids.push_back(job.id);
  return ids;
}

inline std::vector<TimeMs> submit_times(const Workload& workload) {
  std::vector<TimeMs> times_ms;
  times_ms.reserve(workload.jobs.size());
  for (const Job& job : workload.jobs) times_ms.push_back(job.submit_ms);
  return times_ms;
}

inline const Request& request_of(const Workload& workload, StageId stage) {
  return workload.requests.at(workload.stages.at(stage).request);
}

// Every warning and assumption, one to a line.
inline std::string told(const Notes& notes) {
  std::string text;
  for (const std::string& warning : notes.warnings) text += warning + '\n';
  for (const std::string& assumption : notes.assumptions) text += assumption + '\n';
  return text;
}

}  // namespace yardage::test
