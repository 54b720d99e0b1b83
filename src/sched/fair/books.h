#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <memory>
#include <vector>

#include "sched/fair/shares.h"
#include "sched/fair/wait_reasons.h"

namespace yardage::fair {

template <std::size_t N>
struct Reservation {
  App<N>* app = nullptr;  // Null on a node that is not reserved.
  Key<N>* key = nullptr;
  std::uint32_t number = 0;
  std::uint32_t place = 0;  // Among its application's.
};

// Asks, containers and reservations, with all that must follow a change to them.
template <std::size_t N>
class Books {
 public:
  using Vec = Amounts<N>;

  Books(const Scenario& scenario, const Topology& topology);

  NodeTable<N>& nodes() { return nodes_; }
  Tree<N>& tree() { return tree_; }
  const Tree<N>& tree() const { return tree_; }
  Shares<N>& shares() { return shares_; }
  const Shares<N>& shares() const { return shares_; }
  WaitReasons<N>& reasons() { return reasons_; }
  TimeMs now_ms() const { return reasons_.now_ms(); }
  const Reservation<N>& reservation(NodeId node) const { return reservations_[node]; }
  std::int64_t reservation_changes() const { return reservation_changes_; }
  // The reserved nodes whose next heartbeat may have an effect. Any other's key is still wanted, and does not fit.
  BitSet& restless() { return restless_; }
  // Any container can take the room under a maximum, or an AM share, and so void a reservation.
  static bool stays_restless(const App<N>& app) { return app.leaf->capped_on_path || app.awaits_master; }
  // An application may reserve a share of the cluster's nodes, or of a rack's if it names the rack.
  bool may_reserve_anywhere(const App<N>& app) const { return app.reservations.count() < most_reserved_; }
  bool may_reserve_in(App<N>& app, PlaceId rack) const {
    const std::uint32_t most = reservable_of(topology_.nodes_in(rack).size());
    return most > 0 && (app.reservations.count() < most || app.reservations.count_in(rack, topology_) < most);
  }
  bool is_starved(const App<N>& app) const {
    return tree_.policies().below(app.leaf->settings.policy, app.used, app.fair_share()) ||
           app.min_share_starvation != Vec{};
  }

  // What the cluster had free when Hadoop last looked, which it does not between the grants of one heartbeat.
  const Vec& spare() const { return spare_; }
  void refresh_spare();

  void add_master(Queue<N>& leaf, const Vec& size) {
    leaf.masters_used += size;
    reasons_.leaf_changed(leaf);
  }
  void update_ask(App<N>& app, const Ask& ask, const Vec& size);
  // Makes an ask outstanding again, as its container was killed before the master took it.
  void restore_ask(App<N>& app, const Decision& kill);
  void grant(App<N>& app, Key<N>& key, Locality locality, NodeId node, std::uint32_t number, Decisions& decisions);
  void recover(App<N>& app, const Container& container, const Vec& size);
  void release(App<N>& app, NodeId node, const Vec& size);
  void reserve(App<N>& app, Key<N>& key, NodeId node, Decisions& decisions);
  void unreserve(NodeId node);
  void drop_reservation(NodeId node, Decisions& decisions);
  // Takes an application that holds no container off the books.
  void close(App<N>& app, Decisions& decisions);
  // Takes what an application holds off its leaf's books, calls `change_leaf`, and enters it all anew.
  void move(App<N>& app, const std::function<void()>& change_leaf);

  void audit() const {
    nodes_.audit();
    tree_.audit(nodes_.total_taken());
  }

 private:
  std::uint32_t reservable_of(std::size_t nodes) const {
    return static_cast<std::uint32_t>(std::clamp(std::ceil(static_cast<float>(nodes) * reservable_), 0.0F, 0x1p30F));
  }
  void set_reserved(NodeId node, bool reserved);
  void stir(const App<N>& app);
  void asks_changed(App<N>& app, const Vec& more_pending);

  const Topology& topology_;
  TimeMs node_heartbeat_ms_;
  float reservable_;
  std::uint32_t most_reserved_;
  NodeTable<N> nodes_;
  Tree<N> tree_;
  Shares<N> shares_;
  WaitReasons<N> reasons_;
  Vec spare_;
  std::vector<Reservation<N>> reservations_;  // By node.
  BitSet restless_;
  std::int64_t reservation_changes_ = 0;
};

}  // namespace yardage::fair
