#include "model/history.h"

#include <algorithm>

namespace yardage {

bool PastRun::succeeded() const { return std::ranges::all_of(jobs, &PastJob::succeeded); }

Skyline PastRun::skyline() const {
  if (jobs.size() == 1) return jobs.front().skyline;
  std::vector<Skyline::Block> blocks;
  for (const PastJob& job : jobs) {
    const TimeMs later_ms = job.submit_ms - submit_ms();
    for (const Skyline::Block& block : job.skyline.blocks()) {
      blocks.push_back({block.start_ms + later_ms, block.end_ms + later_ms, block.load});
    }
  }
  return Skyline(blocks);
}

}  // namespace yardage
