#pragma once

#include <vector>

#include "sim/masters/master.h"

namespace yardage {

// Keeps a container running for every task until the job's duration is over, asking again for each that ends.
class StreamMaster final : public Master {
 public:
  explicit StreamMaster(const MasterSetup& setup);

  void collect(TimeMs now_ms, std::vector<Attempt>& ready) override;
  Ending launch(const Attempt& attempt, TimeMs now_ms) override;
  bool ended(const Attempt& attempt) override;
  void preempted(const Attempt& attempt) override { idle_.push_back(attempt); }
  TimeMs next_timer_ms() const override { return idle_.empty() ? end_ms_ : std::min(next_restart_ms_, end_ms_); }
  bool done(TimeMs now_ms) const override { return now_ms >= end_ms_; }
  TimeMs ideal_ms() const override { return duration_ms_; }

 private:
  const Tasks& tasks_;
  TimeMs duration_ms_;
  TimeMs end_ms_;
  TimeMs restart_period_ms_;
  TimeMs next_restart_ms_ = 0;
  std::vector<Attempt> idle_;
};

}  // namespace yardage
