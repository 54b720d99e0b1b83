#include "sched/capacity/walk.h"

namespace yardage::capacity {
namespace {

template <std::size_t N>
void owe(Memo<N>& memo, const Amounts<N>& room, std::int64_t walks, std::int64_t stamp) {
  memo.stamp = stamp;
  memo.owed_walks += walks * (memo.offers | (room != memo.room));
  memo.room = room;
}

template <std::size_t N>
bool stays_shut(const Memo<N>& memo, const Amounts<N>& room) {
  return memo.valid & memo.shuts & room.fits_in({});
}

}  // namespace

template <std::size_t N>
Walk<N>::Walk(const Scenario& scenario, const Topology& topology, const Calculator<N>& calculator,
              const NodeTable<N>& nodes, Queue<N>& root, std::int64_t& stamps)
    : settings_(*scenario.capacity),
      topology_(topology),
      calculator_(calculator),
      nodes_(nodes),
      root_(root),
      use_memos_(!scenario.simulation.walk_every_heartbeat),
      labelled_(topology.partitions().size() > 1),
      any_lends_(!std::ranges::all_of(topology.partitions(), &Partition::exclusive)),
      lends_(!topology.partitions()[root.partition].exclusive),
      partition_(root.partition),
      total_(Vec::from(topology.partitions()[root.partition].total)),
      stamps_(stamps) {}

template <std::size_t N>
const Proposal<N>* Walk<N>::offer(NodeId node, TimeMs now_ms) {
  if (is_unwanted() || repeat(node)) return nullptr;
  node_ = node;
  free_ = nodes_.free(node);
  now_ms_ = now_ms;
  choosy_.clear();
  stamps_ += labelled_;
  bool proposed = root_.outstanding_keys > 0 && visit(root_, {});
  repeatable_ = use_memos_ && !proposed && !may_lend();
  if (!proposed && may_lend()) {
    borrowing_ = true;
    proposed = visit(root_, {});
    borrowing_ = false;
  }
  return proposed ? &proposal_ : nullptr;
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
  return !labelled_ && repeatable_ && choosy_.empty() && nodes_.count_with_room(root_.memo.smallest) == 0;
}

// `room` is what the parent has left for this queue. Returns whether there is a proposal.
template <std::size_t N>
bool Walk<N>::visit(Queue<N>& queue, const Vec& room) {
  Memo<N>& memo = queue.memo;
  if (memo.owed_walks != 0) pay(queue);
  memo = {.valid = use_memos_ && !borrowing_, .room = room, .needs = calculator_.minimum()};

  const Vec given = limit_from(queue, room);
  if (queue.leaf != nullptr ? visit_apps(queue, given)
                            : visit_children(queue, calculator_.lesser(given, queue.maximum))) {
    memo.valid = false;
    return true;
  }
  // Nothing inside ran short of room if it had `needs`. If the queue's own maximum leaves less than that, any room
  // that reaches the maximum gives the same answer. What it is given is rounded down.
  const Vec to_maximum = queue.maximum - queue.used;
  memo.needs =
      calculator_.round_up((memo.needs.fits_in(to_maximum) ? memo.needs : to_maximum) + queue.used) - queue.used;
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
  // A parent knows only the memory and vcores of its reservations, and only those on nodes with no label.
  memo.entered = under_limit(queue, borrowing_ ? total_ : limit, Vec::from(Amounts<2>::from(queue.home->reserved)));
  memo.shuts = queue.home->reserved == Vec{};
  if (!memo.entered) return false;

  const Vec left = limit - queue.used;
  // Summed apart from the memo, so that they stay in registers.
  bool valid = memo.valid;
  bool offers = false;
  Vec needs = calculator_.minimum();
  Vec smallest = Memo<N>().smallest;
  Vec blocked;
  for (Queue<N>* child : queue.children) {
    if (labelled_ && (borrowing_ ? child->home : child)->outstanding_keys == 0) continue;
    const Vec room = left - blocked;
    Memo<N>& known = child->memo;
    if (stays_shut(known, room) && !borrowing_) {
      needs = max_each(needs, calculator_.minimum() + blocked);
      continue;
    }
    // One branch, since none of its parts can be predicted.
    const bool ample = known.needs.fits_in(room);
    const bool same = room == known.room;
    const bool too_small = !known.smallest.fits_in(free_);
    if (known.valid & !borrowing_ & ((known.roomy & ample) | same) & too_small) {
      owe(known, room, 1, stamps_);
    } else if (visit(*child, room)) {
      return true;
    }
    valid &= known.valid;
    offers |= known.offers;
    needs = max_each(needs, known.needs + blocked);
    smallest = min_each(smallest, known.smallest);
    blocked += known.blocked;
  }
  memo.valid = valid;
  memo.offers = offers;
  memo.needs = needs;
  memo.smallest = smallest;
  memo.blocked = calculator_.greater(blocked, {});
  return false;
}

template <std::size_t N>
bool Walk<N>::visit_apps(Queue<N>& queue, const Vec& given) {
  Leaf<N>& leaf = *queue.leaf;
  Memo<N>& memo = queue.memo;
  if (!leaf.to_rerank.empty()) Tree<N>::rerank(leaf);
  leaf.in[partition_].offered.clear();
  leaf.in[partition_].reached.clear();
  const Vec limit = borrowing_ ? total_ : calculator_.lesser(queue.maximum, given);

  // At its limit, the queue is open only to a run of applications at the front that hold reservations. Whatever the
  // node's label, Hadoop looks at those with none.
  const bool full = !calculator_.less(queue.used, limit);
  memo.entered = !leaf.active.empty() && (!full || under_limit(queue, limit, leaf.active.begin()->reserved()));
  memo.shuts = queue.home->reserved == Vec{} || leaf.active.empty() || !leaf.active.begin()->reserves;
  if (!memo.entered) return false;
  leaf.learn_limit(given, calculator_);
  leaf.known_stamp = stamps_;
  // Walks of other partitions overwrite that limit, so even one that offers nothing must be counted.
  memo.offers = labelled_;
  if (borrowing_) {
    pay_everywhere(leaf);
    leaf.users.borrowing_limit(*leaf.active.begin()->user, partition_);
  } else {
    leaf.users.read(partition_);
  }

  const Vec headroom = limit - queue.used;
  const Vec unweighed = borrowing_ ? Vec{} : leaf.users.unweighed_limit(partition_);
  for (const auto& entry : full ? leaf.active : leaf.asking) {
    if (full && !under_limit(queue, limit, entry.reserved())) break;
    const User<N>& user = *entry.user;
    const Vec user_limit =
        borrowing_ ? leaf.users.borrowing_limit(user, partition_) : leaf.users.weigh(unweighed, user.weight);
    if (partition_ == kDefaultPartition && (!entry.reserves & calculator_.less(user_limit, user.in[partition_].used)))
      continue;
    const Turn turn = visit_app(*entry.app, headroom, user_limit);
    if (turn == Turn::kBlocked) memo.blocked = calculator_.greater(headroom, {});
    if (turn != Turn::kNextApp) return turn == Turn::kProposed;
  }
  return false;
}

template <std::size_t N>
Walk<N>::Turn Walk<N>::visit_app(App<N>& app, const Vec& headroom, const Vec& user_limit) {
  const bool trades = settings_.reservations_continue_looking;
  Vec user_excess;
  if (const Vec& used = app.user->in[partition_].used; calculator_.less(user_limit, used)) {
    const Vec unreserved = app.user->in[kDefaultPartition].used - app.in[kDefaultPartition].reserved;
    if (!trades || calculator_.less(user_limit, unreserved)) return Turn::kNextApp;
    user_excess = used - user_limit;
  }
  const PartitionId wanted = borrowing_ ? kDefaultPartition : partition_;
  if (app.in[wanted].keys == 0) return Turn::kNextApp;

  // The node is offered to one key of an application: the first of its partition, or without trading the first that
  // may claim it. Keys of other partitions can block the queue all the same.
  Memo<N>& memo = app.leaf->queue(partition_).memo;
  const auto turn_of = [&](Key<N>& key) -> std::optional<Turn> {
    if (borrowing_ && key.id == kMasterKey && !settings_.masters_borrow) return Turn::kNextApp;
    if (!trades && !key.may_claim_more()) return std::nullopt;
    memo.needs = max_each(memo.needs, key.size);
    if (!key.size.fits_in(trades ? headroom + app.in[partition_].reserved : headroom)) return Turn::kBlocked;
    if (any_lends_ && !passes_label(key)) return Turn::kNextApp;
    if (key.partition != wanted) return std::nullopt;
    return offer_to(key, headroom, user_excess) ? Turn::kProposed : Turn::kNextApp;
  };
  if (trades && !labelled_) return *turn_of(app.asks.first());
  for (Key<N>* key : app.asks.outstanding()) {
    if (const std::optional<Turn> turn = turn_of(*key)) return *turn;
  }
  return Turn::kNextApp;
}

// A key borrows a labelled node only once as many walks have reached it as there are nodes.
template <std::size_t N>
bool Walk<N>::passes_label(Key<N>& key) {
  if (key.partition != kDefaultPartition) return !borrowing_;
  count_up(key.unlabelled_misses);
  if (!borrowing_) key.app->leaf->in[partition_].reached.push_back(&key);
  return !borrowing_ || std::cmp_greater_equal(key.unlabelled_misses, nodes_.count());
}

template <std::size_t N>
bool Walk<N>::offer_to(Key<N>& key, const Vec& headroom, const Vec& user_excess) {
  count_up(key.offers);
  const Vec excess = calculator_.greater(key.size - headroom, user_excess);
  const bool over_limit = !excess.fits_in({});
  const bool must_trade = settings_.reservations_continue_looking && (over_limit || !key.may_claim_more());

  Leaf<N>& leaf = *key.app->leaf;
  Memo<N>& memo = leaf.queue(partition_).memo;
  if (must_trade) {
    // It cannot reserve, so a node without room only adds to its count.
    memo.offers = true;
    memo.smallest = min_each(memo.smallest, key.size);
    leaf.in[partition_].offered.push_back(&key);
  } else {
    memo.valid = false;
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
  if (any_lends_ && partition_ == kDefaultPartition) {
    pay_everywhere(leaf);
    key.unlabelled_misses = 0;
  }
  proposal_ = {.key = &key, .locality = *locality, .grant = fits, .borrowed = borrowing_};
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
  const Vec given = queue.parent == nullptr ? queue.maximum : limit_from(queue, queue.memo.room);
  if (Leaf<N>* leaf = queue.leaf) {
    if (queue.memo.stamp >= leaf->known_stamp) {
      leaf->learn_limit(given, calculator_);
      leaf->known_stamp = queue.memo.stamp;
    }
    for (Key<N>* key : leaf->in[queue.partition].offered) count_up(key->offers, walks);
    for (Key<N>* key : leaf->in[queue.partition].reached) count_up(key->unlabelled_misses, walks);
    return;
  }
  Vec room = calculator_.lesser(given, queue.maximum) - queue.used;
  for (Queue<N>* child : queue.children) {
    if ((labelled_ && child->outstanding_keys == 0) || stays_shut(child->memo, room)) continue;
    owe(child->memo, room, walks, queue.memo.stamp);
    room -= child->memo.blocked;
  }
}

template <std::size_t N>
void Walk<N>::pay_down(std::span<Queue<N>* const> path) {
  for (Queue<N>* queue : path) {
    if (queue->memo.owed_walks != 0) pay(*queue);
  }
}

template <std::size_t N>
void Walk<N>::pay_everywhere(const Leaf<N>& leaf) {
  leaf.in.for_each([&](const auto& lane) { pay_down(lane.path); });
}

template class Walk<1>;
template class Walk<2>;
template class Walk<kMaxResourceTypes>;

}  // namespace yardage::capacity
