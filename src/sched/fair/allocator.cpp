#include "sched/fair/allocator.h"

#include <cmath>

namespace yardage::fair {
namespace {

double patience(const Topology& topology, float threshold) {
  return topology.node_count() * static_cast<double>(std::clamp(threshold, 0.0F, 1.0F));
}

}  // namespace

template <std::size_t N>
Allocator<N>::Allocator(const Scenario& scenario, const Topology& topology, Books<N>& books, IsClaimedBy is_claimed_by)
    : settings_(*scenario.fair),
      topology_(topology),
      books_(books),
      nodes_(books.nodes()),
      tree_(books.tree()),
      is_claimed_by_(std::move(is_claimed_by)),
      use_memos_(!scenario.simulation.walk_every_heartbeat),
      delays_(settings_.node_locality_threshold >= 0 && settings_.rack_locality_threshold >= 0),
      node_patience_(patience(topology, settings_.node_locality_threshold)),
      rack_patience_(patience(topology, settings_.rack_locality_threshold)),
      most_offers_(static_cast<std::int32_t>(std::max(node_patience_, rack_patience_)) + 1),
      reservation_threshold_(
          Calculator<N>::scale(Vec::from(settings_.increment), std::max(settings_.reservation_threshold, 0.0F))) {}

template <std::size_t N>
void Allocator<N>::heartbeat(NodeId node, Decisions& decisions, const std::function<void()>& granted) {
  node_ = node;
  decisions_ = &decisions;
  granted_ = {};
  if (const Reservation<N> held = books_.reservation(node); held.app != nullptr && is_valid(held)) {
    const std::optional<Locality> locality =
        held.key->size.fits_in(nodes_.free(node)) ? locality_for(*held.key) : std::nullopt;
    if (locality) {
      books_.unreserve(node);
      books_.grant(*held.app, *held.key, *locality, node, held.number, decisions);
      if (granted) granted();
    }
    return books_.refresh_spare();
  }
  if (books_.reservation(node).app != nullptr) books_.drop_reservation(node, decisions);

  const Vec half = Calculator<N>::scale(nodes_.free(node), 0.5);
  for (std::int32_t grants = 1; visit(tree_.root(), Vec::filled(kUnbounded)) == Outcome::kGranted; ++grants) {
    if (granted) granted();
    const bool goes_on = settings_.dynamic_max_assign ? granted_.fits_in(half)
                                                      : settings_.max_assign <= 0 || grants < settings_.max_assign;
    if (!settings_.assign_multiple || !goes_on) break;
  }
  books_.refresh_spare();
}

template <std::size_t N>
std::optional<Amounts<N>> Allocator<N>::offer_first(App<N>& app, NodeId node, Decisions& decisions) {
  node_ = node;
  decisions_ = &decisions;
  granted_ = {};
  app.leaf->disturb();
  const App<N>* holder = books_.reservation(node).app;
  if (!master_fits(app) || offer(app, app.leaf->room(), holder == nullptr || holder == &app) != Outcome::kGranted)
    return std::nullopt;
  return granted_;
}

template <std::size_t N>
NodeId Allocator<N>::next_to_walk(NodeId first, NodeId end) const {
  const Queue<N>& root = tree_.root();
  if (root.apps_in_line > 0) {
    const BitSet& reserved = nodes_.reserved();
    if (root.memo.valid) {
      end = nodes_.open().find(first, end, [&](NodeId node) { return root.memo.smallest.fits_in(nodes_.free(node)); });
    } else {
      NodeId node = first;
      while (node < end && reserved.contains(node)) ++node;
      end = node;
    }
  }
  return nodes_.reserved().find(first, end, [&](NodeId node) {
    return books_.reservation(node).key->size.fits_in(nodes_.free(node)) || !is_valid(books_.reservation(node));
  });
}

template <std::size_t N>
bool Allocator<N>::memo_covers(const Memo<N>& memo, const Vec& room) const {
  return memo.valid && !memo.smallest.fits_in(nodes_.free(node_)) &&
         (room == memo.room || (!memo.cramped && memo.needs.fits_in(room))) &&
         (!memo.reads_spare || memo.spare == books_.spare());
}

template <std::size_t N>
Allocator<N>::Outcome Allocator<N>::visit(Queue<N>& queue, const Vec& room_above) {
  const Vec room = queue.within(room_above);
  if (memo_covers(queue.memo, room)) return Outcome::kNothing;
  queue.memo = {.valid = use_memos_, .room = room, .spare = books_.spare()};
  return queue.is_leaf() ? visit_apps(queue, room) : visit_children(queue, room);
}

template <std::size_t N>
Allocator<N>::Outcome Allocator<N>::visit_children(Queue<N>& queue, const Vec& room) {
  // Where ranks are no order, the outcome depends on the shape of the red-black tree that Hadoop sorts them in. The
  // standard library builds the same one.
  Line<Queue<N>> sorted;
  if (queue.erratic) {
    for (Queue<N>* child : queue.children) sorted.insert(child);
  }
  Memo<N>& memo = queue.memo;
  for (Queue<N>* child : queue.erratic ? sorted : queue.waiting) {
    if (child->apps_in_line == 0) continue;
    if (const Outcome outcome = visit(*child, room); outcome != Outcome::kNothing) return outcome;
    const Memo<N>& known = child->memo;
    memo.valid &= known.valid;
    memo.cramped |= known.cramped;
    memo.reads_spare |= known.reads_spare;
    memo.smallest = min_each(memo.smallest, known.smallest);
    memo.needs = max_each(memo.needs, known.needs);
  }
  return Outcome::kNothing;
}

template <std::size_t N>
Allocator<N>::Outcome Allocator<N>::visit_apps(Queue<N>& leaf, const Vec& room) {
  Vec for_masters;
  auto master = leaf.masters.end();
  if (!leaf.masters.empty()) {
    leaf.memo.reads_spare = true;
    for_masters = tree_.master_limit(leaf, books_.spare()) - leaf.masters_used;
    if (leaf.smallest_master.fits_in(for_masters)) master = leaf.masters.begin();
  }
  for (auto worker = leaf.workers.begin(); worker != leaf.workers.end() || master != leaf.masters.end();) {
    const bool masters_turn =
        master != leaf.masters.end() && (worker == leaf.workers.end() || (*master)->rank < (*worker)->rank);
    App<N>& app = **(masters_turn ? master++ : worker++);
    if (masters_turn && !app.master_size.fits_in(for_masters)) continue;
    if (const Outcome outcome = offer(app, room, true); outcome != Outcome::kNothing) return outcome;
    remember(app, room, leaf.memo);
  }
  return Outcome::kNothing;
}

// Notes what the application would do with any other node.
template <std::size_t N>
void Allocator<N>::remember(const App<N>& app, const Vec& room, Memo<N>& memo) const {
  for (const Key<N>* key : app.asks.outstanding()) {
    if (!key->size.fits_in(room)) {
      memo.cramped = true;
      continue;
    }
    memo.needs = max_each(memo.needs, key->size);
    memo.smallest = min_each(memo.smallest, key->size);
    const bool counting = delays_ && (key->allowed != Locality::kAny || key->offers < most_offers_);
    if (counting || (could_reserve(app, *key) && (key->places || has_spare_reservation(app, Locality::kAny))))
      memo.valid = false;
    if (nodes_.all_could_hold(key->size)) return;
  }
}

template <std::size_t N>
bool Allocator<N>::master_fits(const App<N>& app) const {
  return !app.awaits_master ||
         (app.leaf->masters_used + app.master_size).fits_in(tree_.master_limit(*app.leaf, books_.spare()));
}

// The first key that would take a node of this kind ends the application's turn, whether or not there is room.
template <std::size_t N>
Allocator<N>::Outcome Allocator<N>::offer(App<N>& app, const Vec& room, bool may_reserve) {
  for (Key<N>* key : app.asks.outstanding()) {
    if (!key->size.fits_in(room) || !nodes_.could_hold(node_, key->size)) continue;
    const std::optional<Locality> locality = locality_for(*key);
    if (!locality) continue;
    if (key->size.fits_in(nodes_.free(node_))) {
      granted_ += key->size;
      books_.grant(app, *key, *locality, node_, ++app.containers, *decisions_);
      return Outcome::kGranted;
    }
    if (!may_reserve || !could_reserve(app, *key) || !has_spare_reservation(app, *locality) ||
        is_claimed_by_(node_, app))
      break;
    books_.reserve(app, *key, node_, *decisions_);
    return Outcome::kReserved;
  }
  return Outcome::kNothing;
}

// Counts the offer. Empty if the key holds out for a nearer node.
template <std::size_t N>
std::optional<Locality> Allocator<N>::locality_for(Key<N>& key) {
  if (delays_) {
    key.offers = std::min(key.offers + 1, most_offers_);
    if (!key.allowed) {
      key.allowed = Locality::kNode;
    } else if (key.allowed != Locality::kAny &&
               key.offers > (key.allowed == Locality::kNode ? node_patience_ : rack_patience_)) {
      key.allowed = key.allowed == Locality::kNode ? Locality::kRack : Locality::kAny;
      key.offers = 0;
    }
  }
  if (!key.places || key.places->size() == 0) return Locality::kAny;
  const Locality locality = !key.wants(topology_.rack_of(node_)) ? Locality::kAny
                            : key.wants(node_)                   ? Locality::kNode
                                                                 : Locality::kRack;
  if (locality <= key.allowed.value_or(Locality::kAny)) return locality;
  if (key.size.fits_in(nodes_.free(node_)) && key.declined++ == 0) key.first_declined_ms = books_.now_ms();
  return std::nullopt;
}

template <std::size_t N>
bool Allocator<N>::could_reserve(const App<N>& app, const Key<N>& key) const {
  return !tree_.policies().less(app.leaf->settings.policy, key.size, reservation_threshold_) && books_.is_starved(app);
}

// An application may reserve a share of the cluster's nodes, or of a rack's if it names the rack, and any host it
// names.
template <std::size_t N>
bool Allocator<N>::has_spare_reservation(const App<N>& app, Locality locality) const {
  if (locality == Locality::kNode) return true;
  const PlaceId rack = topology_.rack_of(node_);
  const bool anywhere = locality == Locality::kAny;
  const auto held =
      anywhere ? std::ssize(app.reservations)
               : std::ranges::count(app.reservations, rack, [&](NodeId node) { return topology_.rack_of(node); });
  const std::size_t nodes = anywhere ? topology_.node_count() : topology_.nodes_in(rack).size();
  return static_cast<float>(held) < std::ceil(static_cast<float>(nodes) * settings_.reservable_nodes);
}

template <std::size_t N>
bool Allocator<N>::is_valid(const Reservation<N>& reservation) const {
  return reservation.key->count > 0 && reservation.key->size.fits_in(reservation.app->leaf->room()) &&
         master_fits(*reservation.app);
}

template class Allocator<2>;
template class Allocator<kMaxResourceTypes>;

}  // namespace yardage::fair
