#include "sched/capacity/tree.h"

#include <cmath>
#include <format>
#include <numbers>

#include "base/error.h"

namespace yardage::capacity {
namespace {

template <std::size_t N>
bool served_before(const Queue<N>* left, const Queue<N>* right) {
  if (left->tier != right->tier) return left->tier < right->tier;
  return left->use != right->use ? left->use < right->use : left->tie_break < right->tie_break;
}

}  // namespace

template <std::size_t N>
Tree<N>::Tree(const CapacitySettings& settings, const Calculator<N>& calculator)
    : settings_(settings), calculator_(calculator), queues_(settings.queues.size()) {
  add_queue(0);
}

template <std::size_t N>
void Tree<N>::add_queue(QueueId id) {
  Queue<N>& queue = queues_[id];
  const QueueSettings& settings = settings_.queues[id];
  const Vec& cluster = calculator_.cluster();
  queue.settings = &settings;
  queue.guarantee = id == 0 ? cluster : calculator_.scale(cluster, settings.absolute_capacity);
  queue.maximum = id == 0 ? cluster : calculator_.scale(cluster, settings.absolute_maximum);
  queue.capped = queue.maximum != cluster;
  queue.yardstick =
      settings.absolute_capacity == 0 ? cluster : calculator_.greater(queue.guarantee, calculator_.minimum());

  for (const QueueId child : settings.children) {
    queues_[child].parent = &queue;
    queue.children.push_back(&queues_[child]);
    add_queue(child);
  }
  set_tiers(queue);
  std::ranges::stable_sort(queue.children, std::greater(),
                           [](const Queue<N>* child) { return child->settings->absolute_capacity; });
  for (std::uint32_t place = 0; Queue<N>* child : queue.children) child->tie_break = place++;
  std::ranges::sort(queue.children, served_before<N>);
  for (std::uint32_t place = 0; Queue<N>* child : queue.children) child->place = place++;
  if (!settings.children.empty() || id == 0) return;

  Leaf<N>& leaf = *leaves_.emplace_back(std::make_unique<Leaf<N>>(queue, calculator_));
  queue.leaf = &leaf;
  for (Queue<N>* above = &queue; above != nullptr; above = above->parent) {
    leaf.path.insert(leaf.path.begin(), above);
    above->leaves.push_back(&leaf);
  }
  leaf.known_limit = cluster;
  for (const Queue<N>* above : leaf.path) {
    if (above != &queue)
      leaf.known_limit = calculator_.round_down(calculator_.lesser(leaf.known_limit, above->maximum));
  }
}

// Queues with no guarantee come last. Where priorities count, they do so among the queues on one side of their
// guarantee.
template <std::size_t N>
void Tree<N>::set_tiers(Queue<N>& parent) {
  const auto tier = [&](const Queue<N>* child, bool over) {
    const bool by_priority = parent.settings->serves_by_priority;
    return std::tuple(child->settings->absolute_capacity == 0, by_priority && over,
                      by_priority ? -std::int64_t{child->settings->priority} : 0);
  };
  std::vector<decltype(tier(nullptr, false))> tiers;
  for (const Queue<N>* child : parent.children) tiers.insert(tiers.end(), {tier(child, false), tier(child, true)});
  std::ranges::sort(tiers);
  for (Queue<N>* child : parent.children) {
    child->tier = child->tier_under = std::ranges::lower_bound(tiers, tier(child, false)) - tiers.begin();
    child->tier_over = std::ranges::lower_bound(tiers, tier(child, true)) - tiers.begin();
  }
}

template <std::size_t N>
void Tree<N>::reorder(Queue<N>& queue) const {
  queue.use = queue.used == Vec{} ? 0 : calculator_.share_ratio(queue.used, queue.yardstick);
  queue.tier = queue.use < 1 ? queue.tier_under : queue.tier_over;
  std::vector<Queue<N>*>& siblings = queue.parent->children;
  const auto swap_with = [&](std::uint32_t other) {
    std::swap(siblings[queue.place], siblings[other]);
    siblings[queue.place]->place = queue.place;
    queue.place = other;
  };
  while (queue.place > 0 && served_before(&queue, siblings[queue.place - 1])) swap_with(queue.place - 1);
  while (queue.place + 1 < siblings.size() && served_before(siblings[queue.place + 1], &queue)) {
    swap_with(queue.place + 1);
  }
}

template <std::size_t N>
Rank Tree<N>::first_rank(const App<N>& app) {
  if (app.leaf->ordering == AppOrdering::kFifo) {
    return {.weight = -static_cast<double>(app.priority), .app = app.id};
  }
  return {.submit_ms = app.submit_ms, .without_demand = true, .app = app.id};
}

template <std::size_t N>
void Tree<N>::rerank(Leaf<N>& leaf) {
  const bool by_size = leaf.ordering == AppOrdering::kFairBySize;
  for (App<N>* app : leaf.to_rerank) {
    const std::int64_t demand_mb = app->used_mb + app->pending_mb;
    Rank rank{static_cast<double>(app->used_mb), app->submit_ms, demand_mb == 0, app->id};
    if (by_size && app->used_mb != 0) rank.weight /= std::log1p(static_cast<double>(demand_mb)) / std::numbers::ln2;
    leaf.active.move(*app, rank);
    if (!app->asks.empty()) leaf.asking.move(*app, rank);
    app->rank = rank;
    app->to_rerank = false;
  }
  leaf.to_rerank.clear();
}

template <std::size_t N>
void Tree<N>::audit(const Vec& taken_on_nodes) const {
  check(root().used - root().reserved == taken_on_nodes, "the queues hold what the nodes have given out");
  for (const Queue<N>& queue : queues_) {
    Vec used = queue.leaf != nullptr ? queue.leaf->users.total_used() : Vec{};
    for (const Queue<N>* child : queue.children) used += child->used;
    check(used == queue.used, "a queue holds what its children or users hold");
    check(queue.used.fits_in(queue.maximum), "a queue stays within its maximum");
    check(std::ranges::is_sorted(queue.children, served_before<N>), "sibling queues are in order");
  }
}

OrRefusal<QueueId> find_leaf(const CapacitySettings& settings, std::string_view name) {
  std::vector<QueueId> matches;
  const auto collect = [&](auto field, std::string_view wanted) {
    if (!matches.empty()) return;
    for (QueueId id = 0; id < settings.queues.size(); ++id) {
      if (settings.queues[id].*field == wanted) matches.push_back(id);
    }
  };
  collect(&QueueSettings::path, name);
  collect(&QueueSettings::name, name);
  collect(&QueueSettings::path, std::format("root.{}", name));

  if (matches.empty()) return std::unexpected(std::format("The configuration has no queue '{}'", name));
  const QueueSettings& queue = settings.queues[matches.front()];
  if (matches.size() > 1) {
    return std::unexpected(std::format("The queue name '{}' is ambiguous: it could be {} or {}", name, queue.path,
                                       settings.queues[matches[1]].path));
  }
  if (!queue.children.empty() || matches.front() == 0) {
    return std::unexpected(std::format("Queue {} is a parent, and only leaf queues take jobs", queue.path));
  }
  return matches.front();
}

template class Tree<1>;
template class Tree<2>;
template class Tree<kMaxResourceTypes>;

}  // namespace yardage::capacity
