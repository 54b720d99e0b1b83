#include "sched/capacity/preemption/round.h"

#include <algorithm>
#include <ranges>

#include "sched/java_ids.h"

namespace yardage::capacity {

bool Victims::contains(const Candidate& candidate) const {
  const auto app = by_app_.find(candidate.container.app);
  return app != by_app_.end() && app->second.by_number.contains(candidate.container.number);
}

void Victims::add(const Candidate& victim) {
  const Container& container = victim.container;
  const auto [app, added] = by_app_.try_emplace(container.app);
  if (added) order_.insert(attempt_hash(container.app, victim.attempt), container.app);
  app->second.by_number[container.number] = victim;
  app->second.order.insert(container_hash(container, victim.attempt), container.number);
}

std::vector<Candidate> Victims::of(AppId app) const {
  std::vector<Candidate> victims;
  if (const auto own = by_app_.find(app); own != by_app_.end()) {
    own->second.order.for_each([&](std::uint32_t number) { victims.push_back(own->second.by_number.at(number)); });
  }
  return victims;
}

std::vector<Candidate> Victims::in_order() const {
  std::vector<Candidate> victims;
  order_.for_each([&](AppId app) { std::ranges::copy(of(app), std::back_inserter(victims)); });
  return victims;
}

Round::Round(const Scenario& scenario, const Topology& topology, const Catalog& catalog, Census& census,
             std::span<const QueueId> leaves)
    : scenario_(scenario),
      topology_(topology),
      catalog_(catalog),
      settings_(*catalog.settings().preemption),
      census_(census),
      leaves_(leaves),
      arithmetic_(catalog.settings().dominant_resources, topology.total()),
      budget_(Arithmetic::scale(topology.total(), settings_.round_share)) {
  JavaHashSet<PartitionId> order;
  for (PartitionId id = 0; const Partition& partition : topology.partitions()) {
    shares_.emplace_back(catalog, census, id, partition);
    order.insert(java_hash(partition.label), id++);
  }
  partition_order_ = order.in_order();
}

Round::Outcome Round::run() && {
  outcome_.failed = !between_queues(false) || (settings_.balances && !between_queues(true)) ||
                    (settings_.within_queues && !within_queues());
  if (outcome_.failed) outcome_.choices.clear();
  return settings_.observe_only ? Outcome{} : std::move(outcome_);
}

// Each step after the first looks up the queue of every victim so far.
bool Round::can_find_queues_of_victims() const {
  return std::ranges::none_of(chosen_.in_order(), [&](const Candidate& victim) {
    return victim.ambiguous && catalog_.find(catalog_[leaf_of_.at(victim.container.app)].name) == nullptr;
  });
}

// Returns false if the round ends here.
bool Round::between_queues(bool balance) {
  for (IdealShares& shares : shares_) shares.compute(arithmetic_, budget_, balance);
  if (!can_find_queues_of_victims()) return false;
  for (const Candidate& victim : chosen_.in_order()) {
    Resources& to_take = shares_[victim.partition].find(leaf_of_.at(victim.container.app))->to_take;
    count_chosen(victim, to_take);
  }
  outcome_.choices.push_back({.wait_ms = balance ? settings_.balance_wait_ms : settings_.wait_ms});

  for (const QueueId leaf : leaves_) {
    Wanted wanted;
    for (PartitionId partition = 0; partition < shares_.size(); ++partition) {
      const IdealShares::Figures* figures = shares_[partition].find(leaf);
      if (figures != nullptr && arithmetic_.positive(figures->to_take)) wanted[partition] = figures->to_take;
    }
    if (wanted.empty()) continue;
    leaf_ = leaf;
    if (!take_borrowed(wanted)) return false;
    take_from(catalog_[leaf], census_.last_first(leaf), wanted);
  }
  return true;
}

// Hadoop counts a victim of an earlier step only against an amount that is larger.
void Round::count_chosen(const Candidate& victim, Resources& to_take) const {
  const Arithmetic arithmetic(arithmetic_.dominant(), topology_.partitions()[victim.partition].total);
  if (arithmetic.less(victim.size, to_take)) to_take -= victim.size;
}

// What a leaf has borrowed under a label goes first, newest first. If that is enough for one label while another is
// still to come, Hadoop's round fails on a change to the map that it is reading, and this returns false.
bool Round::take_borrowed(Wanted& wanted) {
  std::vector<PartitionId> order = partition_order_;
  std::erase_if(order, [&](PartitionId partition) { return !wanted.contains(partition); });
  for (const PartitionId partition : order) {
    if (topology_.partitions()[partition].exclusive) continue;
    std::vector<Candidate> borrowed = census_.borrowed(leaf_, partition);
    std::ranges::sort(borrowed, std::greater(),
                      [](const Candidate& one) { return std::pair(one.container.app, one.container.number); });
    for (const Candidate& candidate : borrowed) choose(candidate, wanted, settings_.conservative);
    if (!wanted.contains(partition) && partition != order.back()) return false;
  }
  return true;
}

// Reservations go before an application's containers, and masters last, as far as they pass the queue's AM share.
void Round::take_from(const QueueEntry& leaf, std::span<const AppId> apps, Wanted& wanted) {
  std::vector<Candidate> masters;
  Resources masters_size;
  for (const AppId app : apps) {
    if (wanted.empty()) return;
    for (const Candidate& reservation : census_.reservations(app)) {
      if (chosen_.contains(reservation) || wanted.empty()) continue;
      choose(reservation, wanted, settings_.conservative);
      outcome_.reservations.push_back(reservation);
    }
    for (const Candidate& container : census_.containers(app)) {
      if (!container.master) {
        choose(container, wanted, settings_.conservative);
      } else if (!chosen_.contains(container)) {
        masters_size += masters.emplace_back(container).size;
      }
    }
  }
  const Resources spared = Arithmetic::scale(leaf.shares.front().guarantee, leaf.shares.front().master_share);
  for (const Candidate& master : masters) {
    if (!arithmetic_.less(spared, masters_size)) return;
    if (choose(master, wanted, settings_.conservative)) masters_size -= master.size;
  }
}

bool Round::within_queues() {
  outcome_.choices.push_back({.wait_ms = settings_.wait_ms});
  std::map<QueueId, std::map<PartitionId, QueuePlan>> plans;
  for (const PartitionId partition : partition_order_) {
    for (const IdealShares::Figures* leaf : shares_[partition].underserved()) {
      if (!leaf->queue->leaf || used_part(*leaf, partition) < settings_.least_use) continue;
      const auto chosen_of = [&](AppId app) {
        Resources sum;
        for (const Candidate& victim : chosen_.of(app)) sum += victim.asked == partition ? victim.size : Resources{};
        return sum;
      };
      plans[leaf->queue->id].try_emplace(
          partition, QueuePlan::Inputs{scenario_, arithmetic_, census_, *leaf, partition, budget_, chosen_of});
    }
  }
  if (!can_find_queues_of_victims()) return false;
  // Each victim so far counts against every application of its queue.
  for (const Candidate& victim : chosen_.in_order()) {
    std::map<PartitionId, QueuePlan>& own = plans[leaf_of_.at(victim.container.app)];
    if (!own.contains(victim.partition)) continue;
    for (QueuePlan::Entry* app : own.at(victim.partition).last_first()) count_chosen(victim, app->to_take);
  }
  for (const PartitionId partition : partition_order_) {
    for (const IdealShares::Figures* leaf : shares_[partition].underserved()) {
      leaf_ = leaf->queue->id;
      const bool disabled = leaf->queue->preemption_disabled || leaf->queue->intra_queue_preemption_disabled;
      if (!disabled && plans[leaf_].contains(partition)) take_within(partition, plans[leaf_]);
    }
  }
  return true;
}

// Against its guarantee, which for a managed leaf that was given none is that of the template.
float Round::used_part(const IdealShares::Figures& leaf, PartitionId partition) const {
  const QueueEntry& queue = *leaf.queue;
  const Arithmetic arithmetic(arithmetic_.dominant(), topology_.partitions()[partition].total);
  const Resources guarantee =
      queue.origin == Creation::kManaged && leaf.absolute_capacity == 0
          ? Arithmetic::scale(arithmetic.cluster(), catalog_[queue.parent].leaf_template[partition].absolute_capacity)
          : queue.shares[partition].guarantee;
  return arithmetic.divide(leaf.used, arithmetic.greater(guarantee, scenario_.yarn.minimum_allocation));
}

void Round::take_within(PartitionId partition, const std::map<PartitionId, QueuePlan>& plans) {
  const QueuePlan& plan = plans.at(partition);
  Wanted wanted;
  for (const QueuePlan::Entry* app : plan.last_first()) wanted[partition] += app->to_take;
  std::map<std::string_view, Resources> held;
  for (const QueuePlan::Entry* app : plan.last_first()) {
    if (app->to_take == Resources{}) continue;
    Resources& user_holds = held.try_emplace(app->user, app->owner->used).first->second;
    for (const Candidate& container : census_.containers(app->id)) {
      if (container.master || chosen_.contains(container)) continue;
      // No user is taken down to the limit.
      const auto there = plans.find(container.partition);
      const QueuePlan::Owner* owner = there == plans.end() ? nullptr : there->second.owner(app->user);
      if (settings_.user_limit_first && owner != nullptr &&
          !arithmetic_.less(owner->limit + owner->masters, user_holds - container.size))
        break;
      if (choose(container, wanted, settings_.conservative_within)) user_holds -= container.size;
    }
  }
}

// Takes the candidate if the round can afford it and it brings the leaf nearer to what it must give up.
bool Round::choose(const Candidate& candidate, Wanted& wanted, bool conservative) {
  const auto entry = wanted.find(candidate.partition);
  if (entry == wanted.end() || chosen_.contains(candidate)) return false;
  Resources& left = entry->second;
  std::ranges::replace(std::span(left.amounts).first(scenario_.yarn.resource_names.size()), 0, -1);
  if (arithmetic_.fits(left, {}) || !arithmetic_.fits(candidate.size, budget_)) return false;
  if (conservative ? arithmetic_.lacks_any(left, scenario_.yarn.resource_names.size())
                   : !arithmetic_.less(max_each(left - candidate.size, {}), max_each(left, {})))
    return false;

  left -= candidate.size;
  budget_ -= candidate.size;
  if (!arithmetic_.positive(left)) wanted.erase(entry);
  chosen_.add(candidate);
  leaf_of_[candidate.container.app] = leaf_;
  outcome_.choices.back().victims.add(candidate);
  return true;
}

}  // namespace yardage::capacity
