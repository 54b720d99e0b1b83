#pragma once

#include <functional>
#include <map>
#include <vector>

#include "sched/capacity/preemption/ideal_shares.h"

namespace yardage::capacity {

// What the applications of one leaf should give up to each other in one partition, by user limit and priority.
class QueuePlan {
 public:
  struct Owner {
    Resources used;
    Resources masters;
    Resources limit;  // For tasks, so without `masters`.
    Resources ideal;
    Resources chosen;  // Taken from it already in this round.
    bool drained = false;

    Resources tasks() const { return used - masters; }
  };

  struct Entry : Census::Application {
    Owner* owner = nullptr;
    Resources chosen;
    Resources ideal;
    Resources wants;    // From the others.
    Resources spare;    // That it could give.
    Resources to_take;  // That it must give.

    Resources running_master() const { return started ? master : Resources{}; }
  };

  struct Inputs {
    const Scenario& scenario;
    const Arithmetic& arithmetic;
    Census& census;
    const IdealShares::Figures& leaf;
    PartitionId partition = kDefaultPartition;
    const Resources& budget;
    std::function<Resources(AppId)> chosen_of;
  };

  explicit QueuePlan(const Inputs& inputs);
  QueuePlan(const QueuePlan&) = delete;
  QueuePlan& operator=(const QueuePlan&) = delete;

  // From the least deserving.
  const std::vector<Entry*>& last_first() const { return last_first_; }
  // Null for a user that the plan leaves out.
  const Owner* owner(std::string_view user) const;

 private:
  int compare(const Entry& first, const Entry& second) const;
  void find_ideals(const Inputs& inputs, Resources room);
  void find_spares(const Inputs& inputs);
  void match(Entry& taker, Entry& giver) const;

  const PreemptionSettings& settings_;
  Arithmetic arithmetic_;
  bool by_use_;
  std::vector<Entry> entries_;
  std::map<std::string_view, Owner> owners_;
  std::vector<Entry*> last_first_;
};

}  // namespace yardage::capacity
