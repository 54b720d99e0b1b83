#include "sched/fair/victims.h"

#include <cmath>
#include <limits>
#include <set>

namespace yardage::fair {
namespace {

// The same containers are asked for on a host, on its rack and anywhere. Only the level that comes first counts.
class Levels {
 public:
  bool counts(PlaceId place, const Topology& topology) {
    if (place == RequestOrder::kAnywhere) return anywhere_ |= racks_.empty();
    const bool host = place < topology.node_count();
    return !anywhere_ && racks_.try_emplace(host ? topology.rack_of(place) : place, host).first->second == host;
  }

 private:
  bool anywhere_ = false;
  std::map<PlaceId, bool> racks_;  // Whether each was first met through one of its hosts.
};

// Only those are preempted for, and memory alone says how many.
template <std::size_t N>
float whole_containers(const Amounts<N>& starvation, const Amounts<N>& size) {
  return std::floor(Calculator<1>::ratio({starvation.memory_mb()}, {size.memory_mb()}));
}

}  // namespace

template <std::size_t N>
Victims<N>::Victims(const Topology& topology, Books<N>& books)
    : topology_(topology), books_(books), residents_(topology.node_count()), claims_(topology.node_count()) {
  JavaHashSet<NodeId> nodes;
  for (NodeId node = 0; node < topology.node_count(); ++node) nodes.insert(node_hash(topology.node(node).host), node);
  node_order_ = nodes.in_order();
}

template <std::size_t N>
void Victims<N>::add(const Resident& resident) {
  const Container& container = resident.holding->container;
  forget_searches();
  residents_[container.node].insert(container_hash(container, resident.tenant->app->attempt), resident);
}

template <std::size_t N>
void Victims<N>::remove(const Resident& resident) {
  const Container& container = resident.holding->container;
  forget_searches();
  residents_[container.node].erase(container_hash(container, resident.tenant->app->attempt), resident);
  if (resident.holding->warned()) resident.tenant->doomed -= resident.size();
}

template <std::size_t N>
std::vector<typename Victims<N>::Need> Victims<N>::needs_of(const Tenant<N>& starved) const {
  std::vector<Need> needs;
  std::map<std::pair<std::int32_t, Vec>, Levels> levels;
  Vec left = starved.starvation();
  for (const auto& [id, place] : starved.requests.requests()) {
    if (left == Vec{}) break;
    const Key<N>& key = starved.app->asks[id];
    if (!levels[{key.priority, key.size}].counts(place, topology_)) continue;
    const std::int32_t wanted = place == RequestOrder::kAnywhere ? key.count : key.places->count(place).value_or(0);
    const float fit = whole_containers(left, key.size);
    if (fit == 0) continue;
    const Need& need = needs.emplace_back(key.size, place, static_cast<std::int32_t>(std::min<double>(fit, wanted)));
    left = less_down_to_zero(left, need.size * need.count);
  }
  return needs;
}

template <std::size_t N>
std::vector<typename Victims<N>::Resident> Victims<N>::choose_for(Tenant<N>& starved) {
  std::vector<Resident> marked;
  if (std::exchange(reservation_changes_, books_.reservation_changes()) != books_.reservation_changes())
    forget_searches();
  const bool has_hope = starved.requests.any_key([&](KeyId key, bool names_places) {
    const Vec& size = starved.app->asks[key].size;
    return whole_containers(starved.starvation(), size) != 0 &&
           (names_places || !std::ranges::contains(hopeless_, size));
  });
  if (!has_hope) return marked;
  for (const Need& need : needs_of(starved)) {
    const bool anywhere = need.place == RequestOrder::kAnywhere;
    if (anywhere && std::ranges::contains(hopeless_, need.size)) continue;
    for (std::int32_t found = 0; found < need.count; ++found) {
      const std::optional<Choice> choice = best_for(need);
      if (!choice || choice->residents.empty()) {
        if (anywhere) hopeless_.push_back(need.size);
        break;
      }
      mark(*choice, *starved.app, marked);
    }
  }
  return marked;
}

template <std::size_t N>
std::optional<typename Victims<N>::Choice> Victims<N>::best_for(const Need& need) const {
  const auto any = [](NodeId /*node*/) { return true; };
  if (need.place == RequestOrder::kAnywhere) return best_among(node_order_, need.size, any);
  const bool host = need.place < topology_.node_count();
  std::optional<Choice> best =
      best_among(host ? std::span(&need.place, 1) : topology_.nodes_in(need.place), need.size, any);
  if (!best || best->masters == 0) return best;
  // Locality gives way to spare a master.
  std::optional<Choice> other = best_among(
      node_order_, need.size, [&](NodeId node) { return (host ? node : topology_.rack_of(node)) != need.place; });
  return other && other->masters < best->masters ? other : best;
}

template <std::size_t N>
template <typename Wanted>
std::optional<typename Victims<N>::Choice> Victims<N>::best_among(std::span<const NodeId> nodes, const Vec& size,
                                                                  Wanted&& wanted) const {
  std::optional<Choice> best;
  for (const NodeId node : nodes) {
    if (!wanted(node)) continue;
    if (std::optional<Choice> choice = choose_on(node, size, best ? best->masters : std::numeric_limits<int>::max()))
      best = std::move(choice);
    if (best && best->masters == 0) break;
  }
  return best;
}

template <std::size_t N>
std::optional<typename Victims<N>::Choice> Victims<N>::choose_on(NodeId node, const Vec& size,
                                                                 int masters_to_beat) const {
  Vec promised = books_.reservation(node).key == nullptr ? Vec{} : books_.reservation(node).key->size;
  for (const Claim& claim : claims_[node]) promised += claim.room;
  Vec room = less_down_to_zero(books_.nodes().free(node), promised);

  const std::vector<Resident> residents = residents_[node].in_order();
  Choice choice;
  // Tasks go first, in reverse.
  for (const bool masters : {false, true}) {
    for (std::size_t step = 0; step < residents.size(); ++step) {
      const Resident& resident = residents[masters ? step : residents.size() - 1 - step];
      if (resident.holding->is_master() != masters || resident.holding->warned()) continue;
      if (may_take(resident, choice.residents)) {
        if (masters && ++choice.masters >= masters_to_beat) return std::nullopt;
        choice.residents.push_back(resident);
        room += resident.size();
      }
      if (size.fits_in(room)) return choice;
    }
  }
  return std::nullopt;
}

// No application is taken below its fair share.
template <std::size_t N>
bool Victims<N>::may_take(const Resident& resident, const std::vector<Resident>& chosen) const {
  const Tenant<N>& tenant = *resident.tenant;
  const FairQueueSettings& queue = tenant.app->leaf->settings;
  if (!queue.preemptable || (resident.holding->is_master() && tenant.master_is_safe)) return false;
  Vec left = tenant.app->used - tenant.doomed - resident.size();
  for (const Resident& other : chosen) {
    if (other.tenant == &tenant) left -= other.size();
  }
  return !books_.tree().policies().below(queue.policy, left, tenant.app->fair_share());
}

template <std::size_t N>
void Victims<N>::mark(const Choice& choice, const App<N>& starved, std::vector<Resident>& marked) {
  forget_searches();
  std::vector<Claim>& claims = claims_[choice.residents.front().holding->container.node];
  auto claim = std::ranges::find_if(
      claims, [&](const Claim& other) { return other.app == starved.id && other.attempt == starved.attempt; });
  if (claim == claims.end()) claim = claims.insert(claim, {starved.id, starved.attempt});

  JavaHashSet<const Tenant<N>*> tenants;
  std::set<const Tenant<N>*> seen;
  for (const Resident& resident : choice.residents) {
    if (seen.insert(resident.tenant).second)
      tenants.insert(application_hash(resident.tenant->app->id), resident.tenant);
    resident.holding->warned_ms = books_.now_ms();
    resident.tenant->doomed += resident.size();
    claim->room += resident.size();
  }
  tenants.for_each([&](const Tenant<N>* tenant) {
    std::ranges::copy_if(choice.residents, std::back_inserter(marked),
                         [&](const Resident& resident) { return resident.tenant == tenant; });
  });
}

template class Victims<2>;
template class Victims<kMaxResourceTypes>;

}  // namespace yardage::fair
