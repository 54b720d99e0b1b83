#pragma once

#include <algorithm>
#include <array>
#include <list>
#include <memory>
#include <ranges>
#include <tuple>
#include <vector>

#include "sched/places.h"
#include "sched/scheduler.h"

namespace yardage {

// What one application wants at one priority and allocation id.
struct AskKey {
  KeyId id = 0;
  SizeId size_id = 0;
  std::int32_t count = 0;
  std::int32_t priority = 0;
  std::int64_t allocation_id = 0;
  std::unique_ptr<Places> places;  // Null while it names none.
  std::list<AskKey*>::iterator age;

  bool wants(PlaceId place) const { return places && places->wants(place); }
};

// One application's keys. `Key` is AskKey with whatever else a scheduler keeps for each.
template <typename Key>
class AskTable {
 public:
  bool empty() const { return first_ == nullptr; }
  Key& first() const { return *first_; }
  Key& operator[](KeyId key) const { return *keys_[key]; }
  // The keys with a count, in the order in which they are served.
  auto outstanding() const { return std::views::reverse(outstanding_); }
  // The key that has had a count for longest.
  const Key& oldest() const { return static_cast<const Key&>(*by_age_.front()); }

  Key& key_for(const Ask& ask) {
    if (ask.key >= keys_.size()) keys_.resize(ask.key + 1);
    std::unique_ptr<Key>& key = keys_[ask.key];
    if (!key) {
      key = std::make_unique<Key>();
      key->id = ask.key;
      key->size_id = ask.size;
      key->priority = ask.priority;
      key->allocation_id = ask.allocation_id;
    }
    return *key;
  }

  void update(Key& key, const Ask& ask) {
    if (ask.count == 0) {
      key.places.reset();
    } else if (!ask.places.empty()) {
      if (!key.places) key.places = std::make_unique<Places>();
      key.places->change(ask.places);
    }
    set_count(key, ask.count);
  }

  // Counts a grant on `node`, in `rack`.
  void consume(Key& key, Locality locality, NodeId node, PlaceId rack) {
    if (locality == Locality::kNode) key.places->consume(node);
    if (locality != Locality::kAny) key.places->consume(rack);
    set_count(key, key.count - 1);
  }

  // Undoes `consume`, for a container that was preempted before its master took it.
  void restore(Key& key, Locality locality, NodeId node, PlaceId rack) {
    const std::array<PlaceChange, 2> places = {{{rack, 1}, {node, 1}}};
    const std::size_t named = locality == Locality::kNode ? 2 : locality == Locality::kRack ? 1 : 0;
    update(key, {.count = key.count + 1, .places = std::span(places).first(named)});
  }

 private:
  void set_count(Key& key, std::int32_t count) {
    const bool was_outstanding = key.count > 0;
    key.count = count;
    if (was_outstanding == (count > 0)) return;

    const auto rank = [](const Key* other) { return std::tuple(other->priority, other->allocation_id); };
    const auto place = std::ranges::lower_bound(outstanding_, rank(&key), std::greater(), rank);
    if (was_outstanding) {
      outstanding_.erase(place);
      by_age_.erase(key.age);
    } else {
      outstanding_.insert(place, &key);
      key.age = by_age_.insert(by_age_.end(), &key);
    }
    first_ = outstanding_.empty() ? nullptr : outstanding_.back();
  }

  Key* first_ = nullptr;
  std::vector<std::unique_ptr<Key>> keys_;
  std::vector<Key*> outstanding_;  // Backwards, so that the key served first leaves in constant time.
  std::list<AskKey*> by_age_;
};

}  // namespace yardage
