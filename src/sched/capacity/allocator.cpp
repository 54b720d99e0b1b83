#include "sched/capacity/allocator.h"

#include <limits>
#include <ranges>

#include "sched/java_ids.h"

namespace yardage::capacity {
namespace {

// With no limit on assignments, Hadoop would go on for ever proposing a container that it then refuses.
constexpr int kMostRefusalsPerHeartbeat = 1000;

}  // namespace

template <std::size_t N>
Allocator<N>::Allocator(const Scenario& scenario, const Topology& topology, const Calculator<N>& calculator,
                        NodeTable<N>& nodes, Tree<N>& tree, WaitReasons<N>& reasons)
    : settings_(*scenario.capacity),
      topology_(topology),
      calculator_(calculator),
      nodes_(nodes),
      tree_(tree),
      reasons_(reasons),
      node_heartbeat_ms_(scenario.simulation.node_heartbeat_ms) {
  for (PartitionId partition = 0; partition < tree.partitions(); ++partition) {
    walks_.emplace_back(scenario, topology, calculator, nodes, tree.root(partition), stamps_);
  }
  for (NodeId node = 0; node < topology.node_count(); ++node) {
    reservations_.push_back({.node_hash = node_hash(topology.node(node).host)});
  }
}

template <std::size_t N>
void Allocator<N>::update_ask(App<N>& app, const Ask& ask, const Vec& size, PartitionId partition) {
  Key<N>& key = app.asks.key_for(ask);

  if (key.app == nullptr) {
    key.app = &app;
    key.size = size;
    key.partition = partition;
    const Vec largest = Vec::from(app.leaf->settings.maximum_allocation);
    key.impatience =
        1.0F - std::min(calculator_.ratio(size, largest), calculator_.ratio(largest - calculator_.minimum(), largest));
  }
  // No memo depends on the places that a key names.
  const bool reranks = app.leaf->ordering == AppOrdering::kFairBySize && app.master_started;
  if (ask.count != key.count || reranks) disturb(*app.leaf);
  if (reranks) Tree<N>::mark_for_rerank(app);

  const std::int32_t old_count = key.count;
  const bool first = app.asks.empty();
  app.pending_mb += size.memory_mb() * (ask.count - old_count);
  app.asks.update(key, ask);
  if (old_count == 0 && ask.count > 0) key_opened(key, first);
  if (old_count > 0 && ask.count == 0) key_closed(key);
}

template <std::size_t N>
void Allocator<N>::drop_asks(App<N>& app) {
  const bool counted = std::exchange(app.counted_as_asking, false);
  while (!app.asks.empty()) {
    const Key<N>& key = app.asks.first();
    update_ask(app, {.key = key.id}, key.size, key.partition);
  }
  app.counted_as_asking = counted;
}

template <std::size_t N>
void Allocator<N>::read_headroom(App<N>& app) {
  for (PartitionId partition = 0; partition < app.in.size(); ++partition) {
    if (app.in[partition].ever_asked) app.leaf->users.read(partition);
  }
}

template <std::size_t N>
void Allocator<N>::key_opened(Key<N>& key, bool first) {
  App<N>& app = *key.app;
  ++app.in[key.partition].keys;
  tree_.count_keys(*app.leaf, key.partition, 1);
  reasons_.app_changed(app);
  if (first && app.standing == Standing::kActive) app.leaf->asking.insert(app);
  if (!app.counted_as_asking && app.user->active_apps > 0) {
    app.counted_as_asking = true;
    app.leaf->users.add_asking_app(*app.user, change_ms());
  }
}

template <std::size_t N>
void Allocator<N>::key_closed(Key<N>& key) {
  App<N>& app = *key.app;
  --app.in[key.partition].keys;
  tree_.count_keys(*app.leaf, key.partition, -1);
  reasons_.app_changed(app);
  if (!app.asks.empty()) return;
  if (app.standing == Standing::kActive) app.leaf->asking.erase(app);
  if (std::exchange(app.counted_as_asking, false)) app.leaf->users.remove_asking_app(*app.user, change_ms());
}

template <std::size_t N>
void Allocator<N>::charge(App<N>& app, PartitionId partition, const Vec& size) {
  tree_.add_usage(app, partition, size, change_ms());
  reasons_.use_changes(app, partition);
  if (settings_.user_metrics) app.leaf->users.read(partition);
}

template <std::size_t N>
void Allocator<N>::refund(App<N>& app, PartitionId partition, const Vec& size) {
  reasons_.use_changes(app, partition);
  tree_.add_usage(app, partition, Vec{} - size, change_ms());
  if (settings_.user_metrics) app.leaf->users.read(partition);
}

template <std::size_t N>
void Allocator<N>::recover(App<N>& app, const Container& container, KeyId key, const Vec& size) {
  disturb(*app.leaf);
  tree_.excuse_maxima();
  nodes_.take(container.node, size);
  app.used_mb += size.memory_mb();
  if (settings_.preemption)
    app.holdings.add({.key = key, .container = container}).ambiguous = tree_.has_ambiguous_name(*app.leaf);
  charge(app, partition_of(container.node), size);
}

template <std::size_t N>
void Allocator<N>::release(App<N>& app, const Container& container, const Vec& size) {
  disturb(*app.leaf);
  nodes_.give_back(container.node, size);
  app.used_mb -= size.memory_mb();
  if (settings_.preemption) app.holdings.remove(container.number);
  refund(app, partition_of(container.node), size);
}

template <std::size_t N>
void Allocator<N>::kill(App<N>& app, const Holding& holding, Decisions& decisions) {
  const Decision victim = decisions.emplace_back(holding.decision(Decision::Kind::kKill));
  const bool fetched = app.holdings.is_fetched(holding);
  Key<N>& key = app.asks[victim.key];
  release(app, victim.container, key.size);
  if (fetched) return;
  const bool first = app.asks.empty();
  app.pending_mb += key.size.memory_mb();
  app.asks.restore(key, victim.locality, victim.container.node, topology_.rack_of(victim.container.node));
  if (key.count == 1) key_opened(key, first);
}

template <std::size_t N>
void Allocator<N>::heartbeat(NodeId node, Decisions& decisions) {
  if (nodes_.reserved().contains(node)) return serve_reservation(node, decisions);

  // A proposal that is refused counts against the heartbeat's limits all the same.
  int proposals = 0;
  int off_switch = 0;
  int refusals = 0;
  const PartitionId partition = partition_of(node);
  while (nodes_.open().contains(node)) {
    const Proposal<N>* proposal = walks_[partition].offer(node, reasons_.now_ms());
    if (proposal == nullptr) return;
    if (proposal->traded) read_headroom(*proposal->key->app);
    if (acceptable(*proposal, partition)) {
      commit(*proposal, node, decisions);
    } else if (++refusals == kMostRefusalsPerHeartbeat) {
      return;
    }
    off_switch += proposal->locality == Locality::kAny;
    if (!proposal->grant || off_switch >= settings_.max_off_switch_assignments || !settings_.multiple_assignments ||
        (++proposals >= settings_.max_assignments && settings_.max_assignments != -1)) {
      return;
    }
  }
}

// The walk compares dominant shares and counts on reservations that it may not give up. This check is exact.
template <std::size_t N>
bool Allocator<N>::acceptable(const Proposal<N>& proposal, PartitionId partition) const {
  const App<N>& app = *proposal.key->app;
  Users<N>& users = app.leaf->users;
  // Without a trade, the walk has seen that the user is within the limit.
  if (proposal.traded) {
    const Vec limit =
        proposal.borrowed ? users.borrowing_limit(*app.user, partition) : users.limit(*app.user, partition);
    if (calculator_.less(limit, app.user->in[partition].used - proposal.key->size)) return false;
  }
  const Vec added = proposal.traded ? Vec{} : proposal.key->size;
  bool fits = true;
  for (const Queue<N>* queue = &app.leaf->queue(partition); queue != nullptr; queue = queue->parent) {
    fits &= (queue->used + added)
                .fits_in(proposal.borrowed ? Vec::from(topology_.partitions()[partition].total) : queue->maximum);
  }
  return fits;
}

template <std::size_t N>
void Allocator<N>::commit(const Proposal<N>& proposal, NodeId node, Decisions& decisions) {
  Key<N>& key = *proposal.key;
  App<N>& app = *key.app;
  disturb(*app.leaf);
  if (proposal.grant) {
    grant(key, proposal.locality, node, ++app.containers, decisions);
  } else {
    reserve(key, node, decisions);
  }
  if (proposal.traded) drop_reservation(*proposal.traded, decisions);
  charge(app, partition_of(node), key.size);
}

template <std::size_t N>
void Allocator<N>::grant(Key<N>& key, Locality locality, NodeId node, std::uint32_t number, Decisions& decisions) {
  App<N>& app = *key.app;
  app.asks.consume(key, locality, node, topology_.rack_of(node));
  if (key.count == 0) key_closed(key);
  app.used_mb += key.size.memory_mb();
  app.pending_mb -= key.size.memory_mb();
  nodes_.take(node, key.size);

  // Each refusal costs at most a round of heartbeats. Any longer wait had another cause.
  const TimeMs held_out_ms =
      std::min(reasons_.now_ms() - key.first_declined_ms, std::exchange(key.declined, 0) * node_heartbeat_ms_);
  reasons_.granted(app, held_out_ms);
  decisions.push_back(
      {Decision::Kind::kGrant, locality, key.id, {app.id, number, node, key.size_id}, key.offers, held_out_ms});
  if (settings_.preemption) app.holdings.add(decisions.back()).ambiguous = tree_.has_ambiguous_name(*app.leaf);
}

template <std::size_t N>
void Allocator<N>::reserve(Key<N>& key, NodeId node, Decisions& decisions) {
  App<N>& app = *key.app;
  Reservation& reservation = reservations_[node];
  reservation.key = &key;
  reservation.number = ++app.containers;
  reservation.ambiguous = settings_.preemption && tree_.has_ambiguous_name(*app.leaf);
  if (key.reservations.empty()) app.reserving_keys.insert(key_hash(key), &key);
  key.reservations.insert(reservation.node_hash, node);
  key.declined = 0;
  key.reserved_misses = 0;
  nodes_.set_reserved(node, true);
  Tree<N>::add_reserved(app, partition_of(node), key.size, 1);
  decisions.push_back(
      {Decision::Kind::kReserve, Locality::kAny, key.id, {app.id, reservation.number, node, key.size_id}, key.offers});
}

// Opens the node again. What was reserved stays charged to the queue.
template <std::size_t N>
void Allocator<N>::unreserve(NodeId node) {
  Key<N>& key = *std::exchange(reservations_[node].key, nullptr);
  key.reservations.erase(reservations_[node].node_hash, node);
  if (key.reservations.empty()) {
    key.reservations.reset();
    key.app->reserving_keys.erase(key_hash(key), &key);
  }
  key.reserved_misses = 0;
  nodes_.set_reserved(node, false);
  Tree<N>::add_reserved(*key.app, partition_of(node), key.size, -1);
}

template <std::size_t N>
void Allocator<N>::drop_reservation(NodeId node, Decisions& decisions) {
  const Reservation reservation = reservations_[node];
  const Key<N>& key = *reservation.key;
  unreserve(node);
  refund(*key.app, partition_of(node), key.size);
  decisions.push_back(
      {Decision::Kind::kUnreserve, Locality::kAny, key.id, {key.app->id, reservation.number, node, key.size_id}});
}

template <std::size_t N>
void Allocator<N>::drop_reservations(App<N>& app, Decisions& decisions) {
  disturb(*app.leaf);
  while (!app.reserving_keys.empty()) drop_reservation(app.reserving_keys.first()->reservations.first(), decisions);
}

template <std::size_t N>
void Allocator<N>::move(App<N>& app, Decisions& decisions, const std::function<void()>& change_leaf) {
  const auto count_keys = [&](std::int32_t sign) {
    for (PartitionId partition = 0; partition < app.in.size(); ++partition) {
      tree_.count_keys(*app.leaf, partition, sign * app.in[partition].keys);
    }
  };
  drop_reservations(app, decisions);
  reasons_.forget(app);
  count_keys(-1);
  std::vector<Vec> used;
  for (PartitionId partition = 0; partition < app.in.size(); ++partition) {
    refund(app, partition, used.emplace_back(app.in[partition].used));
  }
  if (app.standing == Standing::kActive && !app.asks.empty()) app.leaf->asking.erase(app);
  if (std::exchange(app.counted_as_asking, false)) app.leaf->users.remove_asking_app(*app.user, change_ms());

  change_leaf();

  disturb(*app.leaf);
  count_keys(1);
  for (PartitionId partition = 0; partition < app.in.size(); ++partition) charge(app, partition, used[partition]);
  reasons_.app_changed(app);
  app.counted_as_asking = !app.asks.empty() && app.user->active_apps > 0;
  if (app.counted_as_asking) app.leaf->users.add_asking_app(*app.user, change_ms());
}

template <std::size_t N>
bool Allocator<N>::reservation_waits(NodeId node) const {
  const Key<N>& key = *reservations_[node].key;
  return key.count > 0 && !key.size.fits_in(nodes_.free(node));
}

template <std::size_t N>
void Allocator<N>::serve_reservation(NodeId node, Decisions& decisions) {
  const Reservation reservation = reservations_[node];
  Key<N>& key = *reservation.key;
  if (reservation_waits(node)) {
    if (key.next_miss_matters()) {
      for (Walk<N>& walk : walks_) walk.disturb(*key.app->leaf);
    }
    return key.miss(1);
  }
  disturb(*key.app->leaf);
  if (key.count == 0) return drop_reservation(node, decisions);
  count_up(key.offers);
  unreserve(node);
  grant(key, walks_.front().named_locality(key, node, key.offers).value_or(Locality::kAny), node, reservation.number,
        decisions);
  if (settings_.preemption) key.app->holdings.find(reservation.number)->was_reserved = true;
}

template <std::size_t N>
NodeId Allocator<N>::pass_reserved(NodeId first, NodeId end) {
  return nodes_.reserved().find(first, end, [&](NodeId node) {
    Key<N>& key = *reservations_[node].key;
    if (!reservation_waits(node) || key.next_miss_matters()) return true;
    key.miss(1);
    return false;
  });
}

template <std::size_t N>
NodeId Allocator<N>::pass_heartbeats(NodeId first, NodeId end) {
  if (const NodeId ahead = nodes_.expect_after(end); ahead < nodes_.count()) prefetch(&reservations_[ahead], 6);
  if (is_idle()) return pass_reserved(first, end);
  NodeId next = first;
  const NodeId open = nodes_.open().find(first, end, [&](NodeId node) {
    next = pass_reserved(next, node);
    Walk<N>& walk = walks_[partition_of(node)];
    if (next < node || !((walks_.size() > 1 && walk.is_idle()) || walk.repeat(node))) return true;
    ++next;
    return false;
  });
  return open < end ? next : pass_reserved(next, end);
}

template <std::size_t N>
std::int64_t Allocator<N>::pass_rounds(std::int64_t most) {
  const NodeId all = nodes_.count();
  if (!std::ranges::all_of(walks_, &Walk<N>::repeats_everywhere)) return 0;
  // Each key is dealt with once, at the first of its reservations.
  const auto for_keys = [&](auto&& action) {
    return nodes_.reserved().find(0, all, [&](NodeId node) {
      Key<N>& key = *reservations_[node].key;
      if (key.reservations.first() == node) action(key);
      return !reservation_waits(node);
    });
  };

  std::int64_t rounds = std::min<std::int64_t>(most, std::numeric_limits<std::int32_t>::max());
  const NodeId stop = for_keys([&](const Key<N>& key) {
    if (key.may_claim_more()) return;
    const auto candidates = std::views::iota(std::int64_t{1}, rounds + 1);
    rounds =
        std::ranges::partition_point(
            candidates, [&](std::int64_t passed) { return !key.may_claim_more(passed * key.reservations.size()); }) -
        candidates.begin();
  });
  if (stop != all || rounds == 0) return 0;

  for_keys([&](Key<N>& key) { key.miss(rounds * key.reservations.size()); });
  for (Walk<N>& walk : walks_) walk.repeat_rounds(rounds);
  return rounds;
}

template class Allocator<1>;
template class Allocator<2>;
template class Allocator<kMaxResourceTypes>;

}  // namespace yardage::capacity
