#pragma once

#include <memory>
#include <utility>

#include "sched/scheduler.h"

namespace yardage {

// Passes every call to another scheduler. Derive from it to watch some of them.
class ForwardingScheduler : public Scheduler {
 public:
  explicit ForwardingScheduler(std::unique_ptr<Scheduler> inner) : inner_(std::move(inner)) {}

  std::vector<QueueResult> queues() const override { return inner_->queues(); }
  OrRefusal<QueueId> find_leaf(std::string_view name) const override { return inner_->find_leaf(name); }
  OrRefusal<SizeId> size_for(QueueId queue, const Resources& request, bool master) override {
    return inner_->size_for(queue, request, master);
  }
  const Resources& size(SizeId size) const override { return inner_->size(size); }
  bool counts(std::size_t type) const override { return inner_->counts(type); }
  Resources largest_container(QueueId queue) const override { return inner_->largest_container(queue); }
  Resources most_for(QueueId queue, std::string_view user, SizeId size) const override {
    return inner_->most_for(queue, user, size);
  }
  std::optional<Resources> master_limit(QueueId queue) const override { return inner_->master_limit(queue); }

  void advance(TimeMs now_ms) override { inner_->advance(now_ms); }
  OrRefusal<void> submit(const Submission& submission, Decisions& decisions) override {
    return inner_->submit(submission, decisions);
  }
  void start_master(AppId app, TimeMs first_heartbeat_ms) override { inner_->start_master(app, first_heartbeat_ms); }
  void stop_master(AppId app) override { inner_->stop_master(app); }
  void allocate(AppId app, std::span<const Ask> asks, std::span<const Container> released) override {
    inner_->allocate(app, asks, released);
  }
  void heartbeat(NodeId node, std::span<const Container> finished, Decisions& decisions) override {
    inner_->heartbeat(node, finished, decisions);
  }
  void finish(AppId app, Decisions& decisions) override { inner_->finish(app, decisions); }
  void expect(const Container& container) override { inner_->expect(container); }
  NodeId pass_heartbeats(NodeId first, NodeId end) override { return inner_->pass_heartbeats(first, end); }
  std::int64_t pass_rounds(std::int64_t most) override { return inner_->pass_rounds(most); }

  WaitSplit waits(AppId app) override { return inner_->waits(app); }
  std::optional<WaitReason> why_waiting(AppId app) override { return inner_->why_waiting(app); }
  void audit() const override { inner_->audit(); }

 private:
  std::unique_ptr<Scheduler> inner_;
};

}  // namespace yardage
