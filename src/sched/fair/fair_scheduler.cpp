#include "sched/fair/fair_scheduler.h"

#include <format>
#include <functional>

#include "base/prefetch.h"
#include "sched/fair/admission.h"
#include "sched/fair/placement.h"
#include "sched/fair/preemption.h"
#include "sched/sizes.h"

namespace yardage {
namespace fair {
namespace {

// How often Hadoop looks at the allocation file, and while there deletes empty queues.
constexpr TimeMs kPruneMs = 10 * kSecondMs;

// `N` is the number of resource types that decisions compare.
template <std::size_t N>
class FairScheduler final : public Scheduler {
 public:
  using Vec = Amounts<N>;

  FairScheduler(const Scenario& scenario, const Topology& topology)
      : settings_(*scenario.fair),
        names_(scenario.yarn.resource_names),
        topology_(topology),
        walks_(scenario.simulation.walk_every_heartbeat),
        sizes_(scenario.yarn, topology, {.step = settings_.increment, .tasks_capped_by_queue = true}),
        books_(scenario, topology),
        tree_(books_.tree()),
        admission_(settings_, tree_, books_.shares()),
        allocator_(scenario, topology, books_) {
    if (settings_.preemption) {
      preemption_.emplace(*settings_.preemption, topology, books_);
      allocator_.follow({.is_claimed_by = std::bind_front(&Preemption<N>::is_claimed_by, &*preemption_),
                         .granted = std::bind_front(&Preemption<N>::granted, &*preemption_)});
    }
    for (const Queue<N>* leaf : tree_.leaves()) {
      if (leaf->parent->settings.reservable) note_bounds(*leaf);
    }
  }

  QueueId queue_count() const override { return static_cast<QueueId>(tree_.known().size()); }
  QueueResult queue(QueueId id) const override { return tree_.known()[id]; }
  void add_shares(std::span<QueueResult> queues) const override {
    books_.shares().add_steady_shares(tree_.root(), tree_.policies().cluster(), queues);
    // A leaf that has been deleted has no share, but had a maximum.
    for (QueueId id = 0; id < bounds_.size(); ++id) {
      if (bounds_[id]) queues[id].maximum = bounds_[id]->most;
    }
  }

  OrRefusal<QueueId> place(const Applicant& applicant, Decisions& /*decisions*/) override {
    // The ResourceManager starts with the first job.
    if (!std::exchange(started_, true)) {
      for (Queue<N>* leaf : tree_.leaves()) leaf->at_min_share_ms = now_ms();
    }
    const auto look_up = [&](std::string_view path) {
      const Queue<N>* queue = tree_.find(path);
      return queue == nullptr ? QueueFacts{} : QueueFacts{queue->is_leaf(), queue->listed};
    };
    return choose_queue(settings_, applicant, look_up)
        .and_then([&](const std::string& path) -> OrRefusal<Queue<N>*> {
          const Queue<N>* plan = tree_.find(path);
          if (plan != nullptr && plan->settings.reservable && !plan->children.empty()) return plan->children.front();
          return tree_.make(path, true, now_ms());
        })
        .transform([&](const Queue<N>* leaf) { return note_bounds(*leaf); });
  }

  OrRefusal<SizeId> size_for(QueueId queue, const Wanted& wanted) override {
    const Bounds& bounds = *bounds_[queue];
    OrRefusal<SizeId> size =
        refuse_label(wanted).and_then([&] { return sizes_.admit(wanted, bounds.largest_container); });
    if (size == amounts_.size()) amounts_.push_back(Vec::from(sizes_[*size]));
    for (std::size_t type = 0; size && type < names_.size(); ++type) {
      if (bounds.maximum[type] != 0 || amounts_[*size][type] == 0) continue;
      return std::unexpected(std::format("It needs {}, of which the maxResources of {} allow none", names_[type],
                                         tree_.known()[queue].path));
    }
    return size;
  }
  const Resources& size(SizeId size) const override { return sizes_[size]; }
  bool counts(std::size_t type) const override { return type < N; }
  Resources largest_container(QueueId queue) const override {
    return sizes_.largest(bounds_[queue]->largest_container);
  }
  Resources most_for(QueueId queue, std::string_view /*user*/, SizeId /*size*/) const override {
    return bounds_[queue]->most;
  }
  std::optional<Resources> master_limit(QueueId /*queue*/) const override { return std::nullopt; }
  bool preempts() const override { return preemption_.has_value(); }

  void advance(TimeMs now_ms) override { books_.reasons().advance(now_ms); }

