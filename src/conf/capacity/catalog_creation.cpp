// How the catalog creates queues as jobs arrive, hands capacity to managed leaves and reservations, and deletes idle
// queues.
#include <algorithm>
#include <cmath>
#include <format>

#include "base/error.h"
#include "base/words.h"
#include "conf/capacity/catalog.h"
#include "conf/capacity/keys.h"
#include "conf/capacity/templates.h"

namespace yardage {
namespace {

constexpr float kSlack = 0.001F;  // Of the cluster, by which managed leaves may pass their parent's capacity.

OrRefusal<void> check_room(const Properties& properties, const QueueEntry& parent, std::string_view setting) {
  const std::string key = capacity_key(parent.path, setting);
  if (std::cmp_less(parent.children.size(), properties.get_int(key, 1000))) return {};
  return std::unexpected(
      std::format("Queue {} already has its {} children ({})", parent.path, parent.children.size(), setting));
}

}  // namespace

OrRefusal<QueueId> Catalog::create(std::string_view path, TimeMs now_ms) {
  const std::vector<std::string_view> parts = split_at(path, '.');
  const auto missing = [&] { return std::unexpected(look_up(path).error()); };
  if (parts.size() > kMaxQueueDepth || std::ranges::contains(parts, "")) return missing();

  // The queues that exist on the way down, of which the last that is listed sets how deep creation may go.
  const QueueEntry* parent = find(parts.front());
  if (parent == nullptr) return missing();
  std::size_t depth = 1;
  for (; depth < parts.size(); ++depth) {
    const auto child = by_path_.find(std::format("{}.{}", parent->path, parts[depth]));
    if (child == by_path_.end()) break;
    parent = &queues_[child->second];
  }
  if (depth == parts.size()) return parent->origin != Creation::kListed ? OrRefusal<QueueId>(parent->id) : missing();
  if (parent->creates == Creation::kManaged && depth + 1 == parts.size())
    return create_managed(queues_[parent->id], parts.back());
  if (parent->creates != Creation::kFlexible) return missing();

  const QueueEntry* listed = parent;
  auto levels = std::ssize(parts) - static_cast<std::int64_t>(depth);
  for (; listed->origin != Creation::kListed; listed = &queues_[listed->parent]) ++levels;
  if (levels > read_creation_depth(scenario_.properties, listed->path)) {
    return std::unexpected(
        std::format("Queue {} would be {} levels under {} (maximum-queue-depth)", path, levels, listed->path));
  }
  OrRefusal<QueueId> id = parent->id;
  for (; id && depth < parts.size(); ++depth)
    id = create_flexible(queues_[*id], parts[depth], depth + 1 == parts.size(), now_ms);
  return id;
}

OrRefusal<QueueSettings> Catalog::read_child(const QueueEntry& parent, std::string_view name, bool leaf,
                                             Creation origin) {
  QueueSettings queue{.name = std::string(name),
                      .path = std::format("{}.{}", parent.path, name),
                      .parent = parent.id,
                      .leaf = leaf,
                      .origin = origin,
                      .creates = leaf ? Creation::kListed : origin};
  check_queue_limits(queue.path, count() + 1, std::ranges::count(queue.path, '.'));
  if (!with_templates_) with_templates_ = scenario_.properties;
  try {
    Notes unheard;
    const Labels labels = apply_templates(scenario_.properties, parent, queue, *with_templates_);
    QueueReader{*with_templates_, scenario_.yarn, arithmetic_, unheard}.read(parent, labels, queue);
  } catch (const InputError& error) {
    const std::string_view words = error.what();
    return std::unexpected(
        std::format("Queue {} cannot be created from its template. {}", queue.path, words.substr(0, words.size() - 1)));
  }
  return queue;
}

OrRefusal<QueueId> Catalog::create_flexible(QueueEntry& parent, std::string_view name, bool leaf, TimeMs now_ms) {
  if (auto room = check_room(scenario_.properties, parent, "auto-queue-creation-v2.max-queues"); !room)
    return std::unexpected(room.error());
  const auto has_weight = [&](QueueId child) {
    return std::ranges::any_of(queues_[child].shares, [](const Share& share) { return share.weight.has_value(); });
  };
  if (!parent.children.empty() && std::ranges::none_of(parent.children, has_weight)) {
    return std::unexpected(
        std::format("No queue can be created under {}, since its children do not have weights", parent.path));
  }
  OrRefusal<QueueSettings> settings = read_child(parent, name, leaf, Creation::kFlexible);
  if (!settings) return std::unexpected(settings.error());
  for (Claim& claim : std::views::values(settings->claims)) {
    if (claim.percent > 0 || claim.absolute) {
      return std::unexpected(
          std::format("The template under {} must give a weight, or Hadoop's scheduler fails", parent.path));
    }
    claim.weight = claim.weight.value_or(1);
  }

  QueueEntry& queue = add(*settings);
  list(queue);
  ++flexible_queues_;
  parent.children.push_back(queue.id);
  parent.last_submission_ms = now_ms;
  update(parent);
  owner_->created(queue);
  owner_->updated(parent);
  return queue.id;
}

OrRefusal<QueueId> Catalog::create_managed(QueueEntry& parent, std::string_view name) {
  const OrRefusal<QueueSettings> settings = read_child(parent, name, true, Creation::kManaged);
  if (!settings) return std::unexpected(settings.error());
  if (auto room = check_room(scenario_.properties, parent, "auto-create-child-queue.max-queues"); !room)
    return std::unexpected(room.error());
  if (parent.strict) {
    float sum = 0;
    for (const QueueId child : parent.children) sum += queues_[child].shares.front().absolute_capacity;
    if (parent.leaf_template.front().absolute_capacity + sum > parent.shares.front().absolute_capacity) {
      return std::unexpected(
          std::format("The children of {} have all of its capacity (fail-on-exceeding-parent-capacity)", parent.path));
    }
  }

  update_template(parent);
  QueueEntry& leaf = add(*settings);
  list(leaf);
  parent.children.push_back(leaf.id);
  for (std::size_t label = 0; label < partitions_.size(); ++label) {
    const Share& model = parent.leaf_template[label];
    if (parent.shares[label].known) {
      leaf.shares[label].known = true;
      leaf.shares[label].capacity = 0;
      leaf.shares[label].ceiling = model.ceiling;
    }
    if (model.known)
      entitle(leaf, label,
              parent.shares[label].absolute_capacity - parent.granted[label] + kSlack >= model.absolute_capacity);
  }
  update(parent);
  owner_->created(leaf);
  owner_->updated(parent);
  to_manage_ = true;
  return leaf.id;
}

void Catalog::update_template(QueueEntry& parent) const {
  for (std::size_t label = 0; label < partitions_.size(); ++label) {
    Share& model = parent.leaf_template[label];
    const Share& above = parent.shares[label];
    if (model.known && parent.absolute()) {
      const Resources most = arithmetic_.lesser(model.most == Resources{} ? above.most : model.most, above.most);
      const float capacity = arithmetic_.divide(model.least, above.least);
      const float ceiling = arithmetic_.divide(most, above.most);
      model.capacity = std::isfinite(capacity) ? capacity : 0;
      model.ceiling = std::isfinite(ceiling) ? ceiling : 0;
    }
    set_absolute(model, &above);
  }
}

// A leaf that loses its capacity has a maximum of zero too, until it regains it or its parent is next updated.
void Catalog::entitle(QueueEntry& leaf, std::size_t label, bool granted) {
  QueueEntry& parent = queues_[leaf.parent];
  const Share& model = parent.leaf_template[label];
  Share& share = leaf.shares[label];
  if (share.granted != granted) parent.granted[label] += granted ? model.absolute_capacity : -model.absolute_capacity;
  share.granted = granted;
  share.capacity = granted ? model.capacity : 0;
  share.ceiling = model.ceiling;
  share.absolute_capacity = granted ? model.absolute_capacity : 0;
  share.absolute_maximum = granted ? model.absolute_maximum : 0;
  const Resources& total = partitions_[label].total;
  share.guarantee =
      leaf.absolute() && share.absolute_capacity > 0 ? model.least : Arithmetic::scale(total, share.absolute_capacity);
  share.maximum = Arithmetic::scale(total, share.absolute_maximum);
  if (!granted) share.least = {};
}

QueueId Catalog::add_reservation_queue(QueueId plan) {
  QueueEntry& parent = queues_[plan];
  QueueSettings settings = settings_.queues[parent.children.front()];
  settings.name = std::format("reservation-{}", count());
  settings.path = std::format("{}.{}", parent.path, settings.name);
  settings.origin = Creation::kReserved;
  settings.claims.at("").percent = 0;
  QueueEntry& queue = add(settings);
  list(queue);
  parent.children.push_back(queue.id);
  update(parent);
  owner_->created(queue);
  owner_->updated(parent);
  return queue.id;
}

void Catalog::divide_plan(QueueId plan, std::span<const float> fractions) {
  QueueEntry& parent = queues_[plan];
  for (const auto [child, fraction] : std::views::zip(parent.children, fractions)) {
    queues_[child].shares.front().capacity = fraction;
    queues_[child].shares.front().absolute_capacity = 0;
  }
  update(parent);
  owner_->updated(parent);
}

void Catalog::manage_leaves() {
  if (!std::exchange(to_manage_, false)) return;
  for (QueueId id = 0; id < settings_.queues.size(); ++id) {
    QueueEntry& parent = queues_[id];
    if (parent.creates != Creation::kManaged || parent.strict) continue;
    update_template(parent);
    for (std::size_t label = 0; label < partitions_.size(); ++label) {
      if (parent.leaf_template[label].known) to_manage_ |= manage(parent, label);
    }
  }
}

// Takes capacity from leaves with no application, and gives it to those that have waited longest. Returns whether any
// changed.
bool Catalog::manage(QueueEntry& parent, std::size_t label) {
  std::vector<QueueEntry*> idle;
  std::vector<std::pair<TimeMs, QueueEntry*>> waiting;
  for (const QueueId child : parent.children) {
    QueueEntry& leaf = queues_[child];
    if (leaf.origin != Creation::kManaged) continue;
    if (leaf.shares[label].granted) {
      if (!owner_->has_applications(leaf)) idle.push_back(&leaf);
    } else if (const TimeMs since_ms = owner_->oldest_submission_ms(leaf); since_ms != kNever) {
      waiting.emplace_back(since_ms, &leaf);
    }
  }
  const float each = parent.leaf_template[label].absolute_capacity;
  float freed = 0;
  for (std::size_t count = 0; count < idle.size(); ++count) freed += each;
  const float spare = parent.shares[label].absolute_capacity - parent.granted[label] + freed + kSlack;
  const double places = each > 0 ? std::floor(std::max(spare, 0.0F) / each) : 0;
  std::ranges::stable_sort(waiting, {}, [](const auto& entry) { return entry.first; });
  waiting.resize(static_cast<std::size_t>(std::min(places, static_cast<double>(waiting.size()))));

  for (QueueEntry* leaf : idle) {
    entitle(*leaf, label, false);
    leaf->shares.front().least = {};
    owner_->entitled(*leaf);
  }
  for (QueueEntry* leaf : std::views::values(waiting)) {
    entitle(*leaf, label, true);
    owner_->entitled(*leaf);
  }
  return !idle.empty() || !waiting.empty();
}

// A queue goes once it has been found empty twice in a row, if nothing was submitted to it for a whole period.
void Catalog::delete_idle_queues(TimeMs now_ms) {
  std::vector<QueueEntry*> due;
  for (QueueEntry& queue : queues_) {
    if (!queue.live || queue.origin != Creation::kFlexible) continue;
    const bool empty =
        (queue.leaf ? !owner_->has_applications(queue) : queue.children.empty()) &&
        with_templates_->get_bool(capacity_key(queue.path, "auto-queue-creation-v2.queue-auto-removal.enable"), true);
    if (empty && queue.marked_for_deletion) due.push_back(&queue);
    queue.marked_for_deletion = empty && !queue.marked_for_deletion;
  }
  for (QueueEntry* queue : due) {
    const TimeMs last_ms = queue->last_submission_ms;
    if (last_ms == kNoTime || now_ms - last_ms >= settings_.queue_expiry_ms + kSecondMs) remove(*queue);
  }
}

void Catalog::remove(QueueEntry& queue) {
  QueueEntry& parent = queues_[queue.parent];
  queue.live = false;
  --flexible_queues_;
  by_path_.erase(queue.path);
  by_name_[queue.name].erase(queue.id);
  deleted_[{queue.parent, queue.name, queue.leaf}] = queue.id;
  std::erase(parent.children, queue.id);
  update(parent);
  owner_->deleted(queue);
  owner_->updated(parent);
}

}  // namespace yardage
