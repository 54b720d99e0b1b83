#pragma once

#include <iosfwd>
#include <string>

#include "model/run.h"
#include "model/workload.h"
#include "results/summary.h"

namespace yardage {

// docs/results.md describes the columns.
void write_jobs_csv(const Workload& workload, const RunResult& run, std::ostream& out);
void write_reservations_csv(const Workload& workload, const RunResult& run, std::ostream& out);
void write_queues_csv(const Summary& summary, std::ostream& out);

// A resource type as the end of a column's name: "memory_mb", "vcores", or an extra type's own name.
std::string resource_column(const ResourceNames& names, std::size_t type);

}  // namespace yardage
