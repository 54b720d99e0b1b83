#include "sched/capacity/preemption/preemption.h"

#include <algorithm>
#include <ranges>

#include "sched/capacity/preemption/round.h"

namespace yardage::capacity {

template <std::size_t N>
void Preemption<N>::run_round(TimeMs now_ms, Decisions& decisions) {
  if (listed_ != tree_.root().leaves) {
    listed_ = tree_.root().leaves;
    leaves_ = leaves_under(catalog_[0]);
  }
  // Looking leaves its traces in Hadoop.
  for (Leaf<N>* leaf : listed_) {
    if (leaf->active.empty()) continue;
    for (PartitionId partition = 0; partition < tree_.partitions(); ++partition) leaf->users.read(partition);
    if (!leaf->settings.preemption_disabled) Tree<N>::rerank(*leaf);
  }
  // It forgets a victim after twice the wait, at the end of a round that did not fail.
  std::erase_if(warned_ms_, [&](const auto& entry) {
    return !failed_ && entry.second + 2 * settings_.wait_ms < now_ms - settings_.interval_ms;
  });

  const Round::Outcome outcome = Round(scenario_, topology_, catalog_, *this, leaves_).run();
  quiet_at_ = allocator_.changes();
  failed_ = outcome.failed;
  for (const Candidate& reservation : outcome.reservations) drop(reservation, decisions);
  for (const Round::Choice& choice : outcome.choices) {
    for (const Candidate& victim : choice.victims.in_order()) {
      quiet_at_ = -1;
      const auto [entry, added] = warned_ms_.try_emplace(identity_of(victim), now_ms);
      if (added && !victim.reserved)
        decisions.push_back({.kind = Decision::Kind::kWarn, .container = victim.container});
      if (added || entry->second + choice.wait_ms > now_ms) continue;
      warned_ms_.erase(entry);
      kill(victim, decisions);
    }
  }
}

template <std::size_t N>
void Preemption<N>::drop(const Candidate& reservation, Decisions& decisions) {
  const Key<N>* key = allocator_.reservation(reservation.container.node).key;
  if (key == nullptr || key->app->id != reservation.container.app || key->id != reservation.key) return;
  if (const std::uint32_t number = allocator_.reservation(reservation.container.node).number;
      number != reservation.container.number) {
    std::vector<Candidate>& listed = still_listed_[key->app->leaf->settings.id];
    const auto is_victim = [&](const Candidate& other) { return identity_of(other) == identity_of(reservation); };
    if (std::erase_if(listed, is_victim) == 0) unlisted_.insert(identity_of(reservation));
    Container gone = reservation.container;
    gone.number = number;
    listed.emplace_back(candidate(*key->app, key->id, gone)).reserved = true;
  }
  allocator_.disturb(*key->app->leaf);
  allocator_.drop_reservation(reservation.container.node, decisions);
}

template <std::size_t N>
void Preemption<N>::kill(const Candidate& victim, Decisions& decisions) {
  if (victim.reserved || victim.stale) return drop(victim, decisions);
  App<N>& app = *apps_[victim.container.app];
  allocator_.kill(app, *app.holdings.find(victim.container.number), decisions);
}

// Hadoop gathers the paths in a hash set at each level.
template <std::size_t N>
std::vector<QueueId> Preemption<N>::leaves_under(const QueueEntry& queue) const {
  if (queue.leaf) return {queue.id};
  JavaHashSet<QueueId> leaves;
  for (const QueueId child : queue.children) {
    for (const QueueId leaf : leaves_under(catalog_[child])) leaves.insert(java_hash(catalog_[leaf].path), leaf);
  }
  return leaves.in_order();
}

template <std::size_t N>
bool Preemption<N>::is_busy(QueueId queue, PartitionId partition) {
  return tree_.queue(queue, partition).used != Vec{} || tree_.queue(queue, partition).outstanding_keys > 0;
}

template <std::size_t N>
Resources Preemption<N>::used(QueueId queue, PartitionId partition) {
  return Resources::from(tree_.queue(queue, partition).used);
}

template <std::size_t N>
Census::Demand Preemption<N>::demand(QueueId id, PartitionId partition) {
  Leaf<N>& leaf = tree_.leaf(id);
  if (leaf.asking.empty()) return {};
  by_user_.clear();
  for (const auto& [rank, app, user, reserves] : leaf.asking) {
    Vec pending;
    for (const Key<N>* key : app->asks.outstanding())
      pending += key->size * (key->partition == partition ? key->count : 0);
    by_user_[user].first += pending;
    by_user_[user].second += max_each(pending - app->in[partition].reserved, {});
  }
  Demand demand;
  for (const auto& [user, wants] : by_user_) {
    const Vec headroom = max_each(leaf.users.limit(*user, partition) - user->in[partition].used, {});
    demand.pending += Resources::from(min_each(wants.first, headroom));
    demand.unreserved += Resources::from(min_each(wants.second, headroom));
  }
  return demand;
}

// Under the default calculator a limit has one vcore, and Hadoop's tests for an amount of nothing do see it.
template <std::size_t N>
Resources Preemption<N>::limit_among_all(QueueId leaf, PartitionId partition, std::string_view user) {
  Users<N>& users = tree_.leaf(leaf).users;
  Resources limit = Resources::from(users.limit_among_all(users.named(user), partition));
  if (N == 1 && limit.memory_mb() > 0) limit[kVcores] = 1;
  return limit;
}

template <std::size_t N>
std::vector<AppId> Preemption<N>::last_first(QueueId leaf) {
  std::vector<AppId> apps;
  for (const auto& entry : tree_.leaf(leaf).active) apps.push_back(entry.app->id);
  std::ranges::reverse(apps);
  return apps;
}

template <std::size_t N>
std::vector<Census::Application> Preemption<N>::applications(QueueId leaf, PartitionId partition) {
  std::vector<App<N>*> apps = admission_.inactive(tree_.leaf(leaf));
  for (const auto& entry : tree_.leaf(leaf).active) apps.push_back(entry.app);
  const auto rank_of = [](const App<N>* app) {
    return app->standing == Standing::kActive ? app->rank : Tree<N>::first_rank(*app);
  };
  std::vector<Rank> ranks = std::ranges::to<std::vector>(std::views::transform(apps, rank_of));
  std::ranges::sort(ranks, std::less());

  std::vector<Application> all;
  for (const App<N>* app : apps) {
    Application& figures = all.emplace_back(app->id, app->attempt, app->user_name, app->priority,
                                            std::ranges::lower_bound(ranks, rank_of(app), std::less()) - ranks.begin(),
                                            app->standing == Standing::kActive, app->master_started);
    if (app->master && app->master_partition == partition) figures.master = sizes_[*app->master];
    for (const Holding& holding : std::views::values(app->holdings.all())) {
      if (topology_.partition_of(holding.container.node) == partition) figures.used += sizes_[holding.container.size];
    }
    for (const Candidate& reservation : reservations(app->id)) {
      if (reservation.partition == partition) figures.reserved += reservation.size;
    }
    for (const Key<N>* key : app->asks.outstanding()) {
      if (key->partition == partition) figures.pending += sizes_[key->size_id] * key->count;
    }
  }
  return all;
}

template <std::size_t N>
Candidate Preemption<N>::candidate(const App<N>& app, KeyId key, const Container& container) const {
  return {.container = container,
          .key = key,
          .attempt = app.attempt,
          .size = sizes_[container.size],
          .asked = sizes_.partition(container.size),
          .partition = topology_.partition_of(container.node)};
}

template <std::size_t N>
std::vector<Candidate> Preemption<N>::reservations(AppId id) {
  const App<N>& app = *apps_[id];
  std::vector<Candidate> list;
  app.reserving_keys.for_each([&](const Key<N>* key) {
    key->reservations.for_each([&](NodeId node) {
      Candidate& added =
          list.emplace_back(candidate(app, key->id, {id, allocator_.reservation(node).number, node, key->size_id}));
      added.reserved = true;
      added.ambiguous = allocator_.reservation(node).ambiguous;
    });
  });
  return list;
}

template <std::size_t N>
std::vector<Candidate> Preemption<N>::containers(AppId id) {
  const App<N>& app = *apps_[id];
  std::vector<Candidate> list;
  list.reserve(app.holdings.all().size());
  for (const Holding& holding : std::views::values(app.holdings.all()) | std::views::reverse) {
    Candidate& added = list.emplace_back(candidate(app, holding.key, holding.container));
    added.master = holding.is_master();
    added.was_reserved = holding.was_reserved;
    added.ambiguous = holding.ambiguous;
  }
  const auto order = [&](const Candidate& one) {
    return std::tuple(app.asks[one.key].priority, app.asks[one.key].allocation_id, one.container.number);
  };
  if (!std::ranges::is_sorted(list, std::greater(), order)) std::ranges::sort(list, std::greater(), order);
  return list;
}

template <std::size_t N>
std::vector<Candidate> Preemption<N>::borrowed(QueueId leaf, PartitionId partition) {
  std::vector<Candidate> list = still_listed_[leaf];
  for (const AppId app : last_first(leaf)) {
    std::ranges::copy(reservations(app), std::back_inserter(list));
    std::ranges::copy(containers(app), std::back_inserter(list));
  }
  std::erase_if(list, [&](const Candidate& one) {
    return one.partition != partition || one.asked != kDefaultPartition || unlisted_.contains(identity_of(one));
  });
  for (Candidate& one : list) one.stale = one.was_reserved;
  return list;
}

template class Preemption<1>;
template class Preemption<2>;
template class Preemption<kMaxResourceTypes>;

}  // namespace yardage::capacity
