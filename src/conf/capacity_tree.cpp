#include "conf/capacity_tree.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/words.h"
#include "conf/capacity_keys.h"

namespace yardage {
namespace {

constexpr float kSumTolerance = 0.0005F;
constexpr float kMaxWeight = 10000;

// A queue's claim on its parent: a percentage or a weight.
struct Share {
  float percent = 0;
  std::optional<float> weight;

  float fraction() const { return percent / 100; }
};

void refuse_resource_list(const Properties& properties, const std::string& key) {
  const std::string value = properties.get_trimmed(key, "");
  if (!value.starts_with('[')) return;
  throw InputError(
      properties.place(key),
      std::format("{} is {}, but absolute resources and capacity vectors are not modelled yet", key, value),
      "Give a percentage instead");
}

std::optional<float> read_weight(const Properties& properties, const std::string& key, const std::string& value) {
  Properties number;
  number.set(key, value.substr(0, value.find('w')), properties.place(key));
  const float weight = number.get_float(key, 0);
  if (weight == -1) return std::nullopt;
  if (weight >= 0 && weight <= kMaxWeight) return weight;
  throw InputError(properties.place(key), std::format("{} is {}", key, value), "Give a weight from 0w to 10000w");
}

Share read_share(const Properties& properties, const QueueSettings& queue) {
  const std::string key = capacity_key(queue.path, "capacity");
  refuse_resource_list(properties, key);
  const bool root = queue.parent == kNoQueue;
  const std::string value = properties.get(key).value_or("");
  if (value.ends_with('w')) return {root ? 100.0F : 0.0F, read_weight(properties, key, value)};
  if (root) return {100, std::nullopt};
  if (trimmed(value).ends_with('w')) {
    throw InputError(properties.place(key), std::format("{} has white space after its w, which Hadoop refuses", key),
                     "Remove the space");
  }
  const float percent = properties.get_float(key, 0);
  if (percent >= 0 && percent <= 100) return {percent, std::nullopt};
  throw InputError(properties.place(key), std::format("{} is {}", key, percent),
                   "Give a percentage from 0 to 100, or a weight such as 3w");
}

// Hadoop neither caps this at 100 nor holds it above the queue's capacity.
float read_maximum_fraction(const Properties& properties, const QueueSettings& queue) {
  const std::string key = capacity_key(queue.path, "maximum-capacity");
  refuse_resource_list(properties, key);
  const float percent = properties.get_float(key, 100);
  return percent == -1 ? 1 : std::max(percent / 100, 0.0F);
}

// Unlike Hadoop's other lists, this one is split at commas only.
std::vector<std::string> read_child_names(const Properties& properties, const std::string& key) {
  const std::string list = properties.get(key).value_or("");
  std::vector<std::string> names;
  for (const std::string_view part : split_at(list, ',')) {
    if (!part.empty()) names.emplace_back(trimmed(part));
  }
  return names;
}

class TreeReader {
 public:
  TreeReader(const Properties& properties, Notes& notes) : properties_(properties), notes_(notes) {}

  std::vector<QueueSettings> read() && {
    add_queue("root", kNoQueue, 0);
    if (queues_[0].children.empty()) {
      const std::string key = capacity_key("root", "queues");
      throw InputError(properties_.place(key), "the root queue has no children", std::format("List them in {}", key));
    }
    queues_[0].absolute_maximum = read_maximum_fraction(properties_, queues_[0]);
    for (QueueId parent = 0; parent < queues_.size(); ++parent) {
      if (!queues_[parent].children.empty()) divide(parent);
    }
    warn_of_low_maxima();
    return std::move(queues_);
  }

 private:
  QueueId add_queue(const std::string& name, QueueId parent, std::size_t depth) {
    const auto id = static_cast<QueueId>(queues_.size());
    const std::string path = parent == kNoQueue ? name : std::format("{}.{}", queues_[parent].path, name);
    queues_.push_back({.name = name, .path = path, .parent = parent});
    shares_.push_back(read_share(properties_, queues_.back()));
    const std::string key = capacity_key(path, "queues");
    for (const std::string& child : read_child_names(properties_, key)) {
      check_room_for(key, std::format("{}.{}", path, child), depth + 1);
      const QueueId child_id = add_queue(child, id, depth + 1);
      queues_[id].children.push_back(child_id);
    }
    return id;
  }

  void check_room_for(const std::string& key, const std::string& path, std::size_t depth) {
    check_queue_limits(properties_.place(key), queues_.size() + 1, depth);
    if (!paths_.insert(path).second) {
      throw InputError(properties_.place(key), std::format("the queue {} is listed twice", path), "List it once");
    }
  }

