#pragma once

#include "sim/masters/graph_master.h"

namespace yardage {

// Asks for reduces once the slow-start share of the maps is done and no map needs another container, so reduces never
// hold the room that maps are waiting for. A reduce cannot succeed before the last map has ended.
class MapReduceMaster final : public GraphMaster {
 public:
  explicit MapReduceMaster(const MasterSetup& setup);

  void collect(TimeMs now_ms, std::vector<Attempt>& ready) override;
  Ending launch(const Attempt& attempt, TimeMs now_ms) override;
  bool ended(const Attempt& attempt) override;
  void preempted(const Attempt& attempt) override;
  TimeMs ideal_ms() const override;

 private:
  bool reduces_due() const { return !held_.empty() && maps_to_launch_ == 0 && maps_done_ >= maps_before_reduces_; }

  std::vector<StageId> held_;
  std::int64_t maps_to_launch_ = 0;
  std::int64_t maps_done_ = 0;
  std::int64_t maps_before_reduces_ = 0;
  TimeMs maps_end_ms_ = 0;
};

}  // namespace yardage
