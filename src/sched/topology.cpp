#include "sched/topology.h"

#include <map>
#include <string_view>
#include <utility>

namespace yardage {

Topology::Topology(std::vector<Node> nodes) : nodes_(std::move(nodes)) {
  std::map<std::string_view, PlaceId> rack_ids;
  std::map<Resources, std::int64_t> shape_counts;
  for (const Node& node : nodes_) {
    const auto [rack, added] = rack_ids.try_emplace(node.rack, node_count() + racks_.size());
    if (added) racks_.push_back(node.rack);
    rack_of_.push_back(rack->second);
    ++shape_counts[node.size];
    total_ += node.size;
    largest_ = max_each(largest_, node.size);
  }
  for (const auto& [size, count] : shape_counts) shapes_.push_back({size, count});
}

}  // namespace yardage
