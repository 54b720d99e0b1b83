#include "sched/capacity/walk.h"

namespace yardage::capacity {
namespace {

template <std::size_t N>
void owe(Memo<N>& memo, const Amounts<N>& room, std::int64_t walks) {
  memo.owed_walks += memo.offers || room != memo.room ? walks : 0;
  memo.room = room;
}

}  // namespace

template <std::size_t N>
Walk<N>::Walk(const Scenario& scenario, const Topology& topology, const Calculator<N>& calculator,
              const NodeTable<N>& nodes, Queue<N>& root)
    : settings_(*scenario.capacity),
      topology_(topology),
      calculator_(calculator),
      nodes_(nodes),
      root_(root),
      use_memos_(!scenario.simulation.walk_every_heartbeat) {}

template <std::size_t N>
std::optional<Proposal<N>> Walk<N>::offer(NodeId node, TimeMs now_ms) {
  if (root_.outstanding_keys == 0 || repeat(node)) return std::nullopt;
  node_ = node;
  free_ = nodes_.free(node);
  now_ms_ = now_ms;
  choosy_.clear();
  const bool proposed = visit(root_, {});
  repeatable_ = use_memos_ && !proposed;
  return proposed ? std::optional(proposal_) : std::nullopt;
}

// Counts the offer if they do. A key's first refusal is left to a walk, which knows the time.
template <std::size_t N>
bool Walk<N>::all_decline(NodeId node) {
  for (const Key<N>* key : choosy_) {
    if (nodes_.could_hold(node, key->size) &&
        (key->declined == 0 || locality_for(*key, node, key->offers + std::int64_t{1})))
      return false;
  }
  for (Key<N>* key : choosy_) {
    count_up(key->offers);
    key->declined += nodes_.could_hold(node, key->size);
  }
  return true;
}

template <std::size_t N>
bool Walk<N>::repeats_everywhere() const {
  if (is_idle() || nodes_.open().size() == 0) return true;
  return repeatable_ && choosy_.empty() && nodes_.count_with_room(root_.memo.smallest) == 0;
}

// `room` is what the parent has left for this queue. Returns whether there is a proposal.
template <std::size_t N>
bool Walk<N>::visit(Queue<N>& queue, const Vec& room) {
  Memo<N>& memo = queue.memo;
  if (memo.owed_walks != 0) pay(queue);
  memo = {.valid = use_memos_, .room = room, .needs = calculator_.minimum()};

  const Vec given = limit_from(queue, room);
  if (queue.leaf != nullptr ? visit_apps(queue, given)
                            : visit_children(queue, calculator_.lesser(given, queue.maximum))) {
    memo.valid = false;
    return true;
  }
  // Nothing inside ran short of room if it had `needs`. If the queue's own maximum leaves less than that, any room
  // that reaches the maximum gives the same answer. Rounding takes off less than one minimum allocation.
  const Vec to_maximum = queue.maximum - queue.used;
  memo.needs = (memo.needs.fits_in(to_maximum) ? memo.needs : to_maximum) + calculator_.minimum();
  memo.roomy = memo.needs.fits_in(room);
  return false;
}

// A queue at its limit is still entered if giving up reservations would bring it under.
template <std::size_t N>
bool Walk<N>::under_limit(const Queue<N>& queue, const Vec& limit, const Vec& releasable) const {
  return calculator_.less(queue.used, limit) ||
         (settings_.reservations_continue_looking && calculator_.less(queue.used - releasable, limit));
}

template <std::size_t N>
bool Walk<N>::visit_children(Queue<N>& queue, const Vec& limit) {
  Memo<N>& memo = queue.memo;
  // A parent knows only the memory and vcores of its reservations.
  memo.entered = under_limit(queue, limit, Vec::from(Amounts<2>::from(queue.reserved)));
  if (!memo.entered) return false;

  const Vec left = limit - queue.used;
  Memo<N> sum = memo;
  for (Queue<N>* child : queue.children) {
    if (child->outstanding_keys == 0) continue;
    const Vec room = left - sum.blocked;
    Memo<N>& known = child->memo;
    // One branch, since none of its parts can be predicted.
    const bool ample = known.needs.fits_in(room);
    const bool same = room == known.room;
    const bool too_small = !known.smallest.fits_in(free_);
    if (known.valid & ((known.roomy & ample) | same) & too_small) {
      owe(known, room, 1);
    } else if (visit(*child, room)) {
      return true;
    }
    sum.valid &= known.valid;
    sum.offers |= known.offers;
    sum.needs = max_each(sum.needs, known.needs + sum.blocked);
    sum.smallest = min_each(sum.smallest, known.smallest);
    sum.blocked += known.blocked;
  }
  memo = sum;
  memo.blocked = calculator_.greater(memo.blocked, {});
  return false;
}

template <std::size_t N>
bool Walk<N>::visit_apps(Queue<N>& queue, const Vec& given) {
  Leaf<N>& leaf = *queue.leaf;
  Memo<N>& memo = queue.memo;
  if (!leaf.to_rerank.empty()) Tree<N>::rerank(leaf);
  leaf.offered.clear();

  const Vec limit = calculator_.lesser(queue.maximum, given);
  // At its limit, the queue is open only to a run of applications at the front that hold reservations.
  const bool full = !calculator_.less(queue.used, limit);
  memo.entered = !leaf.active.empty() && (!full || under_limit(queue, limit, leaf.active.begin()->app->reserved));
  if (!memo.entered) return false;
  leaf.known_limit = given;
  leaf.users.read();

  const Vec headroom = limit - queue.used;
  for (const auto& [rank, app, user] : full ? leaf.active : leaf.asking) {
    if (full && !under_limit(queue, limit, app->reserved)) break;
    const Vec user_limit = leaf.users.limit(*user);
    if (user->reservations == 0 && calculator_.less(user_limit, user->used)) continue;
    const Turn turn = visit_app(*app, headroom, user_limit);
    if (turn == Turn::kBlocked) memo.blocked = calculator_.greater(headroom, {});
    if (turn != Turn::kNextApp) return turn == Turn::kProposed;
  }
  return false;
}

template <std::size_t N>
Walk<N>::Turn Walk<N>::visit_app(App<N>& app, const Vec& headroom, const Vec& user_limit) {
  const bool trades = settings_.reservations_continue_looking;
  Vec user_excess;
  if (calculator_.less(user_limit, app.user->used)) {
    if (!trades || calculator_.less(user_limit, app.user->used - app.reserved)) return Turn::kNextApp;
    user_excess = app.user->used - user_limit;
  }
  if (app.asks.empty()) return Turn::kNextApp;

  // The node is offered to one key of an application: the first, or without trading the first that may claim it.
  Key<N>* key = &app.asks.first();
  if (!trades) {
    const auto keys = app.asks.outstanding();
    const auto claimant = std::ranges::find_if(keys, [](const Key<N>* other) { return other->may_claim_more(); });
    if (claimant == keys.end()) return Turn::kNextApp;
    key = *claimant;
  }
  Memo<N>& memo = app.leaf->queue.memo;
  memo.needs = max_each(memo.needs, key->size);
  if (!key->size.fits_in(trades ? headroom + app.reserved : headroom)) return Turn::kBlocked;
  return offer_to(*key, headroom, user_excess) ? Turn::kProposed : Turn::kNextApp;
}

template <std::size_t N>
bool Walk<N>::offer_to(Key<N>& key, const Vec& headroom, const Vec& user_excess) {
  count_up(key.offers);
  const Vec excess = calculator_.greater(key.size - headroom, user_excess);
  const bool over_limit = !excess.fits_in({});
  const bool must_trade = settings_.reservations_continue_looking && (over_limit || !key.may_claim_more());

  Leaf<N>& leaf = *key.app->leaf;
  if (must_trade) {
    // It cannot reserve, so a node without room only adds to its count.
    leaf.queue.memo.offers = true;
    leaf.queue.memo.smallest = min_each(leaf.queue.memo.smallest, key.size);
    leaf.offered.push_back(&key);
  } else {
    leaf.queue.memo.valid = false;
    choosy_.push_back(&key);
  }

  const bool fits = key.size.fits_in(free_);
  if (must_trade ? !fits || key.reservations.empty() || (over_limit && !excess.fits_in(key.size))
                 : !fits && !nodes_.could_hold(node_, key.size)) {
    return false;
  }
  const std::optional<Locality> locality = locality_for(key, node_, key.offers);
  if (!locality) {
    if (key.declined++ == 0) key.first_declined_ms = now_ms_;
    return false;
  }

  if (locality == Locality::kNode || (locality == Locality::kRack && settings_.rack_locality_full_reset))
    key.offers = 0;
  proposal_ = {.key = &key, .locality = *locality, .grant = fits};
  if (must_trade) proposal_.traded = key.reservations.first();
  return true;
}

template <std::size_t N>
std::optional<Locality> Walk<N>::named_locality(const Key<N>& key, NodeId node, std::int64_t offers) const {
  if (!key.places) return std::nullopt;
  const bool on_host = key.places->wants(node);
  if (!on_host && offers <= std::min<std::int64_t>(nodes_.count(), settings_.node_locality_delay)) return std::nullopt;
  if (!key.places->wants(topology_.rack_of(node))) return std::nullopt;
  return on_host ? Locality::kNode : Locality::kRack;
}

template <std::size_t N>
std::optional<Locality> Walk<N>::locality_for(const Key<N>& key, NodeId node, std::int64_t offers) const {
  if (!key.places || key.places->size() == 0) return Locality::kAny;
  if (const std::optional<Locality> named = named_locality(key, node, offers)) return named;

  bool waited_enough = false;
  if (settings_.rack_locality_additional_delay > -1) {
    const std::int64_t delay = std::int64_t{settings_.node_locality_delay} + settings_.rack_locality_additional_delay;
    waited_enough = offers > std::min<std::int64_t>(nodes_.count(), delay);
  } else {
    const auto nodes = static_cast<float>(nodes_.count());
    const float spread = std::min(static_cast<float>(key.places->size()) / nodes, 1.0F);
    waited_enough = static_cast<float>(offers) > std::min(nodes, static_cast<float>(key.count) * spread);
  }
  return waited_enough ? std::optional(Locality::kAny) : std::nullopt;
}

// Hands a queue's skipped walks to those that they would have reached.
template <std::size_t N>
void Walk<N>::pay(Queue<N>& queue) {
  const std::int64_t walks = std::exchange(queue.memo.owed_walks, 0);
  if (!queue.memo.entered) return;
  const Vec given = limit_from(queue, queue.memo.room);
  if (queue.leaf != nullptr) {
    queue.leaf->known_limit = given;
    for (Key<N>* key : queue.leaf->offered) count_up(key->offers, walks);
    return;
  }
  Vec room = calculator_.lesser(given, queue.maximum) - queue.used;
  for (Queue<N>* child : queue.children) {
    if (child->outstanding_keys == 0) continue;
    owe(child->memo, room, walks);
    room -= child->memo.blocked;
  }
}

template class Walk<1>;
template class Walk<2>;
template class Walk<kMaxResourceTypes>;

}  // namespace yardage::capacity
