#pragma once

#include <map>
#include <set>
#include <vector>

#include "sched/forwarding_scheduler.h"
#include "sched/reservation/plan.h"

namespace yardage {

// YARN's ReservationSystem above a scheduler: it admits reservations to plans, and follows each plan by giving every
// active reservation a queue with its share. Those queues stay hidden, so that from outside a plan is a leaf.
class ReservationSystem final : public ForwardingScheduler {
 public:
  // `origin_ms` is the trace's time at virtual time zero.
  ReservationSystem(std::unique_ptr<Scheduler> inner, const Scenario& scenario, TimeMs origin_ms);

  // Asks for the next ReservationId. The request and the allocation are on the trace's clock.
  OrRefusal<Skyline> reserve(const Reservation& request, Decisions& decisions);
  // Whether it was accepted, and jobs may be submitted to it now.
  bool is_active(ReservationId id) const { return bookings_[id].slot != kNoSlot; }
  // By its path or its last name; kNoQueue if there is no such plan.
  QueueId find_plan(std::string_view name) const;
  bool is_plan(QueueId queue) const { return plans_.contains(inner_ids_[queue]); }

  QueueId queue_count() const override { return static_cast<QueueId>(inner_ids_.size()); }
  QueueResult queue(QueueId queue) const override;
  void add_shares(std::span<QueueResult> queues) const override;
  OrRefusal<QueueId> place(const Applicant& applicant, Decisions& decisions) override;
  OrRefusal<SizeId> size_for(QueueId queue, const Wanted& wanted) override {
    return Inner::size_for(leaf_of(queue), wanted);
  }
  Resources largest_container(QueueId queue) const override { return Inner::largest_container(leaf_of(queue)); }
  Resources most_for(QueueId queue, std::string_view user, SizeId size) const override;
  std::optional<Resources> master_limit(QueueId queue) const override { return Inner::master_limit(leaf_of(queue)); }
  TimeMs lifetime_ms(QueueId queue) const override { return Inner::lifetime_ms(leaf_of(queue)); }

  void advance(TimeMs now_ms) override;
  OrRefusal<void> submit(const Submission& submission, Decisions& decisions) override;
  void finish(AppId app, std::span<const Container> held, Decisions& decisions) override;
  TimeMs next_tick_ms() const override;
  void tick(Decisions& decisions) override;

 private:
  using Inner = ForwardingScheduler;
  static constexpr std::size_t kNoSlot = 0;  // That is the place of a plan's default queue.

  struct Slot {
    QueueId queue = 0;
    ReservationId holder = kNoReservation;
    std::set<AppId> apps;
  };
  struct Followed {
    Plan plan;
    Resources maximum;
    std::vector<Slot> slots;  // Its children.
    std::vector<float> fractions;
  };
  struct Booking {
    QueueId plan = kNoQueue;
    TimeMs arrival_ms = 0;
    TimeMs deadline_ms = 0;
    TimeMs period_ms = 0;
    Skyline allocation;
    std::size_t slot = kNoSlot;
  };

  void list_queues();
  QueueId leaf_of(QueueId queue) const;
  void follow(Decisions& decisions);
  TimeMs update(ReservationId id, TimeMs time_ms, Decisions& decisions);
  void open(ReservationId id, Decisions& decisions);
  void close(Booking& booking, Decisions& decisions);

  const Scenario& scenario_;
  TimeMs origin_ms_;
  TimeMs now_ms_;                      // On the trace's clock.
  std::vector<QueueId> inner_ids_;     // By the id that is shown.
  std::vector<QueueId> shown_ids_;     // By inner id. A hidden queue has that of its plan.
  std::map<QueueId, Followed> plans_;  // By inner id.
  std::vector<Booking> bookings_;
  std::set<std::pair<TimeMs, ReservationId>> due_;  // When the follower next sees each one change.
  std::map<AppId, ReservationId> holders_;
};

}  // namespace yardage
