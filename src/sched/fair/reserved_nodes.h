#pragma once

#include <ankerl/unordered_dense.h>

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
      for (const NodeId node : nodes_) ++by_rack_[topology.rack_of(node)];
    }
    return by_rack_[rack];
  }

  // Returns its place.
  std::uint32_t add(NodeId node, const Topology& topology) {
    if (!by_rack_.empty()) ++by_rack_[topology.rack_of(node)];
    nodes_.push_back(node);
    return count() - 1;
  }
  // Returns the node that takes over the place, which may be the one removed.
  NodeId remove(std::uint32_t place, const Topology& topology) {
    if (!by_rack_.empty()) --by_rack_[topology.rack_of(nodes_[place])];
    const NodeId moved = nodes_[place] = nodes_.back();
    nodes_.pop_back();
    if (empty()) *this = {};
    return moved;
  }

 private:
  std::vector<NodeId> nodes_;
  ankerl::unordered_dense::map<PlaceId, std::uint32_t> by_rack_;
};

}  // namespace yardage::fair
