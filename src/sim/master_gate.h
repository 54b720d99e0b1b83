#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>

#include "sim/sizing.h"

namespace yardage {

// The master of a parallel job keeps its room for as long as the job waits, so enough of them would leave none of the
// jobs room to run. Such jobs are therefore submitted, in order within each queue, only while the widest task of each
// one that is in would still fit beside all of their masters.
class MasterGate {
 public:
  struct Claim {
    JobId job = 0;
    QueueId queue = 0;
    SizeId master = 0;
    Resources master_size;
    Slack slack;
  };

  void join(const Claim& claim) { lines_[claim.queue].push_back(claim); }
  // A job that may be submitted now. It is in until it leaves.
  std::optional<Claim> admit();
  void leave(JobId job);

  // By queue.
  const std::map<QueueId, std::deque<Claim>>& lines() const { return lines_; }

 private:
  // The cluster, or one queue.
  struct Scope {
    Resources masters;
    std::map<Resources, std::int64_t> slacks;

    bool admits(const Resources& master, const Resources& slack) const;
    void count(const Resources& master, const Resources& slack, std::int64_t change);
  };

  void count(const Claim& claim, std::int64_t change);

  Scope cluster_;
  std::map<QueueId, Scope> queues_;
  std::map<QueueId, std::deque<Claim>> lines_;
  std::map<JobId, Claim> admitted_;
};

}  // namespace yardage
