#include "sched/capacity/capacity_scheduler.h"

#include <array>

#include "base/prefetch.h"
#include "sched/capacity/admission.h"
#include "sched/capacity/allocator.h"
#include "sched/sizes.h"

namespace yardage {
namespace capacity {
namespace {

// `N` is the number of resource types that decisions compare.
template <std::size_t N>
class CapacityScheduler final : public Scheduler {
 public:
  using Vec = Amounts<N>;

  CapacityScheduler(const Scenario& scenario, const Topology& topology)
      : scenario_(scenario),
        topology_(topology),
        sizes_(scenario.yarn, topology, {.step = scenario.yarn.minimum_allocation, .memory_only = N == 1}),
        calculator_(Vec::from(topology.total()), Vec::from(scenario.yarn.minimum_allocation)),
        nodes_(topology, calculator_.minimum()),
        tree_(*scenario.capacity, calculator_),
        reasons_(calculator_, nodes_, tree_.root(), scenario.simulation.node_heartbeat_ms),
        allocator_(scenario, topology, calculator_, nodes_, tree_, reasons_),
        admission_(scenario, calculator_, tree_,
                   {.disturb = [this](Leaf<N>& leaf) { allocator_.disturb(leaf); },
                    .standing_changed = [this](App<N>& app) { reasons_.app_changed(app); }}) {}

  QueueId queue_count() const override { return static_cast<QueueId>(scenario_.capacity->queues.size()); }
  QueueResult queue(QueueId id) const override {
    const QueueSettings& queue = scenario_.capacity->queues[id];
    const auto share = [&](float part) { return Calculator<kMaxResourceTypes>::scale(topology_.total(), part); };
    return {queue.path, queue.parent, queue.leaf, share(queue.absolute_capacity), share(queue.absolute_maximum)};
  }
  void add_shares(std::span<QueueResult> queues) const override {
    for (QueueId id = 0; id < queues.size(); ++id) queues[id] = queue(id);
  }
  OrRefusal<QueueId> place(const Applicant& applicant, Decisions& /*decisions*/) override {
    return capacity::find_leaf(*scenario_.capacity, applicant.queue);
  }
  OrRefusal<SizeId> size_for(QueueId queue, const Wanted& wanted) override {
    const auto size = sizes_.admit(wanted, scenario_.capacity->queues[queue].maximum_allocation);
    if (size == amounts_.size()) amounts_.push_back(Vec::from(sizes_[*size]));
    return size;
  }
  const Resources& size(SizeId size) const override { return sizes_[size]; }
  bool counts(std::size_t type) const override { return type < N; }
  Resources largest_container(QueueId queue) const override {
    return sizes_.largest(scenario_.capacity->queues[queue].maximum_allocation);
  }
  Resources most_for(QueueId queue, std::string_view user, SizeId size) const override {
    const Leaf<N>& leaf = tree_.leaf(queue);
    // A user limit binds by dominant share, so it can be passed in a type that is scarcer for the user.
    const double share = calculator_.ratio(leaf.users.highest_limit(user), calculator_.cluster()) * (1 + 1e-6);
    return Resources::from(
        min_each(leaf.queue.maximum, calculator_.scale(calculator_.cluster(), share) + amounts_[size]));
  }
  std::optional<Resources> master_limit(QueueId queue) const override {
    return Resources::from(tree_.leaf(queue).master_limit);
  }

  void advance(TimeMs now_ms) override { reasons_.advance(now_ms); }

  OrRefusal<void> submit(const Submission& submission, Decisions& decisions) override {
    Leaf<N>& leaf = tree_.leaf(submission.queue);
    if (auto accepted = admission_.check_counts(leaf, submission.user); !accepted) return accepted;

    apps_.resize(submission.app + 1);
    App<N>& app = *(apps_.back() = std::make_unique<App<N>>());
    app.id = submission.app;
    app.leaf = &leaf;
    app.user = &leaf.users.named(submission.user);
    app.user_name = submission.user;
    app.submit_ms = reasons_.now_ms();
    app.priority = std::min(submission.priority.value_or(leaf.queue.settings->default_app_priority),
                            scenario_.yarn.max_application_priority);
    if (submission.master) app.master_size = amounts_[*submission.master];
    admission_.add(app, reasons_.now_ms(), decisions);
    if (submission.master) {
      // The AM limit goes by the size as submitted, and the ask is rounded once more, as every ask is.
      const SizeId asked = *size_for(submission.queue, {size(*submission.master)});
      allocator_.update_ask(app, {kMasterKey, kMasterPriority, kMasterAllocationId, asked, 1}, amounts_[asked]);
    }
    return {};
  }

