#pragma once

#include <ankerl/unordered_dense.h>

#include <algorithm>
#include <list>
#include <memory>
#include <ranges>
#include <tuple>
#include <vector>

#include "sched/scheduler.h"

namespace yardage {

// What one application wants at one priority and allocation id.
struct AskKey {
  KeyId id = 0;
  SizeId size_id = 0;
  std::int32_t count = 0;
  std::int32_t priority = 0;
  std::int64_t allocation_id = 0;
  // A place set to zero stays and one granted down to zero goes. Hadoop's locality delay counts the entries.
  ankerl::unordered_dense::map<PlaceId, std::int32_t> places;
  std::list<AskKey*>::iterator age;

  bool wants(PlaceId place) const {
    if (places.empty()) return false;
    const auto entry = places.find(place);
    return entry != places.end() && entry->second > 0;
  }
};

// One application's keys. `Key` is AskKey with whatever else a scheduler keeps for each.
template <typename Key>
class AskTable {
 public:
  bool empty() const { return outstanding_.empty(); }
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
      key.places.clear();
    } else {
      for (const PlaceChange& change : ask.places) key.places[change.place] += change.change;
    }
    set_count(key, ask.count);
  }

  // Counts a grant on `node`, in `rack`.
  void consume(Key& key, Locality locality, NodeId node, PlaceId rack) {
    if (locality == Locality::kNode) consume_place(key, node);
    if (locality != Locality::kAny) consume_place(key, rack);
    set_count(key, key.count - 1);
  }

 private:
  static void consume_place(Key& key, PlaceId place) {
    const auto entry = key.places.find(place);
    if (--entry->second == 0) key.places.erase(entry);
  }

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
  }

  std::vector<std::unique_ptr<Key>> keys_;
  std::vector<Key*> outstanding_;  // Backwards, so that the key served first leaves in constant time.
  std::list<AskKey*> by_age_;
};

}  // namespace yardage
