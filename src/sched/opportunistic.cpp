#include "sched/opportunistic.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "sched/forwarding_scheduler.h"
#include "sched/holdings.h"
#include "sched/node_room.h"

namespace yardage {
namespace {

constexpr std::uint32_t kFirstNumber = 1U << 31;  // Far from those of the scheduler inside.

class Opportunistic final : public ForwardingScheduler {
 public:
  Opportunistic(std::unique_ptr<Scheduler> inner, const Topology& topology)
      : ForwardingScheduler(std::move(inner)), topology_(topology), room_(topology), guests_(topology.node_count()) {}

  OrRefusal<SizeId> size_for(QueueId queue, const Wanted& wanted) override {
    OrRefusal<SizeId> id = ForwardingScheduler::size_for(queue, wanted);
    if (id && wanted.opportunistic) sizes_.insert(*id);
    return id;
  }

  bool preempts() const override { return true; }

  void advance(TimeMs now_ms) override {
    now_ms_ = now_ms;
    ForwardingScheduler::advance(now_ms);
  }

  void allocate(AppId id, std::span<const Ask> asks, std::span<const Container> released) override {
    std::vector<Ask> guaranteed;
    for (const Ask& ask : asks) {
      if (sizes_.contains(ask.size)) {
        want(id, ask.key, ask.size, ask.count);
      } else {
        guaranteed.push_back(ask);
      }
    }
    ForwardingScheduler::allocate(id, guaranteed, release(released));
  }

  void fetched(AppId id) override {
    if (const auto app = apps_.find(id); app != apps_.end()) app->second.holdings.fetch();
    ForwardingScheduler::fetched(id);
  }

  void heartbeat(NodeId node, std::span<const Container> finished, Decisions& decisions) override {
    ForwardingScheduler::heartbeat(node, release(finished), decisions);
    follow(decisions);
  }

  void finish(AppId id, std::span<const Container> held, Decisions& decisions) override {
    withdraw(id);
    ForwardingScheduler::finish(id, release(held), decisions);
    apps_.erase(id);
  }

  void restart(AppId id, std::span<const Container> held, Decisions& decisions) override {
    withdraw(id);
    ForwardingScheduler::restart(id, release(held), decisions);
  }

  TimeMs next_tick_ms() const override { return has_work_ ? now_ms_ + 1 : ForwardingScheduler::next_tick_ms(); }

  void tick(Decisions& decisions) override {
    ForwardingScheduler::tick(decisions);
    follow(decisions);
    for (const NodeId node : std::exchange(crowded_, {})) make_room(node, decisions);
    // An application that has lost its master must not be granted more before it restarts.
    has_work_ = std::ranges::contains(decisions, Decision::Kind::kKill, &Decision::kind);
    if (has_work_) return;
    for (const auto& [ticket, key] : std::map(line_)) grant(key.first, key.second, decisions);
  }

  WaitSplit waits(AppId id) override {
    WaitSplit split = ForwardingScheduler::waits(id);
    if (const auto app = apps_.find(id); app != apps_.end()) {
      split[std::to_underlying(WaitReason::kClusterFull)] +=
          app->second.wait_ms + (app->second.keys.empty() ? 0 : own_clock_ms(id));
    }
    return split;
  }

  std::optional<WaitReason> why_waiting(AppId id) override {
    const std::optional<WaitReason> reason = ForwardingScheduler::why_waiting(id);
    return reason || !apps_.contains(id) || apps_.at(id).keys.empty() ? reason : WaitReason::kClusterFull;
  }

 private:
  struct Key {
    SizeId size = 0;
    std::int32_t count = 0;
    std::int64_t ticket = 0;
  };
  struct App {
    std::map<KeyId, Key> keys;  // With a count.
    Holdings holdings;
    std::uint32_t next_number = kFirstNumber;
    TimeMs wait_ms = 0;  // Less `own_clock_ms`, while it has keys.
  };

  // Runs only while the scheduler inside does not count the application as waiting.
  TimeMs own_clock_ms(AppId id) {
    const WaitSplit inside = ForwardingScheduler::waits(id);
    return now_ms_ - std::reduce(inside.begin(), inside.end());
  }

