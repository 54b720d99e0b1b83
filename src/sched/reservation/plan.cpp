#include "sched/reservation/plan.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>

namespace yardage {
namespace {

using Block = Skyline::Block;

// How long after the first each of a request's periods begins, within one cycle.
auto periods_of(const Reservation& request, TimeMs cycle_ms) {
  return std::views::iota(TimeMs{0}, cycle_ms) |
         std::views::stride(request.period_ms > 0 ? request.period_ms : cycle_ms);
}

// `pick(left, right)` at every moment of a span.
template <typename Pick>
Skyline combine(const Skyline& left, const Skyline& right, TimeMs start_ms, TimeMs end_ms, Pick pick) {
  std::vector<Block> blocks;
  for (TimeMs time_ms = start_ms; time_ms < end_ms; time_ms = blocks.back().end_ms) {
    blocks.push_back({time_ms, std::min({left.next_step_ms(time_ms), right.next_step_ms(time_ms), end_ms}),
                      pick(left.at(time_ms), right.at(time_ms))});
  }
  return Skyline(blocks);
}

Skyline shifted(const Skyline& skyline, TimeMs by_ms) {
  std::vector<Block> blocks = skyline.blocks();
  for (Block& block : blocks) block = {block.start_ms + by_ms, block.end_ms + by_ms, block.load};
  return Skyline(blocks);
}

}  // namespace

Plan::Plan(const ReservationSettings& system, const PlanSettings& settings, const Load& capacity, bool dominant)
    : system_(system), settings_(settings), capacity_(capacity), arithmetic_(dominant, Resources::from(capacity)) {}

float Plan::ratio(const Load& part) const {
  return arithmetic_.dominant() ? Calculator<2>::ratio(part, capacity_) : divide(part, capacity_);
}

const Plan::Account& Plan::account_of(const std::string& user) const {
  static const Account empty;
  const auto found = users_.find(user);
  return found == users_.end() ? empty : found->second;
}

Skyline Plan::within(const Account& account, TimeMs start_ms, TimeMs end_ms) const {
  std::vector<Block> blocks = account.once.blocks(start_ms, end_ms);
  const TimeMs cycle_ms = system_.longest_period_ms;
  TimeMs base_ms = start_ms - (start_ms % cycle_ms + cycle_ms) % cycle_ms;
  for (; base_ms < end_ms && !account.recurring.empty(); base_ms += cycle_ms) {
    for (const Block& block : account.recurring.blocks(start_ms - base_ms, end_ms - base_ms)) {
      blocks.push_back({block.start_ms + base_ms, block.end_ms + base_ms, block.load});
    }
  }
  return Skyline(blocks);
}

Skyline Plan::room_for(const Reservation& request) const {
  const auto lesser = [&](const Load& first, const Load& second) { return less(second, first) ? second : first; };
  const Load quota = Calculator<2>::scale(capacity_, settings_.most_at_once);
  const auto room_after = [&](TimeMs later_ms) {
    const TimeMs start_ms = request.arrival_ms + later_ms;
    const TimeMs end_ms = request.deadline_ms + later_ms;
    const Skyline room =
        combine(load(start_ms, end_ms), within(account_of(request.user), start_ms, end_ms), start_ms, end_ms,
                [&](const Load& taken, const Load& own) {
                  return settings_.limits_users ? lesser(capacity_ - taken, quota - own) : capacity_ - taken;
                });
    return shifted(room, -later_ms);
  };
  Skyline room = room_after(0);
  for (const TimeMs later_ms : periods_of(request, system_.longest_period_ms) | std::views::drop(1))
    room = combine(room, room_after(later_ms), request.arrival_ms, request.deadline_ms, lesser);
  return room;
}

bool Plan::is_overbooked_for(const Reservation& request) const {
  for (const TimeMs later_ms : periods_of(request, system_.longest_period_ms)) {
    for (const Block& block : load(request.arrival_ms + later_ms, request.deadline_ms + later_ms).blocks()) {
      if (!block.load.fits_in(capacity_)) return true;
    }
  }
  return false;
}

void Plan::enter(Account& account, const Skyline& allocation, TimeMs period_ms) const {
  if (period_ms == 0) {
    for (const Block& block : allocation.blocks()) account.once.add(block);
    return;
  }
  const TimeMs cycle_ms = system_.longest_period_ms;
  std::vector<Block> blocks = account.recurring.blocks();
  for (const Block& block : allocation.blocks()) {
    for (TimeMs start_ms = block.start_ms % period_ms; start_ms < cycle_ms; start_ms += period_ms) {
      const TimeMs end_ms = start_ms + block.end_ms - block.start_ms;
      blocks.push_back({start_ms, std::min(end_ms, cycle_ms), block.load});
      blocks.push_back({0, end_ms - cycle_ms, block.load});
    }
  }
  account.recurring = Skyline(blocks);
}

// Hadoop knows the running sum only at the steps of the user's load and at each whole window after one. It looks back
// to the last such point that is a window old, so it may count somewhat more than a window.
bool Plan::passes_average(const Reservation& request, const Skyline& allocation) const {
  const TimeMs window_ms = settings_.window_ms;
  const TimeMs start_ms = request.arrival_ms - window_ms;
  const TimeMs end_ms = request.deadline_ms + window_ms;
  Account with_it{within(account_of(request.user), start_ms, end_ms)};
  enter(with_it, allocation, request.period_ms);
  const Skyline held = within(with_it, start_ms, end_ms);

  std::vector<Skyline::Step> means = {{held.start_ms(), {}}};
  std::array<double, 2> sums{};
  for (const Block& block : held.blocks()) {
    for (TimeMs time_ms = block.start_ms; time_ms < block.end_ms; time_ms = means.back().time_ms) {
      Skyline::Step& mean = means.emplace_back(std::min(time_ms + window_ms, block.end_ms));
      for (const std::size_t type : {kMemory, kVcores}) {
        sums[type] += static_cast<double>(block.load[type]) * static_cast<double>(mean.time_ms - time_ms);
        mean.load[type] = std::llround(sums[type] / static_cast<double>(window_ms));
      }
    }
  }
  const Load limit = Calculator<2>::scale(capacity_, settings_.most_on_average);
  auto old = means.begin();
  return std::ranges::all_of(means, [&](const Skyline::Step& mean) {
    while (old + 1 != means.end() && old[1].time_ms + window_ms <= mean.time_ms) ++old;
    return (mean.load - old->load).fits_in(limit);
  });
}

OrRefusal<void> Plan::commit(const Reservation& request, const Skyline& allocation) {
  const Skyline room = room_for(request);
  for (const Block& wanted : allocation.blocks()) {
    for (const Block& left : room.blocks(wanted.start_ms, wanted.end_ms)) {
      if (wanted.load.fits_in(left.load)) continue;
      return std::unexpected(std::format("It needs {} where the plan has {} left for its user",
                                         describe(Resources::from(wanted.load), basic_resource_names()),
                                         describe(Resources::from(left.load), basic_resource_names())));
    }
  }
  if (settings_.limits_users && settings_.most_on_average < 1 && !passes_average(request, allocation)) {
    return std::unexpected("Its user would hold more than average-capacity over the reservation-window");
  }
  enter(everyone_, allocation, request.period_ms);
  enter(users_[request.user], allocation, request.period_ms);
  return {};
}

}  // namespace yardage
