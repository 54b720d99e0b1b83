#include "sched/fifo/fifo_scheduler.h"

#include <algorithm>
#include <map>
#include <set>

#include "sched/ask_table.h"
#include "sched/node_table.h"
#include "sched/policy.h"
#include "sched/sizes.h"
#include "sched/wait_clocks.h"

namespace yardage {
namespace {

using Memory = Amounts<1>;
constexpr QueueId kOnlyLeaf = 1;

class FifoScheduler final : public Scheduler {
 public:
  FifoScheduler(const Scenario& scenario, const Topology& topology, Policy policy)
      : policy_(std::move(policy)),
        yarn_(scenario.yarn),
        topology_(topology),
        sizes_(yarn_, topology, {.step = yarn_.minimum_allocation, .memory_only = true}),
        nodes_(topology, Memory::from(yarn_.minimum_allocation)),
        clocks_(scenario.simulation.node_heartbeat_ms) {}

  QueueId queue_count() const override { return kOnlyLeaf + 1; }
  QueueResult queue(QueueId id) const override {
    return id == kOnlyLeaf ? QueueResult{"root.default", 0, true} : QueueResult{"root", kNoQueue, false};
  }
  void add_shares(std::span<QueueResult> queues) const override {
    for (QueueResult& queue : queues) queue.guarantee = queue.maximum = topology_.total();
  }
  OrRefusal<QueueId> place(const Applicant& /*applicant*/, Decisions& /*decisions*/) override { return kOnlyLeaf; }
  OrRefusal<SizeId> size_for(QueueId /*queue*/, const Wanted& wanted) override {
    return refuse_label(wanted).and_then([&] { return sizes_.admit(wanted, yarn_.maximum_allocation); });
  }
  const Resources& size(SizeId size) const override { return sizes_[size]; }
  bool counts(std::size_t type) const override { return type == kMemory; }
  Resources largest_container(QueueId /*queue*/) const override { return sizes_.largest(yarn_.maximum_allocation); }
  Resources most_for(QueueId /*queue*/, std::string_view /*user*/, SizeId /*size*/) const override {
    return topology_.total();
  }
  std::optional<Resources> master_limit(QueueId /*queue*/) const override { return std::nullopt; }

  void advance(TimeMs now_ms) override {
    if (now_ms == clocks_.now_ms()) return;
    clocks_.update_sizes([&](SizeId size) { return reason(size, nodes_.has_room(memory(size))); });
    clocks_.advance(now_ms);
  }

  OrRefusal<void> submit(const Submission& submission, Decisions& decisions) override {
    apps_.resize(std::max<std::size_t>(apps_.size(), submission.app + 1));
    apps_[submission.app] = std::make_unique<App>();
    apps_[submission.app]->master = submission.master;
    apps_[submission.app]->user = submission.user;
    apps_[submission.app]->claim = {submission.app, apps_[submission.app]->user, submission.priority.value_or(0),
                                    clocks_.now_ms()};
    if (submission.past != Submission::Past::kRunning) begin_attempt(submission.app, decisions);
    return {};
  }
  void start_master(AppId /*app*/, TimeMs /*first_heartbeat_ms*/) override {}
  void stop_master(AppId /*app*/) override {}
  void finish(AppId app, std::span<const Container> held, Decisions& /*decisions*/) override {
    end_attempt(app, held);
    apps_[app].reset();
  }
  void restart(AppId app, std::span<const Container> held, Decisions& decisions) override {
    end_attempt(app, held);
    begin_attempt(app, decisions);
  }

  const Sizes& sizes() const override { return sizes_; }
  void adopt(const Sizes& sizes) override { sizes_.adopt(sizes); }
  void number_after(AppId app, std::uint32_t number) override { apps_[app]->containers = number; }
  void recover(const Container& container, KeyId /*key*/) override {
    nodes_.take(container.node, memory(container.size));
    apps_[container.app]->claim.held_mb += sizes_[container.size].memory_mb();
  }

  void allocate(AppId id, std::span<const Ask> asks, std::span<const Container> released) override {
    give_back(released);
    App& app = *apps_[id];
    for (const Ask& ask : asks) app.asks.update(app.asks.key_for(ask), ask);
    file(id);
  }

  void heartbeat(NodeId node, std::span<const Container> finished, Decisions& decisions) override {
    give_back(finished);
    if (policy_) return serve_by_policy(node, decisions);
    for (auto app = next_that_fits(node, 0); app && nodes_.open().contains(node);
         app = next_that_fits(node, *app + 1)) {
      serve(*app, node, decisions);
      file(*app);
    }
  }

  NodeId pass_heartbeats(NodeId first, NodeId end) override {
    if (lines_.empty()) return end;
    const Memory smallest{lines_.begin()->first};
    return nodes_.open().find(first, end, [&](NodeId node) { return smallest.fits_in(nodes_.free(node)); });
  }
  std::int64_t pass_rounds(std::int64_t most) override {
    return pass_heartbeats(0, nodes_.count()) == nodes_.count() ? most : 0;
  }

  WaitSplit waits(AppId app) override { return clocks_.read(apps_[app]->clock); }
  std::optional<WaitReason> why_waiting(AppId app) override {
    if (apps_[app]->asks.empty()) return std::nullopt;
    const SizeId size = apps_[app]->asks.oldest().size_id;
    return reason(size, nodes_.count_with_room(memory(size)) > 0);
  }
  void audit() const override { nodes_.audit(); }

 private:
  struct App {
    AskTable<AskKey> asks;
    WaitClocks::Job clock;
    std::uint32_t containers = 0;
    std::optional<std::int64_t> line_mb;
    std::optional<SizeId> master;
    std::string user;
    Claimant claim;
  };

