#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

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
  bool borrowed = false;         // The key has no label, and the node has one.
};

// Offers the nodes of one partition to the queues from the root down, and finds the first key that can use it.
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
  // `stamps` counts the walks of all partitions.
  Walk(const Scenario& scenario, const Topology& topology, const Calculator<N>& calculator, const NodeTable<N>& nodes,
       Queue<N>& root, std::int64_t& stamps);

  // The node is open. The proposal, if there is one, lasts until the next offer.
  const Proposal<N>* offer(NodeId node, TimeMs now_ms);
  // How a key would count a container on this node, if the node is one that it names and can have yet.
  std::optional<Locality> named_locality(const Key<N>& key, NodeId node, std::int64_t offers) const;

  // Must come before any change to a leaf, its applications or its keys.
  void disturb(const Leaf<N>& leaf) {
    repeatable_ = false;
    std::int64_t owed_walks = 0;
    for (Queue<N>* queue = &leaf.queue(partition_); queue != nullptr; queue = queue->parent)
      owed_walks |= queue->memo.owed_walks;
    if (owed_walks != 0) pay_down(leaf.path(partition_));
    for (Queue<N>* queue = &leaf.queue(partition_); queue != nullptr; queue = queue->parent) queue->memo.valid = false;
  }

  // Whether offering any node has no effect at all.
  bool is_idle() const { return is_unwanted() || (repeatable_ && !root_.memo.offers && choosy_.empty()); }
  // Has the effect of offering an open node, if that is known to be the same as last time. Returns whether it was.
  bool repeat(NodeId node) {
    if (!repeatable_ || root_.memo.smallest.fits_in(nodes_.free(node))) return false;
    if (!choosy_.empty() && !all_decline(node)) return false;
    root_.memo.owed_walks += root_.memo.offers;
    if (labelled_) root_.memo.stamp = ++stamps_;
    return true;
  }
  // Whether every open node could be repeated without limit, and the effect of doing so.
  bool repeats_everywhere() const;
  void repeat_rounds(std::int64_t rounds) { root_.memo.owed_walks += is_idle() ? 0 : rounds * nodes_.open().size(); }

 private:
  bool may_lend() const { return lends_ && root_.home->outstanding_keys > 0; }
  bool is_unwanted() const { return root_.outstanding_keys == 0 && !may_lend(); }
  bool visit(Queue<N>& queue, const Vec& room);
  bool visit_children(Queue<N>& queue, const Vec& limit);
  bool visit_apps(Queue<N>& queue, const Vec& given);
  bool under_limit(const Queue<N>& queue, const Vec& limit, const Vec& releasable) const;
  enum class Turn : std::uint8_t { kNextApp, kBlocked, kProposed };
  Turn visit_app(App<N>& app, const Vec& headroom, const Vec& user_limit);
  bool passes_label(Key<N>& key);
  bool offer_to(Key<N>& key, const Vec& headroom, const Vec& user_excess);
  std::optional<Locality> locality_for(const Key<N>& key, NodeId node, std::int64_t offers) const;
  bool all_decline(NodeId node);

  Vec limit_from(const Queue<N>& queue, const Vec& room) const {
    if (queue.parent != nullptr) return calculator_.round_down(room + queue.used);
    return borrowing_ ? queue.home->maximum : queue.maximum;
  }
  void pay(Queue<N>& queue);
  void pay_down(std::span<Queue<N>* const> path);
  void pay_everywhere(const Leaf<N>& leaf);

  const CapacitySettings& settings_;
  const Topology& topology_;
  const Calculator<N>& calculator_;
  const NodeTable<N>& nodes_;
  Queue<N>& root_;
  bool use_memos_;
  bool labelled_;           // The cluster has more than one partition.
  bool any_lends_;          // Some partition is not exclusive.
  bool lends_;              // This one is not.
  bool borrowing_ = false;  // The walk under way is for asks with no label, and keeps no memo.
  PartitionId partition_;
  Vec total_;
  std::int64_t& stamps_;
  bool repeatable_ = false;  // The last walk placed nothing, and nothing has changed since.
  // The keys that it found free to take a node, but waiting for a nearer one. No memo covers them.
  std::vector<Key<N>*> choosy_;

  NodeId node_ = 0;
  Vec free_;
  TimeMs now_ms_ = 0;
  Proposal<N> proposal_;
};

}  // namespace yardage::capacity