  void start_master(AppId id, TimeMs first_heartbeat_ms) override {
    App<N>& app = *apps_[id];
    app.master_started = true;
    app.leaf->users.read();
    if (scenario_.simulation.walk_every_heartbeat) return;
    app.master_phase_ms = first_heartbeat_ms % scenario_.simulation.master_heartbeat_ms;
    app.leaf->users.add_master(app.master_phase_ms);
  }

  void stop_master(AppId id) override {
    if (scenario_.simulation.walk_every_heartbeat) return;
    Users<N>& users = apps_[id]->leaf->users;
    users.infer_reads(reasons_.now_ms(), scenario_.simulation.master_heartbeat_ms);
    users.remove_master(apps_[id]->master_phase_ms);
  }

  void allocate(AppId id, std::span<const Ask> asks, std::span<const Container> released) override {
    App<N>& app = *apps_[id];
    release(released);
    for (const Ask& ask : asks) allocator_.update_ask(app, ask, amounts_[ask.size]);
    // The answer carries the application's headroom, which takes the user limit.
    app.leaf->users.read();
  }

  void heartbeat(NodeId node, std::span<const Container> finished, Decisions& decisions) override {
    release(finished);
    allocator_.heartbeat(node, decisions);
  }

  void finish(AppId id, std::span<const Container> held, Decisions& decisions) override {
    App<N>& app = *apps_[id];
    release(held);
    allocator_.drop_reservations(app, decisions);
    admission_.remove(app, reasons_.now_ms(), decisions);
    reasons_.forget(app);
    apps_[id].reset();
  }

  // Each call takes three containers one step along the pointers that their release will follow.
  void expect(const Container& container) override {
    prefetch(&apps_[container.app]);
    prefetch(&nodes_.free(container.node));
    prefetch(apps_[expected_[0]].get());
    if (const App<N>* app = apps_[expected_[1]].get()) {
      prefetch(app->user);
      prefetch(app->leaf, 5);
    }
    expected_ = {container.app, expected_[0]};
  }

  NodeId pass_heartbeats(NodeId first, NodeId end) override { return allocator_.pass_heartbeats(first, end); }
  std::int64_t pass_rounds(std::int64_t most) override { return allocator_.pass_rounds(most); }

  WaitSplit waits(AppId app) override { return reasons_.waits(*apps_[app]); }
  std::optional<WaitReason> why_waiting(AppId app) override { return reasons_.from_scratch(*apps_[app]); }
  void audit() const override {
    nodes_.audit();
    tree_.audit(nodes_.total_taken());
  }

 private:
  void release(std::span<const Container> containers) {
    for (const Container& container : containers) {
      allocator_.release(*apps_[container.app], container.node, amounts_[container.size]);
    }
  }

  const Scenario& scenario_;
  const Topology& topology_;
  Sizes sizes_;
  std::vector<Vec> amounts_;  // By SizeId.
  Calculator<N> calculator_;
  NodeTable<N> nodes_;
  Tree<N> tree_;
  WaitReasons<N> reasons_;
  Allocator<N> allocator_;
  Admission<N> admission_;
  std::vector<std::unique_ptr<App<N>>> apps_;
  std::array<AppId, 2> expected_{};
};

}  // namespace
}  // namespace capacity

std::unique_ptr<Scheduler> make_capacity_scheduler(const Scenario& scenario, const Topology& topology) {
  using capacity::CapacityScheduler;
  if (!scenario.capacity->dominant_resources) return std::make_unique<CapacityScheduler<1>>(scenario, topology);
  if (scenario.yarn.resource_names.size() == 2) return std::make_unique<CapacityScheduler<2>>(scenario, topology);
  return std::make_unique<CapacityScheduler<kMaxResourceTypes>>(scenario, topology);
}

}  // namespace yardage
