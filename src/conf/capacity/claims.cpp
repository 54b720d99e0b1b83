#include "conf/capacity/claims.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>

#include "base/error.h"
#include "base/words.h"
#include "conf/capacity/keys.h"
#include "conf/resource_types.h"

namespace yardage {
namespace {

constexpr float kSumTolerance = 0.0005F;
constexpr float kMaxWeight = 10000;

std::string for_label(std::string_view label) { return label.empty() ? "" : std::format(" for the label {}", label); }

class ClaimReader {
 public:
  ClaimReader(const Properties& properties, const YarnSettings& yarn, std::string_view path, std::string_view label,
              Notes& notes)
      : properties_(properties), yarn_(yarn), path_(path), label_(label), notes_(notes) {}

  Claim read() const {
    Claim claim;
    read_capacity(claim);
    read_maximum(claim);
    constexpr std::string_view kShare = "maximum-am-resource-percent";
    for (const std::string& key : {capacity_key(kShare), capacity_key(path_, kShare), key_of(kShare)}) {
      claim.master_share = properties_.get_float(key, claim.master_share);
    }
    return claim;
  }

 private:
  std::string key_of(std::string_view setting) const { return label_key(path_, label_, setting); }
  bool is_root() const { return path_ == "root"; }

  [[noreturn]] void refuse(const std::string& key, std::string_view remedy) const {
    throw InputError(properties_.place(key), std::format("{} is \"{}\"", key, *properties_.get(key)), remedy);
  }

  void read_capacity(Claim& claim) const {
    const std::string key = key_of("capacity");
    const std::string value = properties_.get(key).value_or("");
    claim.percent = is_root() ? 100 : 0;
    if (const std::optional<Resources> least = read_absolute(key)) {
      claim.absolute = true;
      claim.least = *least;
    } else if (value.ends_with('w')) {
      claim.weight = read_weight(key, value);
    } else if (!is_root()) {
      if (trimmed(value).ends_with('w')) {
        throw InputError(properties_.place(key),
                         std::format("{} has white space after its w, which Hadoop refuses", key), "Remove the space");
      }
      claim.percent = properties_.get_float(key, 0);
      if (claim.percent >= 0 && claim.percent <= 100) return;
      throw InputError(properties_.place(key), std::format("{} is {}", key, claim.percent),
                       "Give a percentage from 0 to 100, or a weight such as 3w");
    }
  }

  std::optional<float> read_weight(const std::string& key, const std::string& value) const {
    Properties number;
    number.set(key, value.substr(0, value.find('w')), properties_.place(key));
    const float weight = number.get_float(key, 0);
    if (weight == -1) return std::nullopt;
    if (weight >= 0 && weight <= kMaxWeight) return weight;
    throw InputError(properties_.place(key), std::format("{} is {}", key, value), "Give a weight from 0w to 10000w");
  }

  // With no label, Hadoop neither caps this at 100 nor holds it above the queue's capacity.
  void read_maximum(Claim& claim) const {
    const std::string key = key_of("maximum-capacity");
    if (const std::optional<Resources> most = read_absolute(key)) {
      claim.most = *most;
      if (claim.absolute || is_root()) return;
      notes_.warnings.push_back(
          std::format("{}: Hadoop ignores {}, since the queue's capacity is not in absolute resources too.",
                      properties_.place(key), key));
      return;
    }
    if (is_root() && !label_.empty()) return;
    const float percent = properties_.get_float(key, 100);
    if (!label_.empty() && (percent < 0 || percent > 100)) refuse(key, "Give a percentage from 0 to 100");
    claim.maximum = percent == -1 ? 1 : std::max(percent / 100, 0.0F);
  }

  // Such as "[memory=10Gi,vcores=4]".
  std::optional<Resources> read_absolute(const std::string& key) const {
    const std::string value = properties_.get(key).value_or("");
    if (!trimmed(value).starts_with('[')) return std::nullopt;
    if (!value.starts_with('[') || !value.ends_with(']'))
      refuse(key, "Write such as [memory=10240,vcores=4], with no white space around it");
    Resources amounts;
    for (const std::string_view pair : split_at(std::string_view(value).substr(1, value.size() - 2), ',')) {
      const std::size_t equals = pair.find('=');
      if (equals != std::string_view::npos)
        read_pair(key, trimmed(pair.substr(0, equals)), pair.substr(equals + 1), amounts);
    }
    return amounts.memory_mb() == 0 ? Resources{} : amounts;
  }

