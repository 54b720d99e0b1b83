#pragma once

#include <deque>
#include <map>
#include <vector>

#include "sched/capacity/preemption/queue_plan.h"
#include "sched/java_hash.h"

namespace yardage::capacity {

// Victims, which are listed as Hadoop's maps list them.
class Victims {
 public:
  bool empty() const { return by_app_.empty(); }
  bool contains(const Candidate& candidate) const;
  void add(const Candidate& victim);
  std::vector<Candidate> of(AppId app) const;
  std::vector<Candidate> in_order() const;

 private:
  struct OfApp {
    std::map<std::uint32_t, Candidate> by_number;
    JavaHashSet<std::uint32_t> order;
  };
  std::map<AppId, OfApp> by_app_;
  JavaHashSet<AppId> order_;
};

// One round of Hadoop's ProportionalCapacityPreemptionPolicy. It chooses victims and changes nothing.
class Round {
 public:
  struct Choice {
    Victims victims;
    TimeMs wait_ms = 0;  // How long one must have been chosen before it is killed.
  };
  struct Outcome {
    std::vector<Candidate> reservations;  // To drop at once.
    std::vector<Choice> choices;
    bool failed = false;  // Hadoop gave it up on an exception, so it has no choices.
  };

  // `leaves` are in the order in which Hadoop takes from them.
  Round(const Scenario& scenario, const Topology& topology, const Catalog& catalog, Census& census,
        std::span<const QueueId> leaves);

  Outcome run() &&;

 private:
  using Wanted = std::map<PartitionId, Resources>;  // What is still to be taken from one leaf.

  bool between_queues(bool balance);
  bool take_borrowed(Wanted& wanted);
  void take_from(const QueueEntry& leaf, std::span<const AppId> apps, Wanted& wanted);
  bool choose(const Candidate& candidate, Wanted& wanted, bool conservative);
  float used_part(const IdealShares::Figures& leaf, PartitionId partition) const;
  void count_chosen(const Candidate& victim, Resources& to_take) const;

  bool can_find_queues_of_victims() const;
  bool within_queues();
  void take_within(PartitionId partition, const std::map<PartitionId, QueuePlan>& plans);

  const Scenario& scenario_;
  const Topology& topology_;
  const Catalog& catalog_;
  const PreemptionSettings& settings_;
  Census& census_;
  std::span<const QueueId> leaves_;
  Arithmetic arithmetic_;
  Resources budget_;
  std::deque<IdealShares> shares_;  // By partition.
  std::vector<PartitionId> partition_order_;
  Victims chosen_;
  std::map<AppId, QueueId> leaf_of_;  // For those with a victim.
  QueueId leaf_ = kNoQueue;           // That victims are being chosen in.
  Outcome outcome_;
};

}  // namespace yardage::capacity