  OrRefusal<void> submit(const Submission& submission, Decisions& decisions) override {
    // The queue may have been deleted since the job was placed.
    const OrRefusal<Queue<N>*> leaf = tree_.make(tree_.known()[submission.queue].path, true, now_ms());
    if (!leaf) return std::unexpected(leaf.error());
    if (submission.past == Submission::Past::kNone && !may_submit(**leaf, submission.user)) {
      return std::unexpected(
          std::format("The ACLs of {} and the queues above it do not let {} submit", (*leaf)->path, submission.user));
    }
    apps_.resize(std::max<std::size_t>(apps_.size(), submission.app + 1));
    auto app = std::make_unique<App<N>>();
    app->id = submission.app;
    app->leaf = *leaf;
    app->user = submission.user;
    app->master = submission.master;
    begin_attempt(std::move(app), decisions, submission.past == Submission::Past::kRunning);
    return {};
  }

  void start_master(AppId app, TimeMs /*first_heartbeat_ms*/) override { fetched(app); }
  void stop_master(AppId /*app*/) override {}
  void fetched(AppId app) override {
    if (preemption_) preemption_->fetched(app);
  }

  void allocate(AppId id, std::span<const Ask> asks, std::span<const Container> released) override {
    release(released);
    for (const Ask& ask : asks) books_.update_ask(*apps_[id], ask, amounts_[ask.size]);
    if (preemption_) preemption_->asked(id, asks);
  }

  void heartbeat(NodeId node, std::span<const Container> finished, Decisions& decisions) override {
    release(finished);
    if (preemption_) preemption_->serve_claims(node, allocator_, decisions);
    allocator_.heartbeat(node, decisions);
  }

  void finish(AppId id, std::span<const Container> held, Decisions& decisions) override {
    end_attempt(*apps_[id], held, decisions);
    apps_[id].reset();
  }

  void restart(AppId id, std::span<const Container> held, Decisions& decisions) override {
    App<N>& old = *apps_[id];
    end_attempt(old, held, decisions);
    auto app = std::make_unique<App<N>>();
    app->id = id;
    app->attempt = old.attempt + 1;
    app->leaf = old.leaf;
    app->user = old.user;
    app->master = old.master;
    app->clock = old.clock;
    begin_attempt(std::move(app), decisions);
  }

  const Sizes& sizes() const override { return sizes_; }
  void adopt(const Sizes& sizes) override {
    sizes_.adopt(sizes);
    for (SizeId size = 0; size < sizes.count(); ++size) amounts_.push_back(Vec::from(sizes[size]));
  }
  void number_after(AppId app, std::uint32_t number) override { apps_[app]->containers = number; }
  void recover(const Container& container, KeyId key) override {
    books_.recover(*apps_[container.app], container, amounts_[container.size]);
    if (preemption_) preemption_->recovered({.key = key, .container = container});
  }

  QueueId add_reservation_queue(QueueId plan, Decisions& /*decisions*/) override {
    return note_bounds(tree_.add_reservation_queue(live(plan), now_ms()));
  }

  void divide_plan(QueueId id, std::span<const float> fractions, Decisions& /*decisions*/) override {
    Queue<N>& plan = live(id);
    auto fraction = fractions.begin();
    for (Queue<N>* child : plan.children) {
      if (child->listed) tree_.set_weight(*child, *fraction++);
    }
    tree_.disturb(plan);
    Shares<N>::weights_changed(plan);
  }

  bool move(AppId id, QueueId queue, Decisions& decisions) override {
    App<N>& app = *apps_[id];
    Queue<N>& leaf = live(queue);
    const bool too_many = app.runnable && leaf.runnable_apps >= leaf.settings.max_running_apps;
    if (too_many || !(leaf.used + app.used).fits_in(leaf.maximum)) return false;
    books_.move(app, [&] { activate(admission_.move(app, leaf), decisions); });
    if (preemption_) preemption_->forget_searches();
    return true;
  }

  TimeMs next_tick_ms() const override {
    const auto next = [&](TimeMs period_ms) { return (now_ms() / period_ms + 1) * period_ms; };
    TimeMs tick_ms = preemption_ ? preemption_->next_kill_ms() : kNever;
    if (books_.shares().are_stale() || (preemption_ && preemption_->is_watching())) {
      if (update_ms_ <= now_ms()) update_ms_ = next(settings_.update_interval_ms);
      tick_ms = std::min(tick_ms, update_ms_);
    }
    return prunes() ? std::min(tick_ms, next(kPruneMs)) : tick_ms;
  }

  void tick(Decisions& decisions) override {
    if (now_ms() % settings_.update_interval_ms == 0) {
      const std::span<Queue<N>* const> reshared = books_.shares().update();
      for (Queue<N>* leaf : reshared) books_.reasons().leaf_changed(*leaf);
      if (preemption_ && (!reshared.empty() || walks_)) preemption_->forget_searches();
      tree_.bury();
      if (preemption_ && preemption_->is_watching()) preemption_->look_for_starvation(decisions);
    }
    if (preemption_) preemption_->kill_due(decisions);
    if (prunes() && now_ms() % kPruneMs == 0) tree_.prune();
  }

