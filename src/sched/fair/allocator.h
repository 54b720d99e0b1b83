#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "sched/fair/books.h"

namespace yardage::fair {

// Offers a node to the queues from the root down, and finds the applications that can use it.
//
// Hadoop sorts and walks the whole tree at every heartbeat, even that of a full node. Here each queue remembers its
// last walk that did nothing, and is entered again only once something in it has changed or the node could hold an ask.
template <std::size_t N>
class Allocator {
 public:
  using Vec = Amounts<N>;

  // Whether room on a node has been preempted for an application, which then does not reserve it.
  using IsClaimedBy = std::function<bool(NodeId, const App<N>&)>;

  Allocator(const Scenario& scenario, const Topology& topology, Books<N>& books, IsClaimedBy is_claimed_by);

  // Offers a node to one application out of turn. Returns the size granted.
  std::optional<Vec> offer_first(App<N>& app, NodeId node, Decisions& decisions);
  // `granted`, if set, is called after each grant.
  void heartbeat(NodeId node, Decisions& decisions, const std::function<void()>& granted);
  // The first node from `first` whose heartbeat may have an effect, or `end`.
  NodeId next_to_walk(NodeId first, NodeId end) const;

 private:
  enum class Outcome : std::uint8_t { kNothing, kGranted, kReserved };

  Outcome visit(Queue<N>& queue, const Vec& room_above);
  Outcome visit_children(Queue<N>& queue, const Vec& room);
  Outcome visit_apps(Queue<N>& leaf, const Vec& room);
  bool memo_covers(const Memo<N>& memo, const Vec& room) const;
  void remember(const App<N>& app, const Vec& room, Memo<N>& memo) const;

  bool master_fits(const App<N>& app) const;
  Outcome offer(App<N>& app, const Vec& room, bool may_reserve);
  std::optional<Locality> locality_for(Key<N>& key);
  bool could_reserve(const App<N>& app, const Key<N>& key) const;
  bool has_spare_reservation(const App<N>& app, Locality locality) const;
  bool is_valid(const Reservation<N>& reservation) const;

  const FairSettings& settings_;
  const Topology& topology_;
  Books<N>& books_;
  const NodeTable<N>& nodes_;
  Tree<N>& tree_;
  IsClaimedBy is_claimed_by_;
  bool use_memos_;
  bool delays_;  // The locality thresholds are on.
  // How many offers a key lets pass while it waits for a host, then for a rack.
  double node_patience_;
  double rack_patience_;
  std::int32_t most_offers_;
  Vec reservation_threshold_;

  NodeId node_ = 0;
  Decisions* decisions_ = nullptr;
  Vec granted_;  // On this node, in this call.
};

}  // namespace yardage::fair
