#include "sched/capacity/preemption/queue_plan.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "sched/java_heap.h"
#include "sched/java_ids.h"

namespace yardage::capacity {
namespace {

// Hadoop stops only memory and vcores at zero.
Resources less_or_none(const Resources& whole, const Resources& part) {
  Resources rest = whole - part;
  for (const std::size_t type : {kMemory, kVcores}) rest[type] = std::max<std::int64_t>(rest[type], 0);
  return rest;
}

}  // namespace

QueuePlan::QueuePlan(const Inputs& inputs)
    : settings_(*inputs.scenario.capacity->preemption),
      arithmetic_(inputs.arithmetic),
      by_use_(settings_.user_limit_first && inputs.leaf.queue->ordering != AppOrdering::kFifo) {
  const QueueId leaf = inputs.leaf.queue->id;
  const std::vector<Census::Application> apps = inputs.census.applications(leaf, inputs.partition);
  if (apps.size() == 1) return;

  Resources room = Resources{} - inputs.leaf.to_take;
  for (const Census::Application& app : apps) {
    Owner& owner = owners_[app.user];
    entries_.push_back({app, &owner});
    owner.used += app.used + app.reserved;
    if (app.active) owner.masters += app.master;
  }
  for (auto& [user, owner] : owners_) {
    owner.limit = inputs.census.limit_among_all(leaf, inputs.partition, user) - owner.masters;
    room += owner.tasks();
  }
  find_ideals(inputs, room);
  find_spares(inputs);

  std::vector<Entry*> givers = last_first_;
  std::erase_if(givers, [&](const Entry* app) { return !arithmetic_.positive(app->spare); });
  for (Entry* taker : std::views::reverse(last_first_)) {
    if (!arithmetic_.positive(taker->wants)) continue;
    for (Entry* giver : givers) match(*taker, *giver);
  }
}

const QueuePlan::Owner* QueuePlan::owner(std::string_view user) const {
  const auto found = owners_.find(user);
  return found == owners_.end() ? nullptr : &found->second;
}

// Negative if the first is the more deserving. By use, this is not a consistent order when two users hold as much.
int QueuePlan::compare(const Entry& first, const Entry& second) const {
  if (!by_use_ && first.priority != second.priority) return first.priority > second.priority ? -1 : 1;
  if (by_use_ && first.owner == second.owner) return first.place < second.place ? -1 : 1;
  if (by_use_ && first.owner->tasks() != second.owner->tasks()) {
    return arithmetic_.less(first.owner->tasks(), second.owner->tasks()) ? -1 : 1;
  }
  return first.id < second.id ? -1 : 1;
}

// Hands out the queue's room from the most deserving application on, up to each user's limit. The applications pass
// through a hash set, a binary heap and a red-black tree, as Hadoop's do, since each leaves its mark on ties.
void QueuePlan::find_ideals(const Inputs& inputs, Resources room) {
  JavaHashSet<Entry*> set;
  set.reserve(std::ranges::count(entries_, false, &Entry::active));
  for (Entry& app : entries_) set.insert(attempt_hash(app.id, app.attempt), &app);
  const auto by_desert = [&](const Entry* first, const Entry* second) { return compare(*first, *second); };
  JavaHeap<Entry*, decltype(by_desert)> heap(by_desert);
  set.for_each([&](Entry* app) { heap.push(app); });
  const auto less_deserving = [&](const Entry* first, const Entry* second) { return compare(*second, *first) < 0; };
  std::multiset<Entry*, decltype(less_deserving)> tree(less_deserving);

  const std::size_t types = inputs.scenario.yarn.resource_names.size();
  while (!heap.empty()) {
    Entry& app = **tree.insert(heap.pop());
    if (!arithmetic_.positive(room) || (settings_.conservative_within && arithmetic_.lacks_any(room, types))) continue;
    Owner& owner = *app.owner;
    app.chosen = inputs.chosen_of(app.id);
    owner.chosen += app.chosen;
    if (!arithmetic_.less(owner.ideal, owner.limit)) continue;
    const Resources kept = app.used - app.running_master() - app.chosen;
    app.ideal = arithmetic_.lesser(room, arithmetic_.lesser(kept + app.pending, owner.limit - owner.ideal));
    owner.ideal += app.ideal;
    if (arithmetic_.less(kept, app.ideal)) app.wants = app.ideal - kept;
    room = less_or_none(room, app.ideal);
  }
  last_first_.assign(tree.begin(), tree.end());
}

void QueuePlan::find_spares(const Inputs& inputs) {
  const Resources most = Arithmetic::scale(inputs.leaf.guarantee, settings_.queue_share);
  Resources left = arithmetic_.lesser(
      arithmetic_.less(inputs.leaf.to_take, most) ? most - inputs.leaf.to_take : Resources{}, inputs.budget);
  for (Entry* app : last_first_) {
    if (!arithmetic_.positive(left) || !arithmetic_.positive(app->used)) continue;
    Resources beyond = less_or_none(less_or_none(app->used - app->ideal, app->chosen), app->running_master());
    if (settings_.user_limit_first) beyond = less_or_none(beyond, inputs.scenario.yarn.minimum_allocation);
    app->spare = arithmetic_.lesser(arithmetic_.greater(beyond, {}), left);
    left = less_or_none(left, app->spare);
  }
}

// A user's application takes from the same user's of lower priority, and from other users who are over their limit.
void QueuePlan::match(Entry& taker, Entry& giver) const {
  Owner& owner = *giver.owner;
  const bool same_user = taker.owner == giver.owner;
  const bool over_limit = arithmetic_.less(owner.limit, owner.tasks());
  if (same_user ? giver.priority >= taker.priority : settings_.user_limit_first && !over_limit) return;
  if (!arithmetic_.less(giver.to_take, giver.spare) || taker.wants == Resources{}) return;

  Resources available = giver.spare - giver.to_take;
  if (!same_user && over_limit && giver.priority == taker.priority) {
    const Resources beyond_limit = owner.drained ? Resources{} : owner.tasks() - owner.chosen - owner.limit;
    if (arithmetic_.less(beyond_limit, available)) {
      owner.drained = true;
      available = beyond_limit;
    }
  }
  if (!arithmetic_.positive(available)) return;
  const Resources moved = arithmetic_.lesser(taker.wants, available);
  taker.wants -= moved;
  giver.to_take += moved;
}

}  // namespace yardage::capacity
