#include "trace/site_hints.h"

#include <algorithm>
#include <functional>
#include <ranges>

namespace yardage {
namespace {

// Where a kind of preemption is off, every queue shows as spared. That is no setting of the queues, and as one it
// would defeat a run that turns preemption on. Returns whether the kind is on.
bool hint_kind(const std::map<std::string, bool>& spared, const std::string& switch_key, std::string_view queue_key,
               Settings& settings) {
  const bool on = std::ranges::contains(std::views::values(spared), false);
  if (!spared.empty()) settings[switch_key] = std::format("{}", on);
  if (!on) return false;
  for (const auto& [path, is_spared] : spared) settings[capacity_hint(path, queue_key)] = std::format("{}", is_spared);
  return true;
}

}  // namespace

void hint_children(const std::string& parent, const std::map<std::string, double>& shares, Settings& settings) {
  const double total = std::ranges::fold_left(std::views::values(shares), 0.0, std::plus());
  std::string& names = settings[capacity_hint(parent, "queues")];
  for (const auto& [name, share] : shares) {
    names += (names.empty() ? "" : ",") + name;
    settings[capacity_hint(std::format("{}.{}", parent, name), "capacity")] =
        std::format("{}", static_cast<float>(total > 0 ? 100 * share / total : 0));
  }
}

void hint_preemption(const SparedLeaves& spared, Settings& settings) {
  if (!hint_kind(spared.from_others, "yarn.resourcemanager.scheduler.monitor.enable", "disable_preemption", settings))
    return;
  hint_kind(spared.from_itself, "yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled",
            "intra-queue-preemption.disable_preemption", settings);
}

void drop_ports(std::vector<Node>& nodes) {
  const auto host_of = [](const Node& node) { return node.host.substr(0, node.host.rfind(':')); };
  std::map<std::string, int> uses;
  for (const Node& node : nodes) ++uses[host_of(node)];
  for (Node& node : nodes) {
    if (uses[host_of(node)] == 1) node.host = host_of(node);
  }
}

}  // namespace yardage
