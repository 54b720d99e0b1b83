#include "sched/fair/preemption.h"

#include "sched/java_heap.h"

namespace yardage::fair {

template <std::size_t N>
Preemption<N>::Preemption(const FairPreemption& settings, const Topology& topology, Books<N>& books)
    : settings_(settings),
      topology_(topology),
      books_(books),
      victims_(topology, books),
      claimed_(topology.node_count()) {}

template <std::size_t N>
void Preemption<N>::add(App<N>& app) {
  const auto own = settings_.takes_masters_of_queue.find(app.leaf->path);
  const bool takes_master = own == settings_.takes_masters_of_queue.end() ? settings_.takes_masters : own->second;
  tenants_.resize(std::max<std::size_t>(tenants_.size(), app.id + 1));
  tenants_[app.id] = std::make_unique<Tenant<N>>(&app, RequestOrder(topology_), !takes_master, books_.now_ms());
}

template <std::size_t N>
Tenant<N>* Preemption<N>::find(AppId app, std::uint32_t attempt) {
  Tenant<N>* tenant = tenants_[app].get();
  return tenant != nullptr && tenant->app->attempt == attempt ? tenant : nullptr;
}

template <std::size_t N>
void Preemption<N>::granted(const Decision& grant) {
  Tenant<N>& tenant = *tenants_[grant.container.app];
  const Key<N>& key = tenant.app->asks[grant.key];
  victims_.add({&tenant, &tenant.holdings.add(grant)});
  tenant.requests.granted(key, grant.container.node);
  std::erase_if(victims_.claims(grant.container.node), [&](Claim& claim) {
    if (claim.app == tenant.app->id && claim.attempt == tenant.app->attempt)
      claim.room -= min_each(claim.room, key.size);
    return claim.room == Vec{};
  });
}

template <std::size_t N>
void Preemption<N>::recovered(const Decision& grant) {
  Tenant<N>& tenant = *tenants_[grant.container.app];
  victims_.add({&tenant, &tenant.holdings.add(grant)});
}

template <std::size_t N>
void Preemption<N>::released(const Container& container) {
  Tenant<N>& tenant = *tenants_[container.app];
  victims_.remove({&tenant, tenant.holdings.find(container.number)});
  tenant.holdings.remove(container.number);
}

template <std::size_t N>
bool Preemption<N>::is_watching() const {
  const Tree<N>& tree = books_.tree();
  return settings_.utilization_threshold <
         Calculator<2>::ratio(Amounts<2>::from(tree.root().used), Amounts<2>::from(tree.policies().cluster()));
}

template <std::size_t N>
void Preemption<N>::look_for_starvation(Decisions& decisions) {
  // Not an order, and the least starved tends to come first, but it is Hadoop's.
  const auto compare = [](const Tenant<N>* left, const Tenant<N>* right) {
    return left->starvation().fits_in(right->starvation()) ? -1 : 1;
  };
  JavaHeap<Tenant<N>*, decltype(compare)> heap(compare);
  const TimeMs now_ms = books_.now_ms();
  for (Queue<N>* leaf : books_.tree().leaves()) {
    examine(*leaf, [&](Roll::Entry& entry) {
      entry.next_check_ms = entry.tenant->next_check_ms = now_ms + settings_.recheck_ms;
      heap.push(entry.tenant);
    });
  }
  while (!heap.empty()) {
    Tenant<N>& starved = *heap.pop();
    for (const auto& [tenant, holding] : victims_.choose_for(starved)) {
      sentences_.push_back({now_ms + settings_.wait_before_kill_ms, holding->container, tenant->app->attempt});
      claimed_.assign(holding->container.node, true);
      decisions.push_back(holding->decision(Decision::Kind::kWarn));
    }
  }
}

template <std::size_t N>
Preemption<N>::Roll& Preemption<N>::roll_of(const Queue<N>& leaf) {
  rolls_.resize(std::max<std::size_t>(rolls_.size(), leaf.id + 1));
  Roll& roll = rolls_[leaf.id];
  if (std::exchange(roll.disturbed_at, leaf.disturbed_at) == leaf.disturbed_at) return roll;
  roll.entries.clear();
  roll.short_of_minimum = false;
  for (const Lane<N>& lane : leaf.lanes) {
    const auto joined = std::ssize(roll.entries);
    for (const App<N>* app : lane.apps) {
      Tenant<N>* tenant = tenants_[app->id].get();
      roll.entries.emplace_back(tenant->next_check_ms, tenant);
      roll.short_of_minimum |= app->min_share_starvation != Vec{};
    }
    std::ranges::inplace_merge(roll.entries, roll.entries.begin() + joined, ByRank<App<N>>(),
                               [](const Roll::Entry& entry) { return entry.tenant->app; });
  }
  return roll;
}

// Calls `starved` once for each that is.
template <std::size_t N>
template <typename Starved>
void Preemption<N>::examine(Queue<N>& leaf, Starved&& starved) {
  Roll& roll = roll_of(leaf);
  const auto is_due = [now_ms = books_.now_ms()](const Roll::Entry& entry) { return entry.next_check_ms <= now_ms; };
  due_.clear();
  Vec short_of_fair;
  auto next = roll.entries.begin();
  for (; (next = std::find_if(next, roll.entries.end(), is_due)) != roll.entries.end(); ++next) {
    if (update_fair_share_starvation(*next->tenant) == Vec{}) break;
    starved(*due_.emplace_back(&*next));
    short_of_fair += next->tenant->fair_share_starvation;
  }
  Vec short_of_minimum = less_down_to_zero(min_share_starvation(leaf), short_of_fair);
  if (short_of_minimum == Vec{} && !roll.short_of_minimum) return;

  const std::size_t below_fair_share = due_.size();
  for (; next != roll.entries.end(); ++next) {
    if (is_due(*next)) due_.push_back(&*next);
  }
  for (std::size_t place = 0; place < due_.size(); ++place) {
    const Tenant<N>& tenant = *due_[place]->tenant;
    App<N>& app = *tenant.app;
    const bool takes_part = short_of_minimum != Vec{};
    Vec part;
    if (takes_part) {
      part = less_down_to_zero(app.demand - app.used, tenant.fair_share_starvation);
      // One that wants more than is left is given the excess, and not what is left.
      const bool exceeds = books_.tree().policies().less(leaf.settings.policy, short_of_minimum, part);
      if (exceeds) part = less_down_to_zero(part, short_of_minimum);
      short_of_minimum = exceeds ? Vec{} : less_down_to_zero(short_of_minimum, part);
    }
    if (std::exchange(app.min_share_starvation, part) != part) books_.tree().disturb(leaf);
    if (takes_part && place >= below_fair_share) starved(*due_[place]);
  }
}

template <std::size_t N>
Amounts<N> Preemption<N>::update_fair_share_starvation(Tenant<N>& tenant) {
  const App<N>& app = *tenant.app;
  const FairQueueSettings& queue = app.leaf->settings;
  const Vec due = min_each(Calculator<N>::scale(app.fair_share(), queue.fair_share_threshold), app.demand);
  const bool below = books_.tree().policies().below(queue.policy, app.used, due);
  if (!below) tenant.at_fair_share_ms = books_.now_ms();
  const bool starved = below && books_.now_ms() - tenant.at_fair_share_ms >= queue.fair_share_timeout_ms;
  return tenant.fair_share_starvation = starved ? less_down_to_zero(due, app.used) : Vec{};
}

template <std::size_t N>
Amounts<N> Preemption<N>::min_share_starvation(Queue<N>& leaf) {
  const Vec lacking = less_down_to_zero(min_each(leaf.minimum, leaf.demand), leaf.used);
  if (lacking == Vec{}) leaf.at_min_share_ms = books_.now_ms();
  return books_.now_ms() - leaf.at_min_share_ms < leaf.settings.min_share_timeout_ms ? Vec{} : lacking;
}

template <std::size_t N>
void Preemption<N>::kill_due(Decisions& decisions) {
  for (; next_kill_ms() <= books_.now_ms(); sentences_.pop_front()) {
    const Container container = sentences_.front().container;
    Tenant<N>* tenant = find(container.app, sentences_.front().attempt);
    const Holding* holding = tenant == nullptr ? nullptr : tenant->holdings.find(container.number);
    if (holding == nullptr) continue;
    const Decision& kill = decisions.emplace_back(holding->decision(Decision::Kind::kKill));
    const bool fetched = tenant->holdings.is_fetched(*holding);
    App<N>& app = *tenant->app;
    const Key<N>& key = app.asks[kill.key];
    released(container);
    books_.release(app, container.node, key.size);
    if (fetched) continue;

    books_.restore_ask(app, kill);
    const std::array<PlaceChange, 2> places = {{{container.node, 1}, {topology_.rack_of(container.node), 1}}};
    const Ask again{key.id,      key.priority, key.allocation_id,
                    key.size_id, key.count,    std::span(places).subspan(std::to_underlying(kill.locality))};
    tenant->requests.ask({&again, 1});
  }
}

template <std::size_t N>
bool Preemption<N>::is_claimed_by(NodeId node, const App<N>& app) const {
  return std::ranges::any_of(victims_.claims(node),
                             [&](const Claim& claim) { return claim.app == app.id && claim.attempt == app.attempt; });
}

template <std::size_t N>
void Preemption<N>::serve_claims(NodeId node, Allocator<N>& allocator, Decisions& decisions) {
  if (!claimed_.contains(node)) return;
  const std::size_t dropped = std::erase_if(victims_.claims(node), [&](const Claim& claim) {
    const Tenant<N>* tenant = find(claim.app, claim.attempt);
    return tenant == nullptr || !books_.is_starved(*tenant->app) ||
           (tenant->fair_share_starvation == Vec{} && tenant->app->min_share_starvation == Vec{});
  });
  if (dropped > 0) forget_searches();
  for (Claim claim : std::vector(victims_.claims(node))) {
    while (claim.room != Vec{}) {
      const std::optional<Vec> size = allocator.offer_first(*tenants_[claim.app]->app, node, decisions);
      if (!size) break;
      claim.room = less_down_to_zero(claim.room, *size);
    }
  }
  claimed_.assign(node, !victims_.claims(node).empty());
}

template class Preemption<2>;
template class Preemption<kMaxResourceTypes>;

}  // namespace yardage::fair
