#include "sched/fair/books.h"

namespace yardage::fair {

namespace {

// A maximum allocation wins over the minimum.
Resources smallest_container(const Scenario& scenario, const Topology& topology) {
  Resources smallest = min_each(scenario.yarn.minimum_allocation, topology.largest());
  for (const auto& [path, queue] : scenario.fair->queues) smallest = min_each(smallest, queue.largest_container);
  return max_each(smallest, {});
}

}  // namespace

template <std::size_t N>
Books<N>::Books(const Scenario& scenario, const Topology& topology)
    : topology_(topology),
      node_heartbeat_ms_(scenario.simulation.node_heartbeat_ms),
      reservable_(scenario.fair->reservable_nodes),
      most_reserved_(reservable_of(topology.node_count())),
      nodes_(topology, Vec::from(smallest_container(scenario, topology))),
      tree_(scenario, topology),
      shares_(scenario, tree_),
      reasons_(tree_, nodes_, node_heartbeat_ms_),
      spare_(tree_.policies().cluster()),
      reservations_(topology.node_count()),
      restless_(topology.node_count()) {}

template <std::size_t N>
void Books<N>::refresh_spare() {
  const Vec spare = tree_.policies().cluster() - tree_.root().used;
  if (std::exchange(spare_, spare) != spare) tree_.disturb(tree_.root());
}

template <std::size_t N>
void Books<N>::stir(const App<N>& app) {
  for (const NodeId node : app.reservations.all()) restless_.assign(node, true);
}

template <std::size_t N>
void Books<N>::asks_changed(App<N>& app, const Vec& more_pending) {
  app.pending += more_pending;
  shares_.demand_changed(app);
  reasons_.app_changed(app);
  tree_.refile(app);
}

template <std::size_t N>
void Books<N>::update_ask(App<N>& app, const Ask& ask, const Vec& size) {
  Key<N>& key = app.asks.key_for(ask);
  key.size = size;
  const std::int32_t more = ask.count - key.count;
  app.asks.update(key, ask);
  if (more != 0 && key.count == 0) stir(app);
  if (more != 0) {
    asks_changed(app, size * more);
  } else if (!app.reservations.empty() || is_starved(app)) {
    // A place that it now names may let it reserve more.
    tree_.disturb(*app.leaf);
  }
}

template <std::size_t N>
void Books<N>::restore_ask(App<N>& app, const Decision& kill) {
  Key<N>& key = app.asks[kill.key];
  app.asks.restore(key, kill.locality, kill.container.node, topology_.rack_of(kill.container.node));
  asks_changed(app, key.size);
}

template <std::size_t N>
void Books<N>::grant(App<N>& app, Key<N>& key, Locality locality, NodeId node, std::uint32_t number,
                     Decisions& decisions) {
  if (key.allowed && locality < key.allowed) key.allowed = locality;
  app.asks.consume(key, locality, node, topology_.rack_of(node));
  app.pending -= key.size;
  if (key.count == 0) {
    reasons_.app_changed(app);
    stir(app);
  }
  if (std::exchange(app.awaits_master, false)) add_master(*app.leaf, key.size);
  nodes_.take(node, key.size);
  tree_.add_usage(app, key.size);
  reasons_.use_changes(*app.leaf);

  // Each refusal costs at most a round of heartbeats. Any longer wait had another cause.
  const TimeMs held_out_ms =
      std::min(now_ms() - key.first_declined_ms, std::exchange(key.declined, 0) * node_heartbeat_ms_);
  reasons_.granted(app, held_out_ms);
  decisions.push_back(
      {Decision::Kind::kGrant, locality, key.id, {app.id, number, node, key.size_id}, kUncounted, held_out_ms});
}

template <std::size_t N>
void Books<N>::recover(App<N>& app, const Container& container, const Vec& size) {
  tree_.excuse_maxima();
  nodes_.take(container.node, size);
  tree_.add_usage(app, size);
  reasons_.use_changes(*app.leaf);
  shares_.demand_changed(app);
  refresh_spare();
}

template <std::size_t N>
void Books<N>::release(App<N>& app, NodeId node, const Vec& size) {
  reasons_.use_changes(*app.leaf);
  nodes_.give_back(node, size);
  if (reservations_[node].app != nullptr) restless_.assign(node, true);
  tree_.add_usage(app, Vec{} - size);
  shares_.demand_changed(app);
  refresh_spare();
}

template <std::size_t N>
void Books<N>::set_reserved(NodeId node, bool reserved) {
  ++reservation_changes_;
  if (nodes_.set_reserved(node, reserved)) reasons_.nodes_changed();
}

template <std::size_t N>
void Books<N>::reserve(App<N>& app, Key<N>& key, NodeId node, Decisions& decisions) {
  decisions.push_back(
      {Decision::Kind::kReserve, Locality::kAny, key.id, {app.id, ++app.containers, node, key.size_id}, kUncounted});
  // An application that a node was preempted for may replace its own reservation there.
  if (reservations_[node].app != nullptr) drop_reservation(node, decisions);
  reservations_[node] = {&app, &key, app.containers, app.reservations.add(node, topology_)};
  restless_.assign(node, stays_restless(app));
  set_reserved(node, true);
}

template <std::size_t N>
void Books<N>::unreserve(NodeId node) {
  Reservation<N>& held = reservations_[node];
  App<N>& app = *std::exchange(held.app, nullptr);
  held.key = nullptr;
  // No memo passes over an application that is starved, unless it has all that it may reserve.
  if (app.lane != nullptr && app.reservations.count() == most_reserved_) tree_.disturb(*app.leaf);
  reservations_[app.reservations.remove(held.place, topology_)].place = held.place;
  restless_.assign(node, false);
  set_reserved(node, false);
}

template <std::size_t N>
void Books<N>::drop_reservation(NodeId node, Decisions& decisions) {
  const auto& [app, key, number, place] = reservations_[node];
  decisions.push_back({Decision::Kind::kUnreserve, Locality::kAny, key->id, {app->id, number, node, key->size_id}});
  unreserve(node);
}

template <std::size_t N>
void Books<N>::close(App<N>& app, Decisions& decisions) {
  std::vector<NodeId> reserved = app.reservations.all();
  std::ranges::sort(reserved, {}, [&](NodeId node) { return reservations_[node].number; });
  for (const NodeId node : reserved) drop_reservation(node, decisions);
  while (!app.asks.empty()) app.asks.update(app.asks.first(), {});
  if (!app.awaits_master) add_master(*app.leaf, Vec{} - app.master_size);
  tree_.refile(app);
  shares_.forget(app);
  reasons_.forget(app);
  reasons_.nodes_changed();
}

template <std::size_t N>
void Books<N>::move(App<N>& app, const std::function<void()>& change_leaf) {
  const Vec used = app.used;
  const Vec master = app.awaits_master ? Vec{} : app.master_size;
  reasons_.forget(app);
  reasons_.use_changes(*app.leaf);
  shares_.forget(app);
  add_master(*app.leaf, Vec{} - master);
  tree_.add_usage(app, Vec{} - used);

  change_leaf();

  add_master(*app.leaf, master);
  stir(app);
  tree_.add_usage(app, used);
  reasons_.use_changes(*app.leaf);
  asks_changed(app, {});
}

template class Books<2>;
template class Books<kMaxResourceTypes>;

}  // namespace yardage::fair
