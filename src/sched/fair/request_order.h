#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "sched/java_ids.h"

namespace yardage::fair {

// The order in which Hadoop lists an application's requests when it picks those to preempt for. That is the order of
// two levels of hash maps, so it depends on when each key and place came and went.
class RequestOrder {
 public:
  static constexpr PlaceId kAnywhere = UINT32_MAX;
  struct Request {
    KeyId key = 0;
    PlaceId place = kAnywhere;
  };

  explicit RequestOrder(const Topology& topology) : topology_(&topology) {}

  // For all asks of one call.
  void ask(std::span<const Ask> asks);
  // `key` is as it stands after the grant.
  void granted(const AskKey& key, NodeId node);
  std::vector<Request> requests() const;
  // Whether `wanted(key, names_places)` holds for any key that is listed.
  bool any_key(auto&& wanted) const {
    return std::ranges::any_of(
        entries_, [&](const auto& entry) { return wanted(entry.first, *entry.second.members.begin() != kAnywhere); });
  }

 private:
  struct Entry {
    std::uint32_t hash = 0;
    std::set<PlaceId> members;
    JavaHashSet<PlaceId, true> places;
  };

  std::uint32_t hash_of(PlaceId place) const { return java_hash(place == kAnywhere ? "*" : topology_->name(place)); }
  void remove(KeyId key);

  const Topology* topology_;
  std::map<KeyId, Entry> entries_;
  JavaHashSet<KeyId, true> keys_;
};

}  // namespace yardage::fair
