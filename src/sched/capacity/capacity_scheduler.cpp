#include "sched/capacity/capacity_scheduler.h"

#include <array>
#include <ranges>

#include "base/prefetch.h"
#include "sched/capacity/admission.h"
#include "sched/capacity/allocator.h"
#include "sched/capacity/preemption/preemption.h"
#include "sched/capacity/reshaper.h"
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
        catalog_(scenario),
        tree_(catalog_, topology, calculator_.minimum()),
        reasons_(calculator_, nodes_, tree_, scenario.simulation.node_heartbeat_ms),
        allocator_(scenario, topology, calculator_, nodes_, tree_, reasons_),
        admission_(scenario, calculator_,
                   {.disturb = [this](Leaf<N>& leaf) { allocator_.disturb(leaf); },
                    .standing_changed = [this](App<N>& app) { standing_changed(app); }}),
        reshaper_(calculator_, tree_, allocator_, admission_) {
    catalog_.set_owner(reshaper_);
    reshaper_.updated(catalog_[0]);
    if (settings().preemption)
      preemption_.emplace(scenario, topology, catalog_, sizes_, tree_, allocator_, admission_, apps_);
  }

  QueueId queue_count() const override { return catalog_.count(); }

  QueueResult queue(QueueId id) const override { return {catalog_[id].path, catalog_[id].parent, catalog_[id].leaf}; }

  void add_shares(std::span<QueueResult> queues) const override {
    for (QueueId id = 0; id < queues.size(); ++id) {
      for (const auto& [partition, share] : std::views::zip(topology_.partitions(), catalog_[id].shares)) {
        queues[id].guarantee += share.guarantee;
        if (catalog_[id].may_use(partition.label)) queues[id].maximum += min_each(share.maximum, partition.total);
      }
    }
  }

  OrRefusal<QueueId> place(const Applicant& applicant, Decisions& decisions) override {
    OrRefusal<QueueId> leaf = catalog_.place(applicant, reasons_.now_ms());
    reshaper_.report(decisions);
    return leaf;
  }

  OrRefusal<SizeId> size_for(QueueId queue, const Wanted& wanted) override {
    const OrRefusal<SizeId> size = partition_for(catalog_[queue], wanted).and_then([&](PartitionId partition) {
      return sizes_.admit(wanted, catalog_[queue].maximum_allocation, partition);
    });
    if (size == amounts_.size()) amounts_.push_back(Vec::from(sizes_[*size]));
    return size;
  }

  PartitionId partition(SizeId size) const override { return sizes_.partition(size); }
  const Resources& size(SizeId size) const override { return sizes_[size]; }
  bool counts(std::size_t type) const override { return type < N; }
  Resources largest_container(QueueId queue) const override {
    return sizes_.largest(catalog_[queue].maximum_allocation);
  }

  Resources most_for(QueueId queue, std::string_view user, SizeId size) const override {
    const Leaf<N>& leaf = tree_.leaf(queue);
    const PartitionId where = partition(size);
    const Vec total = Vec::from(topology_.partitions()[where].total);
    // A user limit binds by dominant share, so it can be passed in a type that is scarcer for the user.
    const double share = calculator_.ratio(leaf.users.highest_limit(user, where), total) * (1 + 1e-6);
    return Resources::from(min_each(leaf.queue(where).maximum, calculator_.scale(total, share) + amounts_[size]));
  }

  std::optional<Resources> master_limit(QueueId queue) const override {
    return Resources::from(tree_.leaf(queue).in[kDefaultPartition].master_limit);
  }
  TimeMs lifetime_ms(QueueId queue) const override { return catalog_[queue].lifetime_ms(); }
  bool preempts() const override { return preemption_.has_value(); }

  void advance(TimeMs now_ms) override { reasons_.advance(now_ms); }

  OrRefusal<void> submit(const Submission& submission, Decisions& decisions) override {
    const OrRefusal<QueueId> queue = catalog_.revive(submission.queue, reasons_.now_ms());
    reshaper_.report(decisions);
    if (!queue) return std::unexpected(queue.error());
    Leaf<N>& leaf = tree_.leaf(*queue);
    if (submission.past == Submission::Past::kNone) {
      if (auto accepted = admission_.check_counts(leaf, submission.user); !accepted) return accepted;
    }
    catalog_.note_submission(*queue, reasons_.now_ms());

    apps_.resize(std::max<std::size_t>(apps_.size(), submission.app + 1));
    begin_attempt({.id = submission.app,
                   .master_started = submission.past == Submission::Past::kRunning,
                   .leaf = &leaf,
                   .user = &leaf.users.named(submission.user),
                   .in = Uses(tree_.partitions()),
                   .priority = std::min(submission.priority.value_or(leaf.settings.default_app_priority),
                                        scenario_.yarn.max_application_priority),
                   .first_submit_ms = reasons_.now_ms(),
                   .master = submission.master,
                   .user_name = std::string(submission.user)},
                  decisions);
    return {};
  }

  void start_master(AppId id, TimeMs first_heartbeat_ms) override {
    App<N>& app = *apps_[id];
    app.master_started = true;
    fetched(id);
    Allocator<N>::read_headroom(app);
    if (scenario_.simulation.walk_every_heartbeat) return;
    app.master_phase_ms = first_heartbeat_ms % scenario_.simulation.master_heartbeat_ms;
    app.leaf->users.add_master(app.master_partition, app.master_phase_ms);
  }

  void stop_master(AppId id) override {
    App<N>& app = *apps_[id];
    if (app.master_phase_ms == kNoTime) return;
    infer_reads(app);
    for (PartitionId partition = 0; partition < app.in.size(); ++partition) {
      if (app.in[partition].ever_asked) app.leaf->users.remove_master(partition, app.master_phase_ms);
    }
    app.master_phase_ms = kNoTime;
  }

  void allocate(AppId id, std::span<const Ask> asks, std::span<const Container> released) override {
    App<N>& app = *apps_[id];
    release(released);
    for (const Ask& ask : asks) update_ask(app, ask);
    Allocator<N>::read_headroom(app);
  }

  void fetched(AppId id) override { apps_[id]->holdings.fetch(); }

  void heartbeat(NodeId node, std::span<const Container> finished, Decisions& decisions) override {
    release(finished);
    allocator_.heartbeat(node, decisions);
  }

  void finish(AppId id, std::span<const Container> held, Decisions& decisions) override {
    App<N>& app = *apps_[id];
    end_attempt(app, held, decisions);
    if (app.counted_as_asking) app.leaf->users.remove_asking_app(*app.user, allocator_.change_ms());
    apps_[id].reset();
  }

  void restart(AppId id, std::span<const Container> held, Decisions& decisions) override {
    App<N>& old = *apps_[id];
    end_attempt(old, held, decisions);
    begin_attempt({.id = id,
                   .counted_as_asking = old.counted_as_asking,
                   .leaf = old.leaf,
                   .user = old.user,
                   .in = Uses(tree_.partitions()),
                   .clock = old.clock,
                   .priority = old.priority,
                   .first_submit_ms = old.first_submit_ms,
                   .attempt = old.attempt + 1,
                   .master = old.master,
                   .user_name = old.user_name},
                  decisions);
  }

  const Sizes& sizes() const override { return sizes_; }
  void adopt(const Sizes& sizes) override {
    sizes_.adopt(sizes);
    for (SizeId size = 0; size < sizes.count(); ++size) amounts_.push_back(Vec::from(sizes[size]));
  }
  void number_after(AppId app, std::uint32_t number) override { apps_[app]->containers = number; }
  void recover(const Container& container, KeyId key) override {
    allocator_.recover(*apps_[container.app], container, key, amounts_[container.size]);
  }

  QueueId add_reservation_queue(QueueId plan, Decisions& decisions) override {
    const QueueId leaf = catalog_.add_reservation_queue(plan);
    reshaper_.report(decisions);
    return leaf;
  }

  void divide_plan(QueueId plan, std::span<const float> fractions, Decisions& decisions) override {
    catalog_.divide_plan(plan, fractions);
    reshaper_.report(decisions);
  }

  bool move(AppId id, QueueId queue, Decisions& decisions) override {
    App<N>& app = *apps_[id];
    Leaf<N>& leaf = tree_.leaf(queue);
    if (leaf.apps >= leaf.settings.max_applications) return false;
    const TimeMs phase_ms = app.master_phase_ms;
    stop_master(id);
    allocator_.move(app, decisions, [&] { admission_.move(app, leaf, allocator_.change_ms(), decisions); });
    if (phase_ms == kNoTime) return true;
    infer_reads(app);
    app.master_phase_ms = phase_ms;
    for (PartitionId partition = 0; partition < app.in.size(); ++partition) {
      if (app.in[partition].ever_asked) leaf.users.add_master(partition, phase_ms);
    }
    return true;
  }

  TimeMs next_tick_ms() const override {
    if (!settings().has_monitors()) return kNever;
    return std::min(catalog_.next_tick_ms(reasons_.now_ms()),
                    preemption_ ? preemption_->next_round_ms(reasons_.now_ms()) : kNever);
  }

  void tick(Decisions& decisions) override {
    const TimeMs now_ms = reasons_.now_ms();
    allocator_.set_in_tick(true);
    if (now_ms % settings().queue_management_ms == 0) catalog_.manage_leaves();
    if (now_ms % settings().queue_expiry_ms == 0) catalog_.delete_idle_queues(now_ms);
    reshaper_.report(decisions);
    if (preemption_ && now_ms % settings().preemption->interval_ms == 0) preemption_->run_round(now_ms, decisions);
  }

  void end_tick() override { allocator_.set_in_tick(false); }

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
  using Uses = ByPartition<typename App<N>::Use>;

  const CapacitySettings& settings() const { return *scenario_.capacity; }

  OrRefusal<PartitionId> partition_for(const QueueEntry& queue, const Wanted& wanted) const {
    std::string_view label = wanted.label.empty() && wanted.master ? settings().master_label : wanted.label;
    if (label.empty()) label = queue.default_label;
    if (!queue.may_use(label)) {
      return std::unexpected(
          std::format("Queue {} may not use the label {} (accessible-node-labels)", queue.path, label));
    }
    if (const std::optional<PartitionId> partition = topology_.find_partition(label)) return *partition;
    return std::unexpected(
        std::format("No node has the label {}{}", label, wanted.label.empty() ? ", which is its queue's default" : ""));
  }

  void standing_changed(App<N>& app) {
    reasons_.app_changed(app);
    catalog_.note_change(app.leaf->settings.id);
  }

  void begin_attempt(App<N> attempt, Decisions& decisions) {
    std::unique_ptr<App<N>>& slot = apps_[attempt.id];
    slot = std::make_unique<App<N>>(std::move(attempt));
    App<N>& app = *slot;
    app.submit_ms = reasons_.now_ms();
    if (app.master) {
      app.master_size = amounts_[*app.master];
      app.master_partition = partition(*app.master);
    }
    admission_.add(app, allocator_.change_ms(), decisions);
    if (!app.master) return;
    // The AM limit goes by the size as submitted, and the ask is rounded once more, as every ask is.
    const SizeId asked =
        *size_for(app.leaf->settings.id, {size(*app.master), topology_.partitions()[app.master_partition].label});
    update_ask(app, {kMasterKey, kMasterPriority, kMasterAllocationId, asked, app.master_started ? 0 : 1});
  }

  void end_attempt(App<N>& app, std::span<const Container> held, Decisions& decisions) {
    release(held);
    allocator_.drop_reservations(app, decisions);
    allocator_.drop_asks(app);
    admission_.remove(app, allocator_.change_ms(), decisions);
    reasons_.forget(app);
    catalog_.note_change(app.leaf->settings.id);
  }

  void infer_reads(const App<N>& app) {
    app.leaf->users.infer_reads(allocator_.change_ms(), scenario_.simulation.master_heartbeat_ms);
  }

  void update_ask(App<N>& app, const Ask& ask) {
    const PartitionId where = partition(ask.size);
    if (!std::exchange(app.in[where].ever_asked, true) && app.master_phase_ms != kNoTime) {
      infer_reads(app);
      app.leaf->users.add_master(where, app.master_phase_ms);
    }
    allocator_.update_ask(app, ask, amounts_[ask.size], where);
  }

  void release(std::span<const Container> containers) {
    for (const Container& container : containers) {
      allocator_.release(*apps_[container.app], container, amounts_[container.size]);
    }
  }

  const Scenario& scenario_;
  const Topology& topology_;
  Sizes sizes_;
  std::vector<Vec> amounts_;  // By SizeId.
  Calculator<N> calculator_;
  NodeTable<N> nodes_;
  Catalog catalog_;
  Tree<N> tree_;
  WaitReasons<N> reasons_;
  Allocator<N> allocator_;
  Admission<N> admission_;
  Reshaper<N> reshaper_;
  std::vector<std::unique_ptr<App<N>>> apps_;
  std::optional<Preemption<N>> preemption_;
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
