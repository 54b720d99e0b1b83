#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sched/capacity/wait_reasons.h"
#include "sched/capacity/walk.h"

namespace yardage::capacity {

// Carries out heartbeats: turns proposals into containers and reservations, and keeps the books on both and on asks.
template <std::size_t N>
class Allocator {
 public:
  using Vec = Amounts<N>;

  Allocator(const Scenario& scenario, const Topology& topology, const Calculator<N>& calculator, NodeTable<N>& nodes,
            Tree<N>& tree, WaitReasons<N>& reasons);

  // Must come before any change to a leaf, its applications or its keys.
  void disturb(Leaf<N>& leaf) {
    walk_.disturb(leaf);
    reasons_.leaf_changed(leaf);
  }

  void update_ask(App<N>& app, const Ask& ask, const Vec& size);
  void release(App<N>& app, NodeId node, const Vec& size);
  void drop_reservations(App<N>& app, Decisions& decisions);

  void heartbeat(NodeId node, Decisions& decisions);
  NodeId pass_heartbeats(NodeId first, NodeId end);
  std::int64_t pass_rounds(std::int64_t most);

 private:
  struct Reservation {
    Key<N>* key = nullptr;
    std::uint32_t number = 0;
    std::uint32_t node_hash = 0;
  };

  bool reservation_waits(NodeId node) const;
  NodeId pass_reserved(NodeId first, NodeId end);
  void serve_reservation(NodeId node, Decisions& decisions);
  bool acceptable(const Proposal<N>& proposal) const;
  void commit(const Proposal<N>& proposal, NodeId node, Decisions& decisions);
  void grant(Key<N>& key, Locality locality, NodeId node, std::uint32_t number, Decisions& decisions);
  void reserve(Key<N>& key, NodeId node, Decisions& decisions);
  void unreserve(NodeId node);
  void drop_reservation(NodeId node, Decisions& decisions);
  void charge(App<N>& app, const Vec& size);
  void refund(App<N>& app, const Vec& size);
  void key_opened(App<N>& app, bool first);
  void key_closed(App<N>& app);

  const CapacitySettings& settings_;
  const Topology& topology_;
  const Calculator<N>& calculator_;
  NodeTable<N>& nodes_;
  Tree<N>& tree_;
  WaitReasons<N>& reasons_;
  TimeMs node_heartbeat_ms_;
  Walk<N> walk_;
  std::vector<Reservation> reservations_;  // By node.
};

}  // namespace yardage::capacity
