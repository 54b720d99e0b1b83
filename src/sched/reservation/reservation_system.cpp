#include "sched/reservation/reservation_system.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "conf/capacity/settings.h"
#include "sched/reservation/agent.h"

namespace yardage {

ReservationSystem::ReservationSystem(std::unique_ptr<Scheduler> inner, const Scenario& scenario, TimeMs origin_ms)
    : ForwardingScheduler(std::move(inner)), scenario_(scenario), origin_ms_(origin_ms), now_ms_(origin_ms) {
  std::vector<QueueResult> queues;
  queues.reserve(Inner::queue_count());
  for (QueueId id = 0; id < Inner::queue_count(); ++id) queues.push_back(Inner::queue(id));
  Inner::add_shares(queues);
  for (QueueId id = 1; id < queues.size(); ++id) {
    const QueueResult& parent = queues[queues[id].parent];
    const auto settings = scenario.plans.plans.find(parent.path);
    if (settings == scenario.plans.plans.end()) continue;
    const Plan plan(scenario.plans, settings->second, Load::from(parent.guarantee),
                    scenario.capacity && scenario.capacity->dominant_resources);
    plans_.emplace(queues[id].parent, Followed{plan, parent.maximum, {{id}}, {1}});
  }
  list_queues();
}

void ReservationSystem::list_queues() {
  for (auto id = static_cast<QueueId>(shown_ids_.size()); id < Inner::queue_count(); ++id) {
    const QueueId parent = Inner::queue(id).parent;
    const auto plan = plans_.find(parent);
    const bool hidden = plan != plans_.end() && std::ranges::contains(plan->second.slots, id, &Slot::queue);
    shown_ids_.push_back(hidden ? shown_ids_[parent] : queue_count());
    if (!hidden) inner_ids_.push_back(id);
  }
}

QueueId ReservationSystem::leaf_of(QueueId queue) const {
  return is_plan(queue) ? plans_.at(inner_ids_[queue]).slots.front().queue : inner_ids_[queue];
}

QueueResult ReservationSystem::queue(QueueId queue) const {
  QueueResult result = Inner::queue(inner_ids_[queue]);
  if (result.parent != kNoQueue) result.parent = shown_ids_[result.parent];
  result.leaf |= is_plan(queue);
  return result;
}

void ReservationSystem::add_shares(std::span<QueueResult> queues) const {
  std::vector<QueueResult> all(Inner::queue_count());
  Inner::add_shares(all);
  for (const auto [shown, id] : std::views::zip(queues, inner_ids_)) {
    shown.guarantee = all[id].guarantee;
    shown.maximum = all[id].maximum;
  }
}

// Limits within a plan change with its reservations, so no job is refused on account of the present ones.
Resources ReservationSystem::most_for(QueueId queue, std::string_view user, SizeId size) const {
  return is_plan(queue) ? plans_.at(inner_ids_[queue]).maximum : Inner::most_for(inner_ids_[queue], user, size);
}

QueueId ReservationSystem::find_plan(std::string_view name) const {
  for (const QueueId id : std::views::keys(plans_)) {
    const std::string path = Inner::queue(id).path;
    if (path == name || path.ends_with(std::format(".{}", name))) return shown_ids_[id];
  }
  return kNoQueue;
}

OrRefusal<QueueId> ReservationSystem::place(const Applicant& applicant, Decisions& decisions) {
  const OrRefusal<QueueId> leaf = Inner::place(applicant, decisions);
  list_queues();
  return leaf.transform([&](QueueId id) { return shown_ids_[id]; });
}

void ReservationSystem::advance(TimeMs now_ms) {
  now_ms_ = origin_ms_ + now_ms;
  Inner::advance(now_ms);
}

OrRefusal<void> ReservationSystem::submit(const Submission& submission, Decisions& decisions) {
  Submission inner = submission;
  inner.queue = leaf_of(submission.queue);
  if (submission.reservation == kNoReservation) return Inner::submit(inner, decisions);
  const Booking& booking = bookings_[submission.reservation];
  Slot& slot = plans_.at(booking.plan).slots[booking.slot];
  inner.queue = slot.queue;
  return Inner::submit(inner, decisions).transform([&] {
    slot.apps.insert(submission.app);
    holders_[submission.app] = submission.reservation;
  });
}

void ReservationSystem::finish(AppId app, std::span<const Container> held, Decisions& decisions) {
  if (const auto holder = holders_.extract(app)) {
    const Booking& booking = bookings_[holder.mapped()];
    plans_.at(booking.plan).slots[booking.slot].apps.erase(app);
  }
  Inner::finish(app, held, decisions);
}

OrRefusal<Skyline> ReservationSystem::reserve(const Reservation& request, Decisions& decisions) {
  const auto id = static_cast<ReservationId>(bookings_.size());
  bookings_.emplace_back();
  if (!scenario_.plans.enabled) return std::unexpected(std::format("{} is not true", kReservationSystemKey));
  const QueueId queue = find_plan(request.queue);
  if (queue == kNoQueue) return std::unexpected(std::format("There is no reservable queue '{}'", request.queue));
  Plan& plan = plans_.at(inner_ids_[queue]).plan;
  if (scenario_.fair && plan.capacity().vcores() == 0 && plan.capacity().memory_mb() > 0) {
    return std::unexpected("Its plan has no share of vcores, which takes the policy drf in every queue above it");
  }
  OrRefusal<Skyline> allocation =
      plan_reservation(plan, request, Load::from(scenario_.yarn.maximum_allocation), now_ms_);
  if (!allocation) return allocation;
  bookings_.back() = {inner_ids_[queue], request.arrival_ms, request.deadline_ms, request.period_ms, *allocation};
  due_.emplace(now_ms_, id);
  follow(decisions);
  return allocation;
}

TimeMs ReservationSystem::next_tick_ms() const {
  return std::min(Inner::next_tick_ms(), due_.empty() ? kNever : due_.begin()->first - origin_ms_);
}

void ReservationSystem::tick(Decisions& decisions) {
  Inner::tick(decisions);
  follow(decisions);
}

// Hadoop's follower runs at every step, and looks at the plan as of the next whole one. This visits only what changes.
void ReservationSystem::follow(Decisions& decisions) {
  const TimeMs step_ms = scenario_.plans.step_ms;
  std::set<QueueId> changed;
  while (!due_.empty() && due_.begin()->first <= now_ms_) {
    const ReservationId id = due_.extract(due_.begin()).value().second;
    const TimeMs next_ms = update(id, round_up_to(now_ms_, step_ms), decisions);
    if (next_ms != kNever) due_.emplace(round_up_to(next_ms, step_ms), id);
    changed.insert(bookings_[id].plan);
  }
  for (const QueueId plan : changed) {
    std::vector<float>& fractions = plans_.at(plan).fractions;
    fractions.front() = std::max(1 - std::ranges::fold_left(fractions | std::views::drop(1), 0.0F, std::plus()), 0.0F);
    Inner::divide_plan(plan, fractions, decisions);
  }
}

// Brings one reservation's queue and fraction up to date. Returns when they next change.
TimeMs ReservationSystem::update(ReservationId id, TimeMs time_ms, Decisions& decisions) {
  Booking& booking = bookings_[id];
  if (time_ms < booking.arrival_ms) return booking.arrival_ms;
  const TimeMs period_ms = booking.period_ms;
  const TimeMs later_ms = period_ms == 0 ? 0 : (time_ms - booking.arrival_ms) / period_ms * period_ms;
  if (time_ms - later_ms >= booking.deadline_ms) {
    if (is_active(id)) close(booking, decisions);
    return period_ms == 0 ? kNever : booking.arrival_ms + later_ms + period_ms;
  }
  if (!is_active(id)) open(id, decisions);
  Followed& followed = plans_.at(booking.plan);
  const Load& capacity = followed.plan.capacity();
  followed.fractions[booking.slot] = followed.plan.divide(booking.allocation.at(time_ms - later_ms), capacity);
  return std::min(booking.allocation.next_step_ms(time_ms - later_ms), booking.deadline_ms) + later_ms;
}

// A queue with no share and no job changes no decision, so those of expired reservations are kept for later ones.
void ReservationSystem::open(ReservationId id, Decisions& decisions) {
  Booking& booking = bookings_[id];
  Followed& followed = plans_.at(booking.plan);
  std::vector<Slot>& slots = followed.slots;
  booking.slot = std::ranges::find(slots | std::views::drop(1), kNoReservation, &Slot::holder) - slots.begin();
  if (booking.slot == slots.size()) {
    slots.push_back({Inner::add_reservation_queue(booking.plan, decisions)});
    followed.fractions.push_back(0);
    list_queues();
  }
  slots[booking.slot].holder = id;
}

void ReservationSystem::close(Booking& booking, Decisions& decisions) {
  Followed& followed = plans_.at(booking.plan);
  Slot& slot = followed.slots[booking.slot];
  for (const AppId app : std::exchange(slot.apps, {})) {
    holders_.erase(app);
    if (followed.plan.settings().moves_on_expiry && Inner::move(app, followed.slots.front().queue, decisions)) continue;
    decisions.push_back({.kind = Decision::Kind::kEnd, .container = {.app = app}});
  }
  slot.holder = kNoReservation;
  followed.fractions[std::exchange(booking.slot, kNoSlot)] = 0;
}

}  // namespace yardage