  Memory memory(SizeId size) const { return Memory::from(sizes_[size]); }
  WaitReason reason(SizeId size, bool has_room) const {
    return has_room ? WaitReason::kBehindOthers : nodes_.shortage(memory(size));
  }
  void give_back(std::span<const Container> containers) {
    for (const Container& container : containers) {
      nodes_.give_back(container.node, memory(container.size));
      if (apps_[container.app]) apps_[container.app]->claim.held_mb -= sizes_[container.size].memory_mb();
    }
  }

  void begin_attempt(AppId id, Decisions& decisions) {
    const std::optional<SizeId> master = apps_[id]->master;
    if (!master) return decisions.push_back({.kind = Decision::Kind::kActivate, .container = {.app = id}});
    const Ask ask{kMasterKey, kMasterPriority, kMasterAllocationId, *master, 1};
    allocate(id, {&ask, 1}, {});
  }
  void end_attempt(AppId id, std::span<const Container> held) {
    give_back(held);
    apps_[id]->asks = {};
    file(id);
  }

  // Puts an application in the line and the wait group that its asks now call for.
  void file(AppId id) {
    App& app = *apps_[id];
    std::optional<std::int64_t> line_mb;
    WaitClocks::Group* group = nullptr;
    if (!app.asks.empty()) {
      line_mb = sizes_[app.asks.first().size_id].memory_mb();
      const SizeId size = app.asks.oldest().size_id;
      group = &groups_.try_emplace(size, WaitClocks::Group{.size = size}).first->second;
    }
    if (line_mb != app.line_mb) {
      if (app.line_mb) {
        lines_[*app.line_mb].erase(id);
        if (lines_[*app.line_mb].empty()) lines_.erase(*app.line_mb);
      }
      if (line_mb) lines_[*line_mb].insert(id);
      app.line_mb = line_mb;
    }
    WaitClocks::Group* old_group = app.clock.group;
    if (group == old_group) return;
    if (group != nullptr) clocks_.set_hold(*group, std::nullopt);
    clocks_.move(app.clock, group);
    if (old_group != nullptr && old_group->members == 0) clocks_.retire(*old_group);
  }

  // The oldest application from `first` on whose first key fits the node. Any other would get nothing.
  std::optional<AppId> next_that_fits(NodeId node, AppId first) const {
    std::optional<AppId> oldest;
    for (const auto& [size_mb, line] : lines_) {
      if (size_mb > nodes_.free(node).memory_mb()) break;
      const auto app = line.lower_bound(first);
      if (app != line.end() && (!oldest || *app < *oldest)) oldest = *app;
    }
    return oldest;
  }

  // A key takes all that it can, and the first that gets nothing ends the application's turn.
  void serve(AppId id, NodeId node, Decisions& decisions) {
    const AskTable<AskKey>& asks = apps_[id]->asks;
    for (std::ptrdiff_t turn = 0; turn < std::ssize(asks.outstanding());) {
      AskKey& key = *asks.outstanding()[turn];
      const Memory size = memory(key.size_id);
      if (!size.fits_in(nodes_.free(node))) return;
      while (key.count > 0 && size.fits_in(nodes_.free(node))) grant(id, key, node, decisions);
      if (key.count > 0) ++turn;
    }
  }

  void serve_by_policy(NodeId node, Decisions& decisions) {
    for (std::vector<Claimant> claimants;; claimants.clear()) {
      for (auto id = next_that_fits(node, 0); id; id = next_that_fits(node, *id + 1)) {
        const AskKey& key = apps_[*id]->asks.first();
        Claimant& claim = claimants.emplace_back(apps_[*id]->claim);
        std::tie(claim.wanted_mb, claim.wanted_count, claim.for_master) =
            std::tuple(sizes_[key.size_id].memory_mb(), key.count, key.id == kMasterKey);
      }
      const auto chosen = claimants.empty()
                              ? std::nullopt
                              : policy_({clocks_.now_ms(), node, nodes_.free(node).memory_mb(), claimants});
      if (!chosen) return;
      const AppId id = claimants.at(*chosen).app;
      grant(id, *apps_[id]->asks.outstanding().front(), node, decisions);
      file(id);
    }
  }

  void grant(AppId id, AskKey& key, NodeId node, Decisions& decisions) {
    App& app = *apps_[id];
    const PlaceId rack = topology_.rack_of(node);
    const Locality locality = !key.wants(rack) ? Locality::kAny : key.wants(node) ? Locality::kNode : Locality::kRack;
    app.asks.consume(key, locality, node, rack);
    app.claim.held_mb += sizes_[key.size_id].memory_mb();
    nodes_.take(node, memory(key.size_id));
    clocks_.granted(app.clock, 0);
    decisions.push_back({Decision::Kind::kGrant, locality, key.id, {id, ++app.containers, node, key.size_id}});
  }

  Policy policy_;  // Or else the oldest application takes all that it can.
  const YarnSettings& yarn_;
  const Topology& topology_;
  Sizes sizes_;
  NodeTable<1> nodes_;
  WaitClocks clocks_;
  std::vector<std::unique_ptr<App>> apps_;
  std::map<std::int64_t, std::set<AppId>> lines_;  // Asking applications, by the memory of their first key.
  std::map<SizeId, WaitClocks::Group> groups_;
};

}  // namespace

std::unique_ptr<Scheduler> make_fifo_scheduler(const Scenario& scenario, const Topology& topology) {
  return make_policy_scheduler(scenario, topology, {});
}

std::unique_ptr<Scheduler> make_policy_scheduler(const Scenario& scenario, const Topology& topology, Policy policy) {
  return std::make_unique<FifoScheduler>(scenario, topology, std::move(policy));
}

}  // namespace yardage
