#include "sched/capacity/tree.h"

#include <cmath>
#include <format>
#include <numbers>
#include <ranges>

#include "base/error.h"

namespace yardage::capacity {
namespace {

constexpr auto kServedBefore = [](const auto* left, const auto* right) {
  // With no branch, since none could be predicted.
  const bool by_use = (left->use < right->use) | ((left->use == right->use) & (left->tie_break < right->tie_break));
  return static_cast<bool>((left->tier < right->tier) | ((left->tier == right->tier) & by_use));
};

}  // namespace

template <std::size_t N>
Tree<N>::Tree(const Catalog& catalog, const Topology& topology, const Vec& minimum)
    : topology_(topology),
      queues_(topology.partitions().size()),
      catalog_(catalog),
      maxima_hold_(topology.partitions().size() == 1) {
  for (const Partition& partition : topology.partitions())
    calculators_.emplace_back(Vec::from(partition.total), minimum);
  for (QueueId id = 0; id < catalog.count(); ++id) link(catalog[id]);
  for (QueueId id = catalog.count(); id-- > 0;) list_leaves(queue(id));
  take_shares(catalog[0]);
}

template <std::size_t N>
void Tree<N>::link(const QueueEntry& entry) {
  leaves_.resize(catalog_.count());
  leaves_[entry.id] = entry.leaf ? std::make_unique<Leaf<N>>(entry, calculators_) : nullptr;
  for (PartitionId partition = 0; partition < partitions(); ++partition) {
    queues_[partition].resize(catalog_.count());
    Queue<N>& added = queue(entry.id, partition) = {
        .leaf = leaves_[entry.id].get(), .home = &queue(entry.id), .partition = partition, .settings = &entry};
    if (entry.parent == kNoQueue) continue;
    added.parent = &queue(entry.parent, partition);

    if (entry.leaf) added.leaf->in[partition].queue = &added;
    for (Queue<N>* above = &added; entry.leaf && above != nullptr; above = above->parent) {
      std::vector<Queue<N>*>& path = added.leaf->in[partition].path;
      path.insert(path.begin(), above);
    }
  }
}

// Its children's lists are up to date.
template <std::size_t N>
void Tree<N>::list_leaves(Queue<N>& queue) {
  queue.leaves.clear();
  if (queue.leaf != nullptr) queue.leaves.push_back(queue.leaf);
  for (const QueueId child : queue.settings->children) {
    std::ranges::copy(this->queue(child).leaves, std::back_inserter(queue.leaves));
  }
}

template <std::size_t N>
void Tree<N>::add(const QueueEntry& entry) {
  maxima_hold_ = false;
  link(entry);
  for (Queue<N>* above = &queue(entry.id); above != nullptr; above = above->parent) list_leaves(*above);
}

template <std::size_t N>
void Tree<N>::remove(const QueueEntry& entry) {
  for (PartitionId partition = 0; partition < partitions(); ++partition) {
    Queue<N>& gone = queue(entry.id, partition);
    if (std::exchange(gone.listed, false)) gone.parent->children.erase(gone);
  }
  for (Queue<N>* above = &queue(entry.parent); above != nullptr; above = above->parent) list_leaves(*above);
}

template <std::size_t N>
void Tree<N>::take_shares(const QueueEntry& entry) {
  for (const QueueId child : entry.children) take_shares(catalog_[child]);
  if (entry.leaf) leaf(entry.id).users.take_shares();
  for (PartitionId partition = 0; partition < partitions(); ++partition) {
    Queue<N>& own = queue(entry.id, partition);
    const Share& share = entry.shares[partition];
    const Calculator<N>& calculator = calculators_[partition];
    own.guarantee = Vec::from(share.guarantee);
    own.maximum = Vec::from(share.maximum);
    own.capped = own.maximum != calculator.cluster();
    own.yardstick =
        share.absolute_capacity == 0 ? calculator.cluster() : calculator.greater(own.guarantee, calculator.minimum());
    rank_children(own);
  }
}

// Queues that may not use the label come last, and before them those with no guarantee. Where priorities count, they
// do so among the queues on one side of their guarantee. Ties go to the larger claim, and then by the list.
template <std::size_t N>
void Tree<N>::rank_children(Queue<N>& parent) {
  const auto share = [&](const Queue<N>* child) -> const Share& { return child->settings->shares[parent.partition]; };
  const auto tier = [&](const Queue<N>* child, bool over) {
    const bool by_priority = parent.settings->serves_by_priority;
    return std::tuple(!child->settings->may_use(topology_.partitions()[parent.partition].label),
                      share(child).absolute_capacity == 0, by_priority && over,
                      by_priority ? -std::int64_t{child->settings->priority} : 0);
  };
  std::vector<Queue<N>*> all;
  std::vector<decltype(tier(nullptr, false))> tiers;
  for (const QueueId id : parent.settings->children) {
    const Queue<N>* child = all.emplace_back(&queue(id, parent.partition));
    tiers.insert(tiers.end(), {tier(child, false), tier(child, true)});
  }
  std::ranges::sort(tiers);
  std::ranges::stable_sort(all, std::greater(), [&](const Queue<N>* child) {
    return std::pair(share(child).least, share(child).least == Resources{} ? share(child).absolute_capacity : 0);
  });
  for (std::uint32_t place = 0; Queue<N>* child : all) {
    child->tie_break = place++;
    child->tier_under = std::ranges::lower_bound(tiers, tier(child, false)) - tiers.begin();
    child->tier_over = std::ranges::lower_bound(tiers, tier(child, true)) - tiers.begin();
    measure(*child);
    child->listed = belongs_in_list(*child);
  }
  std::ranges::sort(all, kServedBefore);
  parent.children.clear();
  for (Queue<N>* child : all) {
    if (child->listed) parent.children.insert(*child, kServedBefore);
  }
}

template <std::size_t N>
void Tree<N>::count_keys(const Leaf<N>& leaf, PartitionId partition, std::int32_t change) {
  for (Queue<N>* queue : leaf.path(partition)) {
    queue->outstanding_keys += change;
    if (queue->parent == nullptr || queue->listed == belongs_in_list(*queue)) continue;
    queue->listed = !queue->listed;
    if (queue->listed) {
      measure(*queue);
      queue->parent->children.insert(*queue, kServedBefore);
    } else {
      queue->parent->children.erase(*queue);
    }
  }
}

template <std::size_t N>
void Tree<N>::measure(Queue<N>& queue) const {
  queue.use = queue.used == Vec{} ? 0 : calculators_[queue.partition].share_ratio(queue.used, queue.yardstick);
  queue.tier = queue.use < 1 ? queue.tier_under : queue.tier_over;
}

template <std::size_t N>
void Tree<N>::reorder(Queue<N>& queue) const {
  measure(queue);
  queue.parent->children.reorder(queue, kServedBefore);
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
  Vec granted;
  for (const Queue<N>& queue : std::views::join(queues_)) {
    if (queue.parent == nullptr) granted += queue.used - queue.reserved;
    Vec used = queue.leaf != nullptr ? queue.leaf->users.total_used(queue.partition) : Vec{};
    for (const QueueId child : queue.settings->children) used += queues_[queue.partition][child].used;
    check(used == queue.used, "a queue holds what its children or users hold");
    check(!maxima_hold_ || queue.used.fits_in(queue.maximum), "a queue stays within its maximum");
    check(std::ranges::is_sorted(queue.children, kServedBefore), "sibling queues are in order");
  }
  check(granted == taken_on_nodes, "the queues hold what the nodes have given out");
}

template class Tree<1>;
template class Tree<2>;
template class Tree<kMaxResourceTypes>;

}  // namespace yardage::capacity