  void want(AppId id, KeyId key_id, SizeId size, std::int32_t count) {
    App& app = apps_[id];
    const bool waited = !app.keys.empty();
    const auto [key, added] = app.keys.try_emplace(key_id, size, 0, tickets_ + 1);
    if (added) line_[++tickets_] = {id, key_id};
    has_work_ |= count > key->second.count;
    key->second.count = count;
    if (count == 0) {
      line_.erase(key->second.ticket);
      app.keys.erase(key);
    }
    if (waited == app.keys.empty()) app.wait_ms += waited ? own_clock_ms(id) : -own_clock_ms(id);
  }

  void withdraw(AppId id) {
    if (!apps_.contains(id)) return;
    for (const auto& [key_id, key] : std::map(apps_[id].keys)) want(id, key_id, key.size, 0);
  }

  bool fits(const Resources& wanted, NodeId node) const {
    for (std::size_t type = 0; type < kMaxResourceTypes; ++type) {
      if (counts(type) && wanted[type] > room_.free(node)[type]) return false;
    }
    return true;
  }

  void grant(AppId id, KeyId key_id, Decisions& decisions) {
    App& app = apps_[id];
    Key key = app.keys.at(key_id);
    const Resources& wanted = size(key.size);
    for (; key.count > 0; --key.count) {
      const auto nodes = room_.emptiest_first();
      const auto node = std::ranges::find_if(nodes, [&](NodeId other) {
        return room_.free(other).memory_mb() < wanted.memory_mb() ||
               (fits(wanted, other) && topology_.partition_of(other) == partition(key.size));
      });
      if (node == nodes.end() || !fits(wanted, *node)) break;
      const Container container{id, app.next_number++, *node, key.size};
      app.holdings.add(decisions.emplace_back(Decision::Kind::kGrant, Locality::kAny, key_id, container, kUncounted));
      guests_[container.node].push_back(container);
      room_.take(container.node, wanted);
    }
    want(id, key_id, key.size, key.count);
  }

  void make_room(NodeId node, Decisions& decisions) {
    while (!guests_[node].empty() && !fits({}, node)) {
      const Container victim = guests_[node].back();
      App& app = apps_[victim.app];
      const Holding& holding = *app.holdings.find(victim.number);
      decisions.push_back(holding.decision(Decision::Kind::kKill));
      if (!app.holdings.is_fetched(holding)) {
        want(victim.app, holding.key, victim.size,
             1 + (app.keys.contains(holding.key) ? app.keys[holding.key].count : 0));
      }
      release({&victim, 1});
    }
  }

  // Returns the guaranteed ones.
  std::vector<Container> release(std::span<const Container> containers) {
    std::vector<Container> guaranteed;
    for (const Container& container : containers) {
      room_.give_back(container.node, size(container.size));
      has_work_ |= !line_.empty();
      if (container.number < kFirstNumber) {
        guaranteed.push_back(container);
        continue;
      }
      apps_[container.app].holdings.remove(container.number);
      std::erase_if(guests_[container.node], [&](const Container& guest) {
        return guest.app == container.app && guest.number == container.number;
      });
    }
    return guaranteed;
  }

  void follow(const Decisions& decisions) {
    room_.follow(decisions, *this);
    for (const Decision& decision : decisions) {
      if (decision.kind != Decision::Kind::kGrant || fits({}, decision.container.node)) continue;
      crowded_.insert(decision.container.node);
      has_work_ = true;
    }
  }

  const Topology& topology_;
  NodeRoom room_;
  std::vector<std::vector<Container>> guests_;  // By node, oldest first.
  std::set<SizeId> sizes_;
  std::map<AppId, App> apps_;
  std::map<std::int64_t, std::pair<AppId, KeyId>> line_;  // By ticket.
  std::int64_t tickets_ = 0;
  std::set<NodeId> crowded_;
  bool has_work_ = false;
  TimeMs now_ms_ = 0;
};

}  // namespace

std::unique_ptr<Scheduler> add_opportunistic(std::unique_ptr<Scheduler> inner, const Topology& topology) {
  return std::make_unique<Opportunistic>(std::move(inner), topology);
}

}  // namespace yardage
