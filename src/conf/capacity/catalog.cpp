#include "conf/capacity/catalog.h"

#include <algorithm>
#include <format>

#include "base/words.h"
#include "conf/capacity/placement.h"
#include "conf/capacity/templates.h"

namespace yardage {

Catalog::Catalog(const Scenario& scenario)
    : scenario_(scenario),
      settings_(*scenario.capacity),

      arithmetic_(settings_.dominant_resources, scenario.cluster.total()),
      partitions_(partitions_of(scenario.cluster.nodes)) {
  for (const std::string& label : std::views::keys(settings_.queues.front().claims)) {
    if (!std::ranges::contains(partitions_, label, &Partition::label)) partitions_.push_back({label});
  }
  for (const QueueSettings& listed : settings_.queues) {
    QueueEntry& queue = add(listed);
    list(queue);
    if (queue.creates != Creation::kManaged) continue;
    Notes said_before;
    queue.leaf_template =
        shares_for(read_leaf_template({scenario.properties, scenario.yarn, arithmetic_, said_before}, queue));
    queue.granted.resize(partitions_.size());
  }
  update(queues_.front());
}

QueueEntry& Catalog::add(const QueueSettings& settings) {
  const auto old = deleted_.extract({settings.parent, settings.name, settings.leaf});
  const QueueId id = old ? old.mapped() : count();
  if (!old) queues_.emplace_back();
  return queues_[id] = {settings, id, true, shares_for(settings.claims)};
}

void Catalog::list(QueueEntry& queue) {
  by_path_[queue.path] = queue.id;
  if (queue.name != "root") by_name_[queue.name].insert(queue.id);
}

std::vector<Share> Catalog::shares_for(const Claims& claims) const {
  std::vector<Share> shares(partitions_.size());
  for (const auto& [label, claim] : claims) {
    shares[std::ranges::find(partitions_, label, &Partition::label) - partitions_.begin()] = {
        .known = true,
        .configured = true,
        .capacity = claim.capacity(),
        .ceiling = claim.maximum,
        .weight = claim.weight,
        .master_share = claim.master_share,
        .least = claim.least,
        .most = claim.most};
  }
  return shares;
}

const QueueEntry* Catalog::find(std::string_view name) const {
  if (const auto path = by_path_.find(name); path != by_path_.end()) return &queues_[path->second];
  const auto named = by_name_.find(name);
  return named != by_name_.end() && named->second.size() == 1 ? &queues_[*named->second.begin()] : nullptr;
}

OrRefusal<const QueueEntry*> Catalog::look_up(std::string_view name) const {
  if (const QueueEntry* queue = find(name)) return queue;
  if (const auto named = by_name_.find(name); named != by_name_.end() && named->second.size() > 1) {
    return std::unexpected(std::format("The queue name '{}' is ambiguous: it could be {} or {}", name,
                                       queues_[*named->second.begin()].path, queues_[*named->second.rbegin()].path));
  }
  const std::string rooted = std::format("root.{}", name);
  return std::unexpected(std::format("The configuration has no queue '{}'{}", name,
                                     by_path_.contains(rooted) ? "; Hadoop needs the whole path, " + rooted : ""));
}

OrRefusal<QueueId> Catalog::place(const Applicant& applicant, TimeMs now_ms) {
  const OrRefusal<std::optional<std::string>> mapped = map_to_queue(*this, applicant);
  if (!mapped) return std::unexpected(mapped.error());
  const std::string name = mapped->value_or(std::string(applicant.queue));
  const QueueEntry* found = find(name);
  const OrRefusal<QueueId> id = found != nullptr ? found->id : create(name, now_ms);
  if (!id) return id;
  const QueueEntry& queue = queues_[*id];
  if (queue.reservable) return queue.children.front();
  if (!queue.leaf)
    return std::unexpected(std::format("Queue {} is a parent, and only leaf queues take jobs", queue.path));
  if (queue.origin == Creation::kManaged && !*mapped) {
    return std::unexpected(
        std::format("Only a queue mapping may put a job in {}, since its parent creates it", queue.path));
  }
  return id;
}

OrRefusal<QueueId> Catalog::revive(QueueId leaf, TimeMs now_ms) {
  if (queues_[leaf].live) return leaf;
  const std::string path = queues_[leaf].path;
  if (by_path_.contains(path)) return std::unexpected(std::format("Queue {} has become a parent", path));
  return create(path, now_ms);
}

TimeMs Catalog::next_tick_ms(TimeMs now_ms) const {
  const auto next = [&](bool due, TimeMs period_ms) {
    return due && period_ms != kNever ? (now_ms / period_ms + 1) * period_ms : kNever;
  };
  return std::min(next(to_manage_, settings_.queue_management_ms),
                  next(flexible_queues_ > 0, settings_.queue_expiry_ms));
}

void check_catalog(const Scenario& scenario, Notes& notes) {
  const Catalog catalog(scenario);
  check_mapping_rules(catalog);
  std::vector<std::string> low;
  for (QueueId id = 0; id < catalog.count(); ++id) {
    const auto is_low = [](const Share& share) { return share.absolute_maximum < share.absolute_capacity - 0.0005F; };
    if (std::ranges::any_of(catalog[id].shares, is_low)) low.push_back(catalog[id].path);
  }
  if (!low.empty()) {
    notes.warnings.push_back(
        std::format("These queues have a maximum below their capacity, and stop at the maximum: {}.", list_some(low)));
  }
  const std::vector<Partition> partitions = partitions_of(scenario.cluster.nodes);
  std::vector<std::string> missing;
  for (const std::string& label : std::views::keys(catalog[0].claims)) {
    if (!std::ranges::contains(partitions, label, &Partition::label)) missing.push_back(label);
  }
  if (!missing.empty()) {
    notes.warnings.push_back(
        std::format("Queues have capacities for labels that no node has: {}. Label nodes in --nodes or --cluster.",
                    list_some(missing)));
  }
}

}  // namespace yardage
