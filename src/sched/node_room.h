#pragma once

#include <ranges>
#include <set>
#include <vector>

#include "sched/scheduler.h"

namespace yardage {

// What is free on each node, in order of free memory, for choosing among all nodes at once.
class NodeRoom {
 public:
  explicit NodeRoom(const Topology& topology) {
    for (NodeId node = 0; node < topology.node_count(); ++node) {
      order_.emplace(-free_.emplace_back(topology.node(node).size).memory_mb(), node);
    }
  }

  const Resources& free(NodeId node) const { return free_[node]; }
  // Void after any change.
  auto emptiest_first() const { return std::views::values(order_); }

  void take(NodeId node, const Resources& size) {
    auto entry = order_.extract({-free_[node].memory_mb(), node});
    entry.value().first = -(free_[node] -= size).memory_mb();
    order_.insert(std::move(entry));
  }
  void give_back(NodeId node, const Resources& size) { take(node, Resources{} - size); }

  void follow(std::span<const Decision> decisions, const Scheduler& scheduler) {
    for (const auto& [kind, locality, key, container, offers, held_out_ms] : decisions) {
      if (kind == Decision::Kind::kGrant) take(container.node, scheduler.size(container.size));
      if (kind == Decision::Kind::kKill) give_back(container.node, scheduler.size(container.size));
    }
  }

 private:
  std::vector<Resources> free_;
  std::set<std::pair<std::int64_t, NodeId>> order_;
};

}  // namespace yardage
