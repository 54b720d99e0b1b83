#include "trace/logs/manager_cluster.h"

#include <array>
#include <format>
#include <utility>

#include "base/numbers.h"
#include "base/words.h"
#include "trace/logs/manager_words.h"
#include "trace/site_hints.h"

namespace yardage {

void ClusterWatcher::read(std::string_view text) {
  if (text.starts_with("Assigned container ")) {
    // A log that begins after the nodes registered still shows each one's size when it is given a container.
    const std::string_view id = first_word(after(text, " on host "));
    if (live_.contains(id)) return;
    const std::optional<Load> used = parse_size(after(text, " containers, "));
    // Free vcores are negative where only memory is scheduled.
    if (used) node_seen(id, min_each(*used + parse_amounts(after(text, " used and ")), Load::filled(kMaxNodeSize)));
  } else if (text.starts_with("NodeManager from node ")) {
    if (const std::optional<Load> size = parse_size(text))
      node_seen(first_word(after(text, "assigned nodeId ")), *size);
  } else if (text.starts_with("Removed node ")) {
    const auto node = live_.find(first_word(after(text, "node ")));
    if (node == live_.end()) return;
    before_loss();
    live_mb_ -= node->second.memory_mb();
    live_.erase(node);
    shrank_ = true;
  } else if (text.starts_with("Transitioning to active state")) {
    before_loss();
    live_.clear();
    live_mb_ = 0;
    saw_start_ = true;
  } else if (text.starts_with("Resolved ")) {
    racks_[std::string(first_word(after(text, " ")))] = first_word(after(text, " to "));
  } else if (text.starts_with("Using Scheduler: ")) {
    settings_["yarn.resourcemanager.scheduler.class"] = first_word(after(text, ": "));
  } else if (text.starts_with("Initialized CapacityScheduler with ")) {
    scheduler_started(text);
  } else if (text.starts_with("Initializing ") && first_word(after(text, " ")) == after(text, " ")) {
    const std::string_view name = after(text, " ");
    leaf_ = &leaves_[name.starts_with("root.") ? std::string(name) : std::format("root.{}", name)];
  } else if (leaf_ != nullptr && is_leaf_setting(text)) {
    leaf_line(text);
  } else if (text.starts_with("Initialized parent-queue ")) {
    parents_most_[std::string(first_word(after(text, "fullname=")))] = std::exchange(last_parents_most_, 1);
  } else if (first_word(text).size() == text.find(", capacity=")) {
    last_parents_most_ = parse_number<double>(first_word(after(text, "absoluteMaxCapacity="))).value_or(1);
  } else {
    leaf_ = nullptr;
  }
}

void ClusterWatcher::node_seen(std::string_view id, const Load& size) {
  if (id.empty() || size.memory_mb() <= 0 || live_.size() >= kMaxNodes) return;
  Load& known = live_[std::string(id)];
  live_mb_ += size.memory_mb() - known.memory_mb();
  known = size;
}

void ClusterWatcher::before_loss() {
  if (live_mb_ <= largest_mb_) return;
  largest_ = live_;
  largest_mb_ = live_mb_;
}

void ClusterWatcher::scheduler_started(std::string_view text) {
  for (const std::string_view bound : {"minimum", "maximum"}) {
    const std::optional<Load> size = parse_size(after(text, std::format("{}Allocation=", bound)));
    if (!size) continue;
    settings_[std::format("yarn.scheduler.{}-allocation-mb", bound)] = std::to_string(size->memory_mb());
    settings_[std::format("yarn.scheduler.{}-allocation-vcores", bound)] = std::to_string(size->vcores());
  }
  for (const auto& [mark, key] :
       {std::pair("calculator=class ", "resource-calculator"),
        {"asynchronousScheduling=", "schedule-asynchronously.enable"},
        {"assignMultipleEnabled=", "per-node-heartbeat.multiple-assignments-enabled"},
        {"maxAssignPerHeartbeat=", "per-node-heartbeat.maximum-container-assignments"},
        {"offswitchPerHeartbeatLimit=", "per-node-heartbeat.maximum-offswitch-assignments"}}) {
    if (text.contains(mark)) settings_[capacity_hint(key)] = first_word(after(text, mark));
  }
}

// As "userLimitFactor = 1.0 [= configuredUserLimitFactor ]". Hadoop 2 misspells one.
void ClusterWatcher::leaf_line(std::string_view line) {
  const std::string_view name = first_word(line);
  const std::string_view word = first_word(after(line, " = "));
  if (name == "maxParallelApps") leaf_->settings["max-parallel-apps"] = word;
  if (name == "preemptionDisabled") leaf_->spared = word == "true";
  const std::optional<double> value = parse_number<double>(word);
  if (!value) return;
  if (name == "absoluteCapacity" || name == "asboluteCapacity") leaf_->share = *value;
  if (name == "absoluteMaxCapacity") leaf_->most = *value;
  for (const auto& [logged, key] : {std::pair("userLimit", "minimum-user-limit-percent"),
                                    {"userLimitFactor", "user-limit-factor"},
                                    {"maxAMResourcePerQueuePercent", "maximum-am-resource-percent"}}) {
    if (name == logged) leaf_->settings[key] = std::format("{}", *value);
  }
}

double ClusterWatcher::most_of(const std::string& path) const {
  if (const auto leaf = leaves_.find(path); leaf != leaves_.end()) return leaf->second.most;
  const auto parent = parents_most_.find(path);
  return parent != parents_most_.end() && parent->second > 0 ? parent->second : 1;
}

// A parent's share is that of its leaves. Hadoop 2 logs no paths, so its leaves all come under the root.
void ClusterWatcher::add_queues() {
  std::erase_if(leaves_, [](const auto& leaf) { return leaf.second.settings.empty(); });
  std::map<std::string, std::map<std::string, double>> children;
  SparedLeaves spared;
  for (const auto& [path, leaf] : leaves_) {
    if (leaf.spared) spared.from_others[path] = *leaf.spared;
    std::string_view rest = path;
    for (std::size_t dot = rest.rfind('.'); dot != std::string_view::npos; dot = rest.rfind('.')) {
      children[std::string(rest.substr(0, dot))][std::string(rest.substr(dot + 1))] += leaf.share;
      rest = rest.substr(0, dot);
    }
  }
  hint_preemption(spared, settings_);
  // Shares given by weight or in absolute terms are logged as zero, and then no queue can be described.
  if (std::ranges::none_of(leaves_, [](const auto& leaf) { return leaf.second.share > 0; })) {
    std::erase_if(settings_, [](const auto& setting) { return setting.first.starts_with(capacity_hint("root.")); });
    return;
  }
  for (const auto& [parent, shares] : children) {
    hint_children(parent, shares, settings_);
    for (const auto& [name, share] : shares) {
      const std::string path = std::format("{}.{}", parent, name);
      settings_[capacity_hint(path, "maximum-capacity")] =
          std::format("{:.6g}", 100 * std::min(most_of(path) / most_of(parent), 1.0));
    }
  }
  for (const auto& [path, leaf] : leaves_) {
    for (const auto& [key, value] : leaf.settings) settings_[capacity_hint(path, key)] = value;
  }
}

void ClusterWatcher::finish(Reading& reading) {
  before_loss();
  add_queues();
  ClusterHint& cluster = reading.builder.workload().cluster;
  for (const auto& [id, size] : largest_) {
    const auto rack = racks_.find(id.substr(0, id.rfind(':')));
    cluster.nodes.push_back(
        {id, rack == racks_.end() ? "" : rack->second, Resources::from(max_each(size, Load::of(1, 1)))});
  }
  drop_ports(cluster.nodes);
  cluster.settings = std::move(settings_);
  if (shrank_) reading.assume("nodes came and went, so its cluster is the one that it had at its largest.");
  if (!saw_start_ && !largest_.empty())
    reading.assume("it begins after the nodes registered, so only those that were given a container are known.");
}

}  // namespace yardage
