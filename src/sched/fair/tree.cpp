#include "sched/fair/tree.h"

#include <cmath>
#include <format>

#include "base/words.h"
#include "sched/java_hash.h"

namespace yardage::fair {
namespace {

// Each step of a walk looks at every lane.
constexpr std::ptrdiff_t kMostSizedLanes = 8;

// Takes in a new rank. The neighbours usually still fit.
template <typename Member>
void reorder(Line<Member>& line, Member& member) {
  const auto next = std::next(member.place);
  const bool too_early = next != line.end() && (*next)->rank < member.rank;
  if (too_early || (member.place != line.begin() && member.rank < (*std::prev(member.place))->rank)) {
    member.place = line.insert(line.extract(member.place));
  }
}

}  // namespace

template <std::size_t N>
Tree<N>::Tree(const Scenario& scenario, const Topology& topology)
    : settings_(*scenario.fair),
      types_(scenario.yarn.resource_names.size()),
      policies_(Vec::from(topology.total())),
      root_(&add("root", settings_.queues.at("root"), nullptr, 0)) {
  // Hadoop creates leaves and then parents, each in the order of a hash set. Ties in preemption go by that.
  for (const bool leaf : {true, false}) {
    JavaHashSet<const std::string*> paths;
    for (const std::string& path : settings_.listed) {
      if (settings_.queues.at(path).leaf == leaf) paths.insert(java_hash(path), &path);
    }
    // A queue that Hadoop cannot create has been warned of.
    paths.for_each([&](const std::string* path) { std::ignore = make(*path, leaf, 0); });
  }
}

template <std::size_t N>
Queue<N>* Tree<N>::find(std::string_view path) const {
  const auto found = queues_.find(path);
  return found == queues_.end() ? nullptr : found->second.get();
}

template <std::size_t N>
OrRefusal<Queue<N>*> Tree<N>::make(const std::string& path, bool leaf, TimeMs now_ms) {
  if (Queue<N>* queue = find(path)) {
    if (queue->is_leaf() == leaf) return queue;
    return std::unexpected(std::format(
        "Queue {} is a {}", path, leaf ? "parent, and only leaf queues take jobs" : "leaf, and can have no children"));
  }
  const std::string_view name = std::string_view(path).substr(path.rfind('.') + 1);
  if (name.empty() || name != trimmed(name))
    return std::unexpected(std::format("'{}' is not a valid queue name", path));
  if (std::cmp_greater(std::ranges::count(path, '.'), kMaxQueueDepth) || known_.size() >= kMaxQueueCount) {
    return std::unexpected(std::format("Its queue would pass the limit of {} levels or {}", kMaxQueueDepth,
                                       count_of(kMaxQueueCount, "queue")));
  }
  const OrRefusal<Queue<N>*> parent = make(path.substr(0, path.rfind('.')), false, now_ms);
  if (!parent) return parent;

  const auto listed = settings_.queues.find(path);
  FairQueueSettings settings =
      listed != settings_.queues.end() ? listed->second : settings_.unlisted_under((*parent)->settings);
  settings.leaf = leaf;
  if (!allows_child((*parent)->settings.policy, settings.policy) || (!leaf && settings.policy == FairPolicy::kFifo)) {
    return std::unexpected(
        std::format("Queue {} cannot be created with its scheduling policy under that of {}", path, (*parent)->path));
  }
  return &add(path, settings, *parent, now_ms);
}

template <std::size_t N>
Queue<N>& Tree<N>::add(const std::string& path, const FairQueueSettings& settings, Queue<N>* parent, TimeMs now_ms) {
  Queue<N>& queue = *(queues_[path] = std::make_unique<Queue<N>>());
  const auto [id, added] = ids_.try_emplace({path, settings.leaf}, static_cast<QueueId>(known_.size()));
  if (added) known_.push_back({path, parent == nullptr ? kNoQueue : parent->id, settings.leaf});
  queue.id = id->second;
  queue.rank.name = queue.path = path;
  queue.settings = settings;
  queue.listed = settings_.queues.contains(path);
  unlisted_ += !queue.listed;
  queue.parent = parent;
  queue.minimum = Vec::from(settings.minimum);
  queue.maximum = max_each(Vec::from(settings.maximum.of(Resources::from(policies_.cluster()))), queue.minimum);
  queue.left = queue.maximum;
  queue.capped = queue.maximum != Vec::filled(kUnbounded);
  queue.capped_on_path = queue.capped || (parent != nullptr && parent->capped_on_path);
  queue.at_min_share_ms = now_ms;
  if (settings.leaf) leaves_.push_back(&queue);
  if (parent != nullptr) {
    parent->children.push_back(&queue);
    set_weight(queue, settings.weight);
    if (parent->erratic) disturb(*parent);
  }
  return queue;
}

template <std::size_t N>
Queue<N>& Tree<N>::add_reservation_queue(Queue<N>& plan, TimeMs now_ms) {
  FairQueueSettings settings = plan.children.front()->settings;
  settings.weight = 0;
  Queue<N>& queue = add(std::format("{}.reservation-{}", plan.path, known_.size()), settings, &plan, now_ms);
  queue.listed = true;
  --unlisted_;
  return queue;
}

template <std::size_t N>
void Tree<N>::set_weight(Queue<N>& queue, float weight) {
  queue.weight = weight;
  // These divide zero by zero.
  queue.parent->erratic |=
      queue.parent->settings.policy == FairPolicy::kDominant && (weight == 0 || (N > 2 && queue.minimum != Vec{}));
  refile(queue);
}

template <std::size_t N>
void Tree<N>::prune(Queue<N>& parent) {
  std::erase_if(parent.children, [&](Queue<N>* child) {
    prune(*child);
    if (child->listed || !child->children.empty() || !child->runnable.empty() || !child->parked.empty()) return false;
    std::erase(leaves_, child);
    deleted_.push_back(std::move(queues_.extract(child->path).mapped()));
    --unlisted_;
    // Where ranks are no order, even an idle queue bears on that of its siblings.
    if (parent.erratic) disturb(parent);
    return true;
  });
}

template <std::size_t N>
void Tree<N>::add_usage(App<N>& app, const Vec& change) {
  app.used += change;
  for (Queue<N>* queue = app.leaf; queue != nullptr; queue = queue->parent) {
    queue->used += change;
    if (queue->capped) queue->left -= change;
    refile(*queue);
  }
  refile(app);
}

template <std::size_t N>
void Tree<N>::refile(Queue<N>& queue) {
  if (queue.parent == nullptr) return;
  policies_.rank(queue.parent->settings.policy, queue);
  if (queue.apps_in_line > 0) queue.parent->waiting.reorder(queue, ByRank<Queue<N>>());
}

template <std::size_t N>
Lane<N>& Tree<N>::lane_for(const App<N>& app) {
  std::optional<Vec> size = app.asks.outstanding().size() == 1 ? std::optional(app.asks.first().size) : std::nullopt;
  const auto suits = [&](const Lane<N>& lane) { return lane.size == size && lane.masters == app.awaits_master; };
  if (app.lane != nullptr && suits(*app.lane)) return *app.lane;
  std::vector<Lane<N>>& lanes = app.leaf->lanes;
  if (const auto own = std::ranges::find_if(lanes, suits); own != lanes.end()) return *own;
  if (size) {
    const auto idle = std::ranges::find_if(lanes, [](const Lane<N>& lane) { return lane.size && lane.apps.empty(); });
    if (idle != lanes.end()) return *idle = {app.awaits_master, size};
    if (std::ranges::count_if(lanes, [](const Lane<N>& lane) { return lane.size.has_value(); }) == kMostSizedLanes)
      size.reset();
    if (const auto mixed = std::ranges::find_if(lanes, suits); mixed != lanes.end()) return *mixed;
  }
  // With the two that take any size, for masters and for the rest.
  lanes.reserve(kMostSizedLanes + 2);
  check(lanes.size() < lanes.capacity(), "lanes never move");
  return lanes.emplace_back(app.awaits_master, size);
}

template <std::size_t N>
void Tree<N>::refile(App<N>& app) {
  Queue<N>& leaf = *app.leaf;
  disturb(leaf);
  const bool in_line = app.runnable && !app.asks.empty() && app.demand != app.used;
  Lane<N>* lane = in_line ? &lane_for(app) : nullptr;
  const bool without_demand = in_line && app.demand.memory_mb() == 0;
  leaf.in_line_without_demand += without_demand - std::exchange(app.in_line_without_demand, without_demand);
  if (in_line) policies_.rank(leaf.settings.policy, app);
  if (lane == app.lane) {
    if (in_line) reorder(lane->apps, app);
    return;
  }
  if (app.lane != nullptr) app.lane->apps.erase(app.place);
  // Those that await a master mostly come in order.
  if (in_line) app.place = lane->masters ? lane->apps.insert(lane->apps.end(), &app) : lane->apps.insert(&app);
  count_in_line(leaf, in_line - (std::exchange(app.lane, lane) != nullptr));
}

template <std::size_t N>
void Tree<N>::count_in_line(Queue<N>& leaf, std::int32_t change) {
  for (Queue<N>* queue = &leaf; queue != nullptr; queue = queue->parent) {
    const bool waited = queue->apps_in_line > 0;
    queue->apps_in_line += change;
    if (queue->parent == nullptr || waited == (queue->apps_in_line > 0)) continue;
    if (waited) {
      queue->parent->waiting.erase(*queue);
    } else {
      queue->parent->waiting.insert(*queue, ByRank<Queue<N>>());
    }
  }
}

template <std::size_t N>
Amounts<N> Tree<N>::master_limit(const Queue<N>& leaf, const Vec& spare) const {
  if (std::abs(leaf.settings.master_share + 1) < 0.0001) return Vec::filled(kUnbounded);
  Vec limit;
  for (std::size_t type = 0; type < types_; ++type) {
    const std::int64_t base = leaf.share[type] != 0 ? leaf.share[type] : std::min(spare[type], leaf.maximum[type]);
    limit[type] =
        static_cast<std::int64_t>(std::ceil(static_cast<double>(base) * std::max(leaf.settings.master_share, -1.0F)));
  }
  return limit;
}

template <std::size_t N>
bool Tree<N>::master_fits(const Queue<N>& leaf, const Vec& size, const Vec& spare, Band<N>& band) const {
  const Vec wanted = leaf.masters_used + size;
  const Vec limit = master_limit(leaf, spare);
  for (std::size_t type = 0; type < types_; ++type) {
    if (leaf.share[type] != 0 && wanted[type] > limit[type]) return false;
  }
  const double share = leaf.settings.master_share;
  for (std::size_t type = 0; type < types_ && std::abs(share + 1) >= 0.0001; ++type) {
    if (leaf.share[type] != 0) continue;
    const auto spare_for = [&](std::int64_t amount) {
      return static_cast<std::int64_t>(std::clamp(static_cast<double>(amount) / share, 0.0, 0x1p61));
    };
    // One either way allows for rounding.
    band.keep_side(type, spare[type], share > 0 ? spare_for(wanted[type] - 1) - 1 : 0,
                   share > 0 ? spare_for(wanted[type]) + 2 : kUnbounded);
  }
  return wanted.fits_in(limit);
}

template <std::size_t N>
void Tree<N>::audit(const Vec& taken_on_nodes) const {
  check(root().used == taken_on_nodes, "the queues hold what the nodes have given out");
  for (const auto& [path, queue] : queues_) {
    Vec used;
    for (const Queue<N>* child : queue->children) used += child->used;
    for (const App<N>* app : queue->runnable) used += app->used;
    check(used == queue->used, "a queue holds what its children or applications hold");
    check(!queue->capped || queue->left == queue->maximum - used, "a queue knows what its maximum leaves");
    check(!maxima_hold_ || queue->used.fits_in(queue->maximum), "a queue stays within its maximum");
  }
}

template class Tree<2>;
template class Tree<kMaxResourceTypes>;

}  // namespace yardage::fair
