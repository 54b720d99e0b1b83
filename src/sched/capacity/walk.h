#pragma once

#include <cstdint>
#include <optional>

#include "sched/capacity/tree.h"
#include "sched/node_table.h"

namespace yardage::capacity {

// What a walk wants done with a node.
template <std::size_t N>
struct Proposal {
  Key<N>* key = nullptr;
  Locality locality = Locality::kAny;
  bool grant = true;             // Or else reserve the node.
  std::optional<NodeId> traded;  // A reservation to give up for the grant.
};

// Offers a node to the queues from the root down, and finds the first key that can use it.
//
// A walk that places nothing still leaves traces: it counts an offer for each key that it reaches, and tells each leaf
// its limit. Most subtrees give the same answer for many heartbeats in a row, so each queue keeps a memo of its last
// fruitless walk with the conditions under which that answer holds. A walk that meets the conditions only adds to a
// tally there. Tallies are passed down when something below is about to change or be read.
template <std::size_t N>
class Walk {
 public:
  using Vec = Amounts<N>;

  // If the scenario walks every heartbeat, no memo is kept.
  Walk(const Scenario& scenario, const Topology& topology, const Calculator<N>& calculator, const NodeTable<N>& nodes,
       Queue<N>& root);

  // The node is open.
  std::optional<Proposal<N>> offer(NodeId node, TimeMs now_ms);
  // How a key would count a container on this node, if the node is one that it names and can have yet.
  std::optional<Locality> named_locality(const Key<N>& key, NodeId node) const;

  // Must come before any change to a leaf, its applications or its keys.
  void disturb(const Leaf<N>& leaf) {
    for (Queue<N>* queue : leaf.path) {
      if (queue->memo.owed_walks != 0) pay(*queue);
      queue->memo.valid = false;
    }
  }

  // The first open node in [first, end) that the root's memo does not cover, or `end`.
  NodeId first_uncovered(NodeId first, NodeId end) const;
  bool counts_offers() const { return root_.outstanding_keys > 0 && root_.memo.offers; }
  void skip(std::int64_t walks) { root_.memo.owed_walks += walks; }

  // Adds the time since the key last turned down a node, which cannot be more than a round of heartbeats.
  void hold_out(Key<N>& key, TimeMs now_ms) const;

 private:
  bool visit(Queue<N>& queue, const Vec& room);
  bool visit_children(Queue<N>& queue, const Vec& limit);
  bool visit_apps(Queue<N>& queue, const Vec& given);
  bool under_limit(const Queue<N>& queue, const Vec& limit, const Vec& releasable) const;
  enum class Turn : std::uint8_t { kNextApp, kBlocked, kProposed };
  Turn visit_app(App<N>& app, const Vec& headroom, const Vec& user_limit);
  bool offer_to(Key<N>& key, const Vec& headroom, const Vec& user_excess);
  bool may_go_anywhere(const Key<N>& key) const;

  Vec limit_from(const Queue<N>& queue, const Vec& room) const {
    return queue.parent == nullptr ? queue.maximum : calculator_.round_down(room + queue.used);
  }
  void pay(Queue<N>& queue);

  const CapacitySettings& settings_;
  const Topology& topology_;
  const Calculator<N>& calculator_;
  const NodeTable<N>& nodes_;
  Queue<N>& root_;
  bool use_memos_;
  TimeMs node_heartbeat_ms_;

  NodeId node_ = 0;
  Vec free_;
  TimeMs now_ms_ = 0;
  Proposal<N> proposal_;
};

}  // namespace yardage::capacity
