#pragma once

#include <cstdint>
#include <map>

#include "sched/scheduler.h"

namespace yardage {

// A container as preemption sees it.
struct Holding {
  Container container;
  KeyId key = 0;
  Locality locality = Locality::kAny;
  std::int64_t grant = 0;      // Counts its application's grants.
  TimeMs warned_ms = kNoTime;  // When it was chosen as a victim.
  bool was_reserved = false;
  bool ambiguous = false;  // Another queue had the name of its leaf when it was granted.

  bool is_master() const { return key == kMasterKey; }
  bool warned() const { return warned_ms != kNoTime; }
  Decision decision(Decision::Kind kind) const { return {kind, locality, key, container}; }
};

// One application's containers, by number. Only a scheduler that preempts keeps them.
class Holdings {
 public:
  std::map<std::uint32_t, Holding>& all() { return all_; }
  const std::map<std::uint32_t, Holding>& all() const { return all_; }
  Holding* find(std::uint32_t number) {
    const auto found = all_.find(number);
    return found == all_.end() ? nullptr : &found->second;
  }

  Holding& add(const Decision& grant) {
    const Holding holding{grant.container, grant.key, grant.locality, ++grants_};
    return all_.insert_or_assign(all_.end(), grant.container.number, holding)->second;
  }
  void remove(std::uint32_t number) { all_.erase(number); }

  void fetch() { fetched_ = grants_; }
  // If not, killing it leaves its ask outstanding again.
  bool is_fetched(const Holding& holding) const { return holding.grant <= fetched_; }

 private:
  std::map<std::uint32_t, Holding> all_;
  std::int64_t grants_ = 0;
  std::int64_t fetched_ = 0;
};

}  // namespace yardage
