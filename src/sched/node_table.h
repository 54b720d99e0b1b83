#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "base/bit_set.h"
#include "base/error.h"
#include "base/prefetch.h"
#include "sched/scheduler.h"

namespace yardage {

// What is free on each node. A node is open if it is not reserved and has the minimum allocation free.
template <std::size_t N>
class NodeTable {
 public:
  using Vec = Amounts<N>;
  static constexpr PartitionId kAnywhere = std::numeric_limits<PartitionId>::max();

  NodeTable(const Topology& topology, const Vec& minimum)
      : topology_(topology),
        minimum_(minimum),
        total_(Vec::from(topology.total())),
        total_free_(total_),
        open_(topology.node_count()),
        reserved_(topology.node_count()) {
    for (NodeId node = 0; node < topology.node_count(); ++node) {
      sizes_.push_back(Vec::from(topology.node(node).size));
      smallest_ = node == 0 ? sizes_.back() : min_each(smallest_, sizes_.back());
      open_.assign(node, minimum_.fits_in(sizes_.back()));
    }
    free_ = sizes_;
  }

  NodeId count() const { return static_cast<NodeId>(free_.size()); }
  bool could_hold(NodeId node, const Vec& size) const { return size.fits_in(smallest_) || size.fits_in(sizes_[node]); }
  bool all_could_hold(const Vec& size) const { return size.fits_in(smallest_); }
  const Vec& free(NodeId node) const { return free_[node]; }
  bool has_minimum_free(NodeId node) const { return minimum_.fits_in(free_[node]); }
  Vec total_taken() const { return total_ - total_free_; }
  const BitSet& open() const { return open_; }
  const BitSet& reserved() const { return reserved_; }

  // Nodes are read in order, but too sparsely for the processor to notice. This starts loading some that come a little
  // after `node`, and returns the first of them, which may be past the last node.
  NodeId expect_after(NodeId node) const {
    constexpr NodeId kAhead = 48;
    if (node + kAhead < count()) {
      prefetch(&free_[node + kAhead], 3 * N);
      prefetch(&topology_.rack_of(node + kAhead), 2);
    }
    return node + kAhead;
  }

  void take(NodeId node, const Vec& amount) {
    check(amount.fits_in(free_[node]), "a container fits its node");
    total_free_ -= amount;
    update(node, free_[node] - amount);
  }
  void give_back(NodeId node, const Vec& amount) {
    total_free_ += amount;
    update(node, free_[node] + amount);
  }
  // Returns whether that opens or closes the node.
  bool set_reserved(NodeId node, bool reserved) {
    reserved_.assign(node, reserved);
    if (!has_minimum_free(node)) return false;
    update(node, free_[node]);
    return true;
  }

  // Whether an open node has room for `size`, in one partition or in any. A count is kept for each size that was asked
  // about lately.
  bool has_room(const Vec& size, PartitionId partition = kAnywhere) {
    auto watch = std::ranges::find_if(watches_,
                                      [&](const Watch& old) { return old.size == size && old.partition == partition; });
    if (watch == watches_.end()) {
      // By now a watch has cost as much to keep as it would cost to count again.
      std::erase_if(watches_, [&](const Watch& old) { return changes_ - old.asked_at > count(); });
      watch = watches_.insert(watches_.end(),
                              {.size = size, .partition = partition, .nodes = count_with_room(size, partition)});
    }
    watch->asked_at = changes_;
    return watch->nodes > 0;
  }
  std::int64_t count_with_room(const Vec& size, PartitionId partition = kAnywhere) const {
    std::int64_t nodes = 0;
    open_.find(0, count(), [&](NodeId node) {
      nodes += size.fits_in(free_[node]) && is_in(node, partition);
      return false;
    });
    return nodes;
  }

  // With less of this type free, the cluster counts as full. Scraps add up on a large one, so it takes a tenth.
  std::int64_t enough_free(const Vec& size, std::size_t type) const {
    return size[type] > 0 ? std::max(size[type], total_[type] / 10) : 0;
  }
  // Why no node has room for `size`.
  WaitReason shortage(const Vec& size) const {
    for (std::size_t type = 0; type < N; ++type) {
      if (total_free_[type] < enough_free(size, type)) return WaitReason::kClusterFull;
    }
    return WaitReason::kNoNodeFits;
  }

  void audit() const {
    Vec sum;
    for (NodeId node = 0; node < count(); ++node) {
      check(Vec{}.fits_in(free_[node]) && free_[node].fits_in(sizes_[node]), "a node's free room is within its size");
      sum += free_[node];
    }
    check(sum == total_free_, "the nodes' free room adds up");
  }

 private:
  struct Watch {
    Vec size;
    PartitionId partition = kAnywhere;
    std::int64_t nodes = 0;
    std::int64_t asked_at = 0;
  };

  bool is_in(NodeId node, PartitionId partition) const {
    return partition == kAnywhere || topology_.partition_of(node) == partition;
  }

  void update(NodeId node, const Vec free) {
    const bool was_open = open_.contains(node);
    const bool open = !reserved_.contains(node) && minimum_.fits_in(free);
    const Vec was_free = std::exchange(free_[node], free);
    for (Watch& watch : watches_) {
      if (!is_in(node, watch.partition)) continue;
      watch.nodes += (open & watch.size.fits_in(free)) - (was_open & watch.size.fits_in(was_free));
    }
    open_.assign(node, open);
    ++changes_;
  }

  const Topology& topology_;
  Vec minimum_;
  Vec smallest_;
  Vec total_;
  Vec total_free_;
  std::vector<Vec> sizes_;
  std::vector<Vec> free_;
  BitSet open_;
  BitSet reserved_;
  std::vector<Watch> watches_;
  std::int64_t changes_ = 0;
};

}  // namespace yardage