  void read_pair(const std::string& key, std::string_view name, std::string_view text, Resources& amounts) const {
    if (text.ends_with('%') || text.ends_with('w')) {
      refuse(key,
             "Percentages and weights for each resource are not modelled; give one percentage or weight, or plain "
             "amounts");
    }
    std::int64_t count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    const std::string_view unit(end, text.data() + text.size());
    const bool letters = std::ranges::all_of(unit, [](unsigned char letter) { return std::isalpha(letter) != 0; });
    if (error != std::errc() || count < 0 || !letters)
      refuse(key, "Give whole amounts with no spaces, such as [memory=10Gi,vcores=4]");
    const auto type = std::ranges::find(yarn_.resource_names, name == "memory" ? "memory-mb" : name);
    const std::optional<std::int64_t> amount = unit.empty() ? count : in_mebi_units(count, unit);
    if (type != yarn_.resource_names.end() && amount) {
      amounts[type - yarn_.resource_names.begin()] = std::min(*amount, kMaxAmount);
    } else {
      notes_.warnings.push_back(std::format("{}: Hadoop ignores {}={} in {}, since it does not know that {}.",
                                            properties_.place(key), name, text, key,
                                            amount ? "resource type" : "unit (write Mi, Gi or Ti)"));
    }
  }

  const Properties& properties_;
  const YarnSettings& yarn_;
  std::string_view path_;
  std::string_view label_;
  Notes& notes_;
};

const Claim& claim_for(const QueueSettings& queue, std::string_view label) {
  static const Claim none;
  const auto found = queue.claims.find(label);
  return found == queue.claims.end() ? none : found->second;
}

class Division {
 public:
  Division(const Properties& properties, std::span<const QueueSettings> queues, const QueueSettings& parent)
      : properties_(properties), queues_(queues), parent_(parent) {}

  void check(const Arithmetic& arithmetic) const {
    std::vector<const QueueSettings*> children;
    children.reserve(parent_.children.size());
    for (const QueueId child : parent_.children) children.push_back(&queues_[child]);
    const Kind kind = kind_of(children);
    const Kind own = kind_of({&parent_});
    if ((kind == Kind::kAbsolute) != (own == Kind::kAbsolute) && parent_.parent != kNoQueue) {
      throw InputError(place_of(parent_, ""),
                       std::format("only one of {} and its children has absolute resources", parent_.path),
                       "Give absolute resources to both, or to neither");
    }
    for (const auto& [label, claim] : parent_.claims) {
      if (kind == Kind::kPercent) check_sum(label, claim, own == Kind::kPercent);
      Resources sum;
      for (const QueueSettings* child : children) sum += claim_for(*child, label).least;
      if (claim.least == Resources{} || !arithmetic.less(claim.least, sum)) continue;
      throw InputError(place_of(parent_, label),
                       std::format("the children of {} claim {} MB and {} vcores{}, which is more than it has",
                                   parent_.path, sum.memory_mb(), sum.vcores(), for_label(label)),
                       "Raise its capacity, or lower theirs");
    }
  }

 private:
  enum class Kind : std::uint8_t { kPercent, kWeight, kAbsolute };

  struct Example {
    const QueueSettings* queue = nullptr;
    std::string_view label;
    std::string words;
  };

  Kind kind_of(const std::vector<const QueueSettings*>& queues) const {
    std::map<Kind, Example> seen;
    for (const QueueSettings* queue : queues) {
      for (const std::string& label : std::views::keys(parent_.claims)) {
        const Claim& claim = claim_for(*queue, label);
        if (claim.capacity() > 0)
          seen.try_emplace(Kind::kPercent, queue, label, std::format("a percentage, {}", claim.percent));
        if (claim.weight) seen.try_emplace(Kind::kWeight, queue, label, std::format("a weight, {}w", *claim.weight));
        if (!claim.absolute) continue;
        // Hadoop overlooks percentages that come before absolute resources.
        seen.erase(Kind::kPercent);
        seen.try_emplace(Kind::kAbsolute, queue, label, "absolute resources");
      }
    }
    if (seen.size() > 1 && queues.front()->parent != kNoQueue) refuse_mix(seen.begin()->second, seen.rbegin()->second);
    return seen.contains(Kind::kWeight)     ? Kind::kWeight
           : seen.contains(Kind::kAbsolute) ? Kind::kAbsolute
                                            : Kind::kPercent;
  }

  [[noreturn]] void refuse_mix(const Example& one, const Example& other) const {
    const std::string who = one.queue == other.queue ? "it also" : "its sibling " + other.queue->path;
    throw InputError(place_of(*one.queue, one.label),
                     std::format("{} has {}{}, but {} has {}{}", one.queue->path, one.words, for_label(one.label), who,
                                 other.words, for_label(other.label)),
                     std::format("Give all children of {} percentages, or all of them weights or absolute resources",
                                 queues_[one.queue->parent].path));
  }

