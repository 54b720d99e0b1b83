#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/cluster.h"

namespace yardage {

// A host or a rack that an ask can name: node ids come first, then racks.
using PlaceId = std::uint32_t;

// Every node registers on this port, which is part of the hash that orders Hadoop's reservations.
inline constexpr std::int32_t kNodePort = 8041;

// The nodes of a run, numbered in the order of their heartbeats.
class Topology {
 public:
  explicit Topology(std::vector<Node> nodes) : Topology(std::move(nodes), nullptr) {}
  // Some of the nodes of `whole`. It keeps that one's labels and largest container, as they may come back.
  Topology(std::vector<Node> nodes, const Topology* whole);

  NodeId node_count() const { return static_cast<NodeId>(nodes_.size()); }
  std::size_t rack_count() const { return racks_.size(); }
  const Node& node(NodeId node) const { return nodes_[node]; }
  const PlaceId& rack_of(NodeId node) const { return rack_of_[node]; }
  const std::string& name(PlaceId place) const {
    return place < node_count() ? nodes_[place].host : racks_[place - node_count()].name;
  }
  const std::vector<NodeId>& nodes_in(PlaceId rack) const { return racks_[rack - node_count()].nodes; }

  const Resources& total() const { return total_; }
  // The most of each type on any node, which need not be one node.
  const Resources& largest() const { return largest_; }

  struct Shape {
    Resources size;
    std::int64_t count = 0;
    PartitionId partition = kDefaultPartition;
  };
  const std::vector<Shape>& shapes() const { return shapes_; }

  const std::vector<Partition>& partitions() const { return partitions_; }
  PartitionId partition_of(NodeId node) const { return partition_of_[node]; }
  std::optional<PartitionId> find_partition(std::string_view label) const;

 private:
  struct Rack {
    std::string name;
    std::vector<NodeId> nodes;
  };

  std::vector<Node> nodes_;
  std::vector<PlaceId> rack_of_;
  std::vector<Rack> racks_;
  std::vector<Shape> shapes_;
  std::vector<Partition> partitions_;
  std::vector<PartitionId> partition_of_;
  Resources total_;
  Resources largest_;
};

}  // namespace yardage
