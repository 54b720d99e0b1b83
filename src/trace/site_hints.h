#pragma once

#include <format>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/workload.h"

// What the readers that see a ResourceManager share in describing its cluster.
namespace yardage {

inline std::string capacity_hint(std::string_view key) { return std::format("yarn.scheduler.capacity.{}", key); }
inline std::string capacity_hint(std::string_view path, std::string_view key) {
  return capacity_hint(std::format("{}.{}", path, key));
}

// Declares a queue's children, with capacities in the proportion of `shares` that add up to 100.
void hint_children(const std::string& parent, const std::map<std::string, double>& shares, Settings& settings);

// What a ResourceManager shows of each leaf queue, by path: whether it is spared from preemption.
struct SparedLeaves {
  std::map<std::string, bool> from_others;
  std::map<std::string, bool> from_itself;  // From preemption within the queue.
};
void hint_preemption(const SparedLeaves& spared, Settings& settings);

// Nodes named "host:port" lose the port, except where a host has several.
void drop_ports(std::vector<Node>& nodes);

}  // namespace yardage
