#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/resources.h"

namespace yardage {

using NodeId = std::uint32_t;  // Place in Cluster::nodes.
inline constexpr std::size_t kMaxNodes = 1'000'000;

struct Node {
  std::string host;  // Unique in its cluster, with no rack in front.
  std::string rack;  // With its leading slash, as "/default-rack".
  Resources size;
  std::string label;      // Its partition. Empty for the default one.
  bool exclusive = true;  // Or else its label lends idle room to asks that have none.

  friend bool operator==(const Node&, const Node&) = default;
};

struct Cluster {
  std::vector<Node> nodes;

  Resources total() const {
    Resources sum;
    for (const Node& node : nodes) sum += node.size;
    return sum;
  }
};

}  // namespace yardage
