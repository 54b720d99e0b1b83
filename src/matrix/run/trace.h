#pragma once

#include <span>
#include <string>

#include "matrix/store/workers.h"
#include "model/workload.h"

namespace yardage::matrix {

struct TraceNames {
  std::string job;
  std::string queue;
  std::string user;
};

// One job, whose stages follow one another and whose tasks have their measured time and memory.
Workload workload_of(std::span<const StageRecord> stages, const TraceNames& names, TimeMs started_ms);

}  // namespace yardage::matrix