  void check_sum(const std::string& label, const Claim& own, bool own_is_percent) const {
    float sum = 0;
    for (const QueueId child : parent_.children) sum += claim_for(queues_[child], label).capacity();
    const bool whole = std::abs(1 - sum) <= kSumTolerance;
    const std::string zero_key = capacity_key(parent_.path, "allow-zero-capacity-sum");
    const bool zero_allowed = !own_is_percent || properties_.get_bool(zero_key, false);
    if (!whole && (sum > kSumTolerance || (!zero_allowed && own.capacity() > kSumTolerance))) refuse_sum(label);
    if (whole && !zero_allowed && own.capacity() <= 0) {
      throw InputError(
          place_of(parent_, label),
          std::format("{} has no capacity{}, but its children share 100% of it", parent_.path, for_label(label)),
          std::format("Give it a capacity, make theirs 0, or set {} to true", zero_key));
    }
  }

  [[noreturn]] void refuse_sum(const std::string& label) const {
    constexpr std::size_t kMaxTerms = 12;
    std::string terms;
    double total = 0;
    for (std::size_t index = 0; index < parent_.children.size(); ++index) {
      const QueueSettings& child = queues_[parent_.children[index]];
      const float percent = claim_for(child, label).percent;
      total += percent;
      if (index == kMaxTerms) terms += std::format(" + {} more", parent_.children.size() - kMaxTerms);
      if (index >= kMaxTerms) continue;
      const bool given = properties_.contains(label_key(child.path, label, "capacity"));
      terms += std::format("{}{} {}{}", index == 0 ? "" : " + ", child.name, percent, given ? "" : " (not set)");
    }
    throw InputError(properties_.place(capacity_key(parent_.path, "queues")),
                     std::format("the capacities under {}{} add up to {:.6g}, not 100: {}", parent_.path,
                                 for_label(label), total, terms),
                     std::format("{} them by {:.5g} in all, or give them weights such as 3w",
                                 total < 100 ? "Raise" : "Lower", std::abs(100 - total)));
  }

  // Where the queue's capacity is set, or else where it is listed.
  std::string place_of(const QueueSettings& queue, std::string_view label) const {
    const std::string key = label_key(queue.path, label, "capacity");
    return properties_.place(properties_.contains(key) || queue.parent == kNoQueue
                                 ? key
                                 : capacity_key(queues_[queue.parent].path, "queues"));
  }

  const Properties& properties_;
  std::span<const QueueSettings> queues_;
  const QueueSettings& parent_;
};

}  // namespace

Labels configured_labels(const Properties& properties, std::string_view path) {
  constexpr std::string_view kMark = "accessible-node-labels.";
  Labels labels = {""};
  for (const std::string& key :
       properties.keys_with_prefix(path == "root" ? capacity_key("") : capacity_key(path, kMark))) {
    const std::size_t mark = key.find(kMark);
    if (mark == std::string::npos) continue;
    const std::size_t start = mark + kMark.size();
    labels.insert(key.substr(start, key.find('.', start) - start));
    if (labels.size() <= kMaxLabels + 1) continue;
    throw InputError(properties.place(key), std::format("there are more than {}", count_of(kMaxLabels, "node label")),
                     "Leave out those that the cluster does not have");
  }
  return labels;
}

Claims read_claims(const Properties& properties, const YarnSettings& yarn, std::string_view path, const Labels& labels,
                   Notes& notes) {
  Claims claims;
  for (const std::string& label : labels) {
    const Claim& claim = claims[label] = ClaimReader(properties, yarn, path, label, notes).read();
    if (claim.absolute == claims.at("").absolute || path == "root") continue;
    throw InputError(properties.place(label_key(path, claim.absolute ? label : "", "capacity")),
                     std::format("{} has absolute resources for some labels and not for others", path),
                     std::format("Give it the same kind of capacity with no label and for {}", label));
  }
  return claims;
}

void settle_absolute_claims(const Properties& properties, const Arithmetic& arithmetic, const QueueSettings& parent,
                            QueueSettings& queue) {
  for (auto& [label, claim] : queue.claims) {
    const Resources& above = claim_for(parent, label).most;
    if (above != Resources{} && arithmetic.less(above, claim.most)) {
      throw InputError(properties.place(label_key(queue.path, label, "maximum-capacity")),
                       std::format("the maximum of {}{} is above that of its parent", queue.path, for_label(label)),
                       "Lower it, or raise the parent's");
    }
    if (claim.most == Resources{} && claim.least != Resources{}) claim.most = above;
    if (claim.most != Resources{} && arithmetic.less(claim.most, claim.least)) {
      throw InputError(properties.place(label_key(queue.path, label, "capacity")),
                       std::format("the capacity of {}{} is above its maximum", queue.path, for_label(label)),
                       "Lower it, or raise the maximum");
    }
  }
}

void check_division(const Properties& properties, const Arithmetic& arithmetic, std::span<const QueueSettings> queues,
                    const QueueSettings& parent) {
  Division(properties, queues, parent).check(arithmetic);
}

}  // namespace yardage
