#pragma once

#include <memory>
#include <utility>

#include "sched/scheduler.h"

namespace yardage {

// Passes every call to another scheduler. Derive from it to watch some of them.
class ForwardingScheduler : public Scheduler {
 public:
  explicit ForwardingScheduler(std::unique_ptr<Scheduler> inner) : inner_(std::move(inner)) {}

  QueueId queue_count() const override { return inner_->queue_count(); }
  QueueResult queue(QueueId queue) const override { return inner_->queue(queue); }
  void add_shares(std::span<QueueResult> queues) const override { inner_->add_shares(queues); }
  OrRefusal<QueueId> place(const Applicant& applicant, Decisions& decisions) override {
    return inner_->place(applicant, decisions);
  }
  OrRefusal<SizeId> size_for(QueueId queue, const Wanted& wanted) override { return inner_->size_for(queue, wanted); }
  PartitionId partition(SizeId size) const override { return inner_->partition(size); }
  const Resources& size(SizeId size) const override { return inner_->size(size); }
  bool counts(std::size_t type) const override { return inner_->counts(type); }
  Resources largest_container(QueueId queue) const override { return inner_->largest_container(queue); }
  Resources most_for(QueueId queue, std::string_view user, SizeId size) const override {
    return inner_->most_for(queue, user, size);
  }
  std::optional<Resources> master_limit(QueueId queue) const override { return inner_->master_limit(queue); }
  TimeMs lifetime_ms(QueueId queue) const override { return inner_->lifetime_ms(queue); }
  bool preempts() const override { return inner_->preempts(); }

  void advance(TimeMs now_ms) override { inner_->advance(now_ms); }
  OrRefusal<void> submit(const Submission& submission, Decisions& decisions) override {
    return inner_->submit(submission, decisions);
  }
  void start_master(AppId app, TimeMs first_heartbeat_ms) override { inner_->start_master(app, first_heartbeat_ms); }
  void stop_master(AppId app) override { inner_->stop_master(app); }
  void allocate(AppId app, std::span<const Ask> asks, std::span<const Container> released) override {
    inner_->allocate(app, asks, released);
  }
  void fetched(AppId app) override { inner_->fetched(app); }
  void heartbeat(NodeId node, std::span<const Container> finished, Decisions& decisions) override {
    inner_->heartbeat(node, finished, decisions);
  }
  void finish(AppId app, std::span<const Container> held, Decisions& decisions) override {
    inner_->finish(app, held, decisions);
  }
  void restart(AppId app, std::span<const Container> held, Decisions& decisions) override {
    inner_->restart(app, held, decisions);
  }
  const Sizes& sizes() const override { return inner_->sizes(); }
  void adopt(const Sizes& sizes) override { inner_->adopt(sizes); }
  void number_after(AppId app, std::uint32_t number) override { inner_->number_after(app, number); }
  void recover(const Container& container, KeyId key) override { inner_->recover(container, key); }
  QueueId add_reservation_queue(QueueId plan, Decisions& decisions) override {
    return inner_->add_reservation_queue(plan, decisions);
  }
  void divide_plan(QueueId plan, std::span<const float> fractions, Decisions& decisions) override {
    inner_->divide_plan(plan, fractions, decisions);
  }
  bool move(AppId app, QueueId leaf, Decisions& decisions) override { return inner_->move(app, leaf, decisions); }
  TimeMs next_tick_ms() const override { return inner_->next_tick_ms(); }
  void tick(Decisions& decisions) override { inner_->tick(decisions); }
  void end_tick() override { inner_->end_tick(); }
  void expect(const Container& container) override { inner_->expect(container); }
  NodeId pass_heartbeats(NodeId first, NodeId end) override { return inner_->pass_heartbeats(first, end); }
  std::int64_t pass_rounds(std::int64_t most) override { return inner_->pass_rounds(most); }

  WaitSplit waits(AppId app) override { return inner_->waits(app); }
  std::optional<WaitReason> why_waiting(AppId app) override { return inner_->why_waiting(app); }
  void audit() const override { inner_->audit(); }

 protected:
  Scheduler& inner() const { return *inner_; }
  std::unique_ptr<Scheduler> replace(std::unique_ptr<Scheduler> inner) {
    return std::exchange(inner_, std::move(inner));
  }

 private:
  std::unique_ptr<Scheduler> inner_;
};

}  // namespace yardage
