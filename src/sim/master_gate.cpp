#include "sim/master_gate.h"

#include <algorithm>
#include <ranges>

namespace yardage {

bool MasterGate::Scope::admits(const Resources& master, const Resources& slack) const {
  const Resources all = masters + master;
  return slacks.empty() ||
         (all.fits_in(slack) &&
          std::ranges::all_of(std::views::keys(slacks), [&](const Resources& other) { return all.fits_in(other); }));
}

void MasterGate::Scope::count(const Resources& master, const Resources& slack, std::int64_t change) {
  masters += master * change;
  slacks[slack] += change;
  if (slacks[slack] == 0) slacks.erase(slack);
}

void MasterGate::count(const Claim& claim, std::int64_t change) {
  cluster_.count(claim.master_size, claim.slack.in_cluster, change);
  queues_[claim.queue].count(claim.master_size, claim.slack.in_queue, change);
}

std::optional<MasterGate::Claim> MasterGate::admit() {
  for (auto& [queue, line] : lines_) {
    const Claim claim = line.front();
    if (!cluster_.admits(claim.master_size, claim.slack.in_cluster) ||
        !queues_[queue].admits(claim.master_size, claim.slack.in_queue)) {
      continue;
    }
    line.pop_front();
    if (line.empty()) lines_.erase(claim.queue);
    count(claim, 1);
    admitted_.emplace(claim.job, claim);
    return claim;
  }
  return std::nullopt;
}

void MasterGate::leave(JobId job) {
  if (const auto entry = admitted_.extract(job)) count(entry.mapped(), -1);
}

}  // namespace yardage
