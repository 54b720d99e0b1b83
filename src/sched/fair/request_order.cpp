#include "sched/fair/request_order.h"

namespace yardage::fair {

void RequestOrder::ask(std::span<const Ask> asks) {
  JavaHashSet<const Ask*> by_key;
  for (const Ask& ask : asks) by_key.insert(key_hash(ask), &ask);
  by_key.for_each([&](const Ask* ask) {
    const auto [entry, added] = entries_.try_emplace(ask->key, key_hash(*ask));
    if (added) keys_.insert(entry->second.hash, ask->key);
    if (ask->count == 0) return remove(ask->key);

    std::set<PlaceId> seen;
    JavaHashSet<PlaceId> by_name;
    for (const PlaceChange& change : ask->places) {
      if (seen.insert(change.place).second) by_name.insert(hash_of(change.place), change.place);
    }
    by_name.insert(hash_of(kAnywhere), kAnywhere);
    by_name.for_each([&](PlaceId place) {
      if (entry->second.members.insert(place).second) entry->second.places.insert(hash_of(place), place);
    });
  });
}

void RequestOrder::granted(const AskKey& key, NodeId node) {
  Entry& entry = entries_.at(key.id);
  for (const PlaceId place : {node, topology_->rack_of(node), kAnywhere}) {
    const bool gone = place == kAnywhere ? key.count == 0 : !key.places || !key.places->count(place);
    if (gone && entry.members.erase(place) > 0) entry.places.erase(hash_of(place), place);
  }
  if (entry.members.empty()) remove(key.id);
}

void RequestOrder::remove(KeyId key) {
  keys_.erase(entries_.at(key).hash, key);
  entries_.erase(key);
}

std::vector<RequestOrder::Request> RequestOrder::requests() const {
  std::vector<Request> all;
  keys_.for_each(
      [&](KeyId key) { entries_.at(key).places.for_each([&](PlaceId place) { all.push_back({key, place}); }); });
  return all;
}

}  // namespace yardage::fair