  void expect(const Container& container) override {
    prefetch(apps_[container.app].get(), 4);
    prefetch(&books_.nodes().free(container.node));
  }
  NodeId pass_heartbeats(NodeId first, NodeId end) override { return pass(first, end, false); }
  NodeId pass_quietly(NodeId first, NodeId end) override { return pass(first, end, true); }
  std::int64_t pass_rounds(std::int64_t most) override {
    return pass_heartbeats(0, topology_.node_count()) == topology_.node_count() ? most : 0;
  }

  WaitSplit waits(AppId app) override { return books_.reasons().waits(*apps_[app]); }
  std::optional<WaitReason> why_waiting(AppId app) override { return books_.reasons().from_scratch(*apps_[app]); }
  void audit() const override { books_.audit(); }

 private:
  // What is asked about a leaf that jobs were placed in, even once it has been deleted.
  struct Bounds {
    Resources largest_container;
    Resources maximum;
    Resources most;  // That it and the queues above allow of this cluster.
  };

  TimeMs now_ms() const { return books_.now_ms(); }
  Queue<N>& live(QueueId id) const { return *tree_.find(tree_.known()[id].path); }
  NodeId pass(NodeId first, NodeId end, bool quietly) {
    return allocator_.pass(first, preemption_ ? preemption_->next_claimed(first, end) : end, quietly);
  }
  bool prunes() const { return settings_.has_allocation_file && tree_.has_unlisted_queues(); }

  QueueId note_bounds(const Queue<N>& leaf) {
    bounds_.resize(queue_count());
    Resources most = topology_.total();
    for (const Queue<N>* queue = &leaf; queue != nullptr; queue = queue->parent)
      most = min_each(most, Resources::from(queue->maximum));
    bounds_[leaf.id] = {leaf.settings.largest_container, Resources::from(leaf.maximum), most};
    return leaf.id;
  }

  bool may_submit(const Queue<N>& queue, std::string_view user) const {
    return (queue.parent != nullptr && may_submit(*queue.parent, user)) ||
           admits(queue.settings.submitters, user, settings_.groups) ||
           admits(queue.settings.administrators, user, settings_.groups);
  }

  void begin_attempt(std::unique_ptr<App<N>> owned, Decisions& decisions, bool running = false) {
    App<N>& app = *(apps_[owned->id] = std::move(owned));
    // Ties go by the text of the id, so 10000 comes before 9999.
    app.rank.name = app.name = std::format("{:04}", app.id + 1);
    app.rank.start_ms = now_ms();
    app.weight = books_.shares().weight_for({});
    app.awaits_master = app.master && !running;
    if (preemption_) preemption_->add(app);
    activate(admission_.add(app, running), decisions);
    if (!app.master) return;
    app.master_size = amounts_[*app.master];
    if (running) books_.add_master(*app.leaf, app.master_size);
    const Ask ask{kMasterKey, kMasterPriority, kMasterAllocationId, *app.master, running ? 0 : 1};
    allocate(app.id, {&ask, 1}, {});
  }

  void end_attempt(App<N>& app, std::span<const Container> held, Decisions& decisions) {
    release(held);
    books_.close(app, decisions);
    if (preemption_) preemption_->remove(app);
    activate(admission_.remove(app), decisions);
  }

  void activate(const std::vector<App<N>*>& apps, Decisions& decisions) {
    for (App<N>* app : apps) {
      books_.reasons().app_changed(*app);
      decisions.push_back({.kind = Decision::Kind::kActivate, .container = {.app = app->id}});
    }
  }

  void release(std::span<const Container> containers) {
    for (const Container& container : containers) {
      if (preemption_) preemption_->released(container);
      books_.release(*apps_[container.app], container.node, amounts_[container.size]);
    }
  }

  const FairSettings& settings_;
  const ResourceNames& names_;
  const Topology& topology_;
  bool walks_;  // Nothing is remembered from one walk or search to the next.
  Sizes sizes_;
  std::vector<Vec> amounts_;  // By SizeId.
  Books<N> books_;
  Tree<N>& tree_;
  Admission<N> admission_;
  Allocator<N> allocator_;
  std::optional<Preemption<N>> preemption_;
  std::vector<std::unique_ptr<App<N>>> apps_;
  std::vector<std::optional<Bounds>> bounds_;  // By QueueId.
  bool started_ = false;
  mutable TimeMs update_ms_ = 0;  // The next, if it is still ahead. It spares a division at every event.
};

}  // namespace
}  // namespace fair

std::unique_ptr<Scheduler> make_fair_scheduler(const Scenario& scenario, const Topology& topology) {
  if (scenario.yarn.resource_names.size() == 2) return std::make_unique<fair::FairScheduler<2>>(scenario, topology);
  return std::make_unique<fair::FairScheduler<kMaxResourceTypes>>(scenario, topology);
}

}  // namespace yardage
