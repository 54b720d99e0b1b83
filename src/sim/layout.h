#pragma once

#include <cstdint>
#include <vector>

#include "base/prefetch.h"
#include "conf/scenario.h"
#include "model/workload.h"
#include "sched/topology.h"

namespace yardage {

// Where and when: the order and phase of the nodes' heartbeats, and the node that stands for each host in the trace.
class Layout {
 public:
  Layout(const Workload& workload, const Scenario& scenario, Notes& notes);

  const Topology& topology() const { return topology_; }
  // A node's place in Scenario::cluster, or among the spare nodes after those.
  NodeId listed_as(NodeId node) const { return nodes_[node].listed_as; }
  TimeMs phase_ms(NodeId node) const { return nodes_[node].phase_ms; }
  // A hint that so many cache lines of nodes, from this one on, will be looked up soon.
  void expect(NodeId node, std::size_t lines) const { prefetch(&nodes_[node], lines); }
  // The first node whose phase is at least this, or the node count.
  NodeId first_due(TimeMs phase_ms) const;

  // False if preferred hosts play no part in this run.
  bool has_hosts() const { return !hosts_.empty(); }
  NodeId node_of(HostId host) const { return hosts_[host]; }

 private:
  struct Slot {
    std::int32_t phase_ms = 0;
    NodeId listed_as = 0;

    friend auto operator<=>(const Slot&, const Slot&) = default;
  };

  std::vector<Node> order_nodes(const Scenario& scenario);
  void place_hosts(const Workload& workload, Notes& notes);

  std::vector<Slot> nodes_;
  std::vector<NodeId> first_due_;  // By phase, for periods short enough to tabulate.
  std::vector<NodeId> hosts_;
  Topology topology_;
};

}  // namespace yardage
