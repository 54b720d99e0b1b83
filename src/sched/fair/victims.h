#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "sched/fair/books.h"
#include "sched/fair/request_order.h"
#include "sched/holdings.h"

namespace yardage::fair {

// What preemption keeps for each application.
template <std::size_t N>
struct Tenant {
  App<N>* app = nullptr;
  RequestOrder requests;
  bool master_is_safe = false;
  TimeMs at_fair_share_ms = 0;
  TimeMs next_check_ms = 0;
  Amounts<N> fair_share_starvation;
  Amounts<N> doomed;  // Of its containers that have been chosen.
  Holdings holdings;

  Amounts<N> starvation() const { return fair_share_starvation + app->min_share_starvation; }
};

// Who holds what on each node, and the choice of containers to take for a starved application.
template <std::size_t N>
class Victims {
 public:
  using Vec = Amounts<N>;

  struct Resident {
    Tenant<N>* tenant = nullptr;
    Holding* holding = nullptr;

    const Vec& size() const { return tenant->app->asks[holding->key].size; }
    friend bool operator==(const Resident&, const Resident&) = default;
  };
  // Room that is being made for an application, which is offered the node before any other.
  struct Claim {
    AppId app = 0;
    std::uint32_t attempt = 0;
    Vec room;
  };

  Victims(const Topology& topology, Books<N>& books);

  void add(const Resident& resident);
  void remove(const Resident& resident);
  std::vector<Claim>& claims(NodeId node) { return claims_[node]; }
  const std::vector<Claim>& claims(NodeId node) const { return claims_[node]; }

  // Marks the containers that it returns, and claims their room.
  std::vector<Resident> choose_for(Tenant<N>& starved);
  // A search of all nodes that found nothing is not repeated until a container or a reservation changes, or this is
  // called, as it must be when fair shares change or a claim is dropped.
  void forget_searches() { hopeless_.clear(); }

 private:
  struct Choice {
    std::vector<Resident> residents;  // On one node.
    int masters = 0;
  };
  struct Need {
    Vec size;
    PlaceId place = 0;
    std::int32_t count = 0;
  };

  std::vector<Need> needs_of(const Tenant<N>& starved) const;
  std::optional<Choice> best_for(const Need& need) const;
  template <typename Wanted>
  std::optional<Choice> best_among(std::span<const NodeId> nodes, const Vec& size, Wanted&& wanted) const;
  std::optional<Choice> choose_on(NodeId node, const Vec& size, int masters_to_beat) const;
  bool may_take(const Resident& resident, const std::vector<Resident>& chosen) const;
  void mark(const Choice& choice, const App<N>& starved, std::vector<Resident>& marked);

  const Topology& topology_;
  Books<N>& books_;
  std::vector<NodeId> node_order_;
  std::vector<JavaHashSet<Resident>> residents_;  // By node, like `claims_`.
  std::vector<std::vector<Claim>> claims_;
  std::vector<Vec> hopeless_;
  std::int64_t reservation_changes_ = 0;
};

}  // namespace yardage::fair
