#pragma once

#include <cstdint>
#include <vector>

#include "sched/topology.h"

namespace yardage::fair {

// The nodes that one application has reserved, in no order.
class ReservedNodes {
 public:
  const std::vector<NodeId>& all() const { return nodes_; }
  bool empty() const { return nodes_.empty(); }
  std::uint32_t count() const { return static_cast<std::uint32_t>(nodes_.size()); }
  // Racks are counted only from the first time that one is asked about, which few applications come to.
  std::uint32_t count_in(PlaceId rack, const Topology& topology) {
    if (by_rack_.empty()) {
      by_rack_.resize(topology.rack_count());
      for (const NodeId node : nodes_) ++in_rack(topology.rack_of(node), topology);
    }
    return in_rack(rack, topology);
  }

  // Returns its place.
  std::uint32_t add(NodeId node, const Topology& topology) {
    if (!by_rack_.empty()) ++in_rack(topology.rack_of(node), topology);
    nodes_.push_back(node);
    return count() - 1;
  }
  // Returns the node that takes over the place, which may be the one removed.
  NodeId remove(std::uint32_t place, const Topology& topology) {
    if (!by_rack_.empty()) --in_rack(topology.rack_of(nodes_[place]), topology);
    const NodeId moved = nodes_[place] = nodes_.back();
    nodes_.pop_back();
    if (empty()) *this = {};
    return moved;
  }

 private:
  std::uint32_t& in_rack(PlaceId rack, const Topology& topology) { return by_rack_[rack - topology.node_count()]; }

  std::vector<NodeId> nodes_;
  std::vector<std::uint32_t> by_rack_;
};

}  // namespace yardage::fair