  void divide(QueueId id) {
    const QueueSettings& parent = queues_[id];
    const bool by_weight = uses_weights(parent);
    if (!by_weight) check_sum(id);
    float total_weight = 0;
    for (const QueueId child : parent.children) total_weight += shares_[child].weight.value_or(0);
    for (const QueueId child : parent.children) {
      const Share& share = shares_[child];
      const float fraction = total_weight > 1e-6 ? share.weight.value_or(0) / total_weight : share.fraction();
      queues_[child].absolute_capacity = fraction * parent.absolute_capacity;
      queues_[child].absolute_maximum = read_maximum_fraction(properties_, queues_[child]) * parent.absolute_maximum;
    }
  }

  bool uses_weights(const QueueSettings& parent) const {
    const auto weighted =
        std::ranges::find_if(parent.children, [&](QueueId id) { return shares_[id].weight.has_value(); });
    if (weighted == parent.children.end()) return false;
    const auto other = std::ranges::find_if(parent.children, [&](QueueId id) { return shares_[id].fraction() > 0; });
    if (other == parent.children.end()) return true;
    throw InputError(place_of_share(*other),
                     std::format("{} has a percentage, {}, but its sibling {} has a weight, {}w", queues_[*other].path,
                                 shares_[*other].percent, queues_[*weighted].path, *shares_[*weighted].weight),
                     std::format("Give all children of {} percentages, or all of them weights", parent.path));
  }

  void check_sum(QueueId id) const {
    const QueueSettings& parent = queues_[id];
    float sum = 0;
    for (const QueueId child : parent.children) sum += shares_[child].fraction();
    const bool whole = std::abs(1 - sum) <= kSumTolerance;
    const std::string zero_key = capacity_key(parent.path, "allow-zero-capacity-sum");
    const bool zero_allowed = shares_[id].weight || properties_.get_bool(zero_key, false);
    if (!whole && (sum > kSumTolerance || (!zero_allowed && shares_[id].fraction() > kSumTolerance))) {
      refuse_sum(parent);
    }
    if (whole && !zero_allowed && shares_[id].fraction() <= 0) {
      throw InputError(place_of_share(id),
                       std::format("{} has no capacity, but its children share 100% of it", parent.path),
                       std::format("Give it a capacity, make theirs 0, or set {} to true", zero_key));
    }
  }

  [[noreturn]] void refuse_sum(const QueueSettings& parent) const {
    constexpr std::size_t kMaxTerms = 12;
    std::string terms;
    double total = 0;
    for (std::size_t index = 0; index < parent.children.size(); ++index) {
      const QueueId child = parent.children[index];
      total += shares_[child].percent;
      if (index == kMaxTerms) terms += std::format(" + {} more", parent.children.size() - kMaxTerms);
      if (index >= kMaxTerms) continue;
      const bool given = properties_.contains(capacity_key(queues_[child].path, "capacity"));
      terms += std::format("{}{} {}{}", index == 0 ? "" : " + ", queues_[child].name, shares_[child].percent,
                           given ? "" : " (not set)");
    }
    throw InputError(properties_.place(capacity_key(parent.path, "queues")),
                     std::format("the capacities under {} add up to {:.6g}, not 100: {}", parent.path, total, terms),
                     std::format("{} them by {:.5g} in all, or give them weights such as 3w",
                                 total < 100 ? "Raise" : "Lower", std::abs(100 - total)));
  }

  // Where the queue's capacity is set, or else where it is listed.
  std::string place_of_share(QueueId id) const {
    const std::string key = capacity_key(queues_[id].path, "capacity");
    return properties_.place(properties_.contains(key) ? key
                                                       : capacity_key(queues_[queues_[id].parent].path, "queues"));
  }

  void warn_of_low_maxima() {
    std::vector<std::string> paths;
    for (const QueueSettings& queue : queues_) {
      if (queue.absolute_maximum < queue.absolute_capacity - kSumTolerance) paths.push_back(queue.path);
    }
    if (paths.empty()) return;
    notes_.warnings.push_back(std::format(
        "These queues have a maximum below their capacity, and stop at the maximum: {}.", list_some(paths)));
  }

  const Properties& properties_;
  Notes& notes_;
  std::vector<QueueSettings> queues_;
  std::vector<Share> shares_;  // By QueueId.
  std::set<std::string> paths_;
};

}  // namespace

std::vector<QueueSettings> read_queue_tree(const Properties& properties, Notes& notes) {
  return TreeReader(properties, notes).read();
}

}  // namespace yardage
