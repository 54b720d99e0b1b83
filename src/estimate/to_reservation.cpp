#include "estimate/to_reservation.h"

#include <algorithm>

namespace yardage {
namespace {

// A stage cannot be empty, and the plan must have no gap between stages, so a pause keeps one container.
Reservation::Stage stage_for(const Load& load, const Load& container, TimeMs duration_ms) {
  const auto divide_up = [](std::int64_t amount, std::int64_t by) {
    return std::max<std::int64_t>((amount + by - 1) / std::max<std::int64_t>(by, 1), 1);
  };
  const auto count = static_cast<std::int32_t>(std::min<std::int64_t>(
      std::max(divide_up(load.memory_mb(), container.memory_mb()), divide_up(load.vcores(), container.vcores())),
      std::numeric_limits<std::int32_t>::max()));
  const Load size =
      load == Load{} ? container : Load::of(divide_up(load.memory_mb(), count), divide_up(load.vcores(), count));
  return {size, count, count, duration_ms};
}

}  // namespace

Reservation reservation_for(const Estimate& estimate, bool recurs, Notes& notes) {
  const TimeMs step_ms = estimate.step_ms;
  TimeMs late_ms = estimate.period && recurs ? (estimate.period->spread_ms + step_ms - 1) / step_ms * step_ms : 0;
  Reservation reservation{.name = estimate.pipeline};
  if (estimate.period && recurs && estimate.skyline.end_ms() + late_ms <= estimate.period->length_ms) {
    reservation.period_ms = estimate.period->length_ms;
  } else if (estimate.period && recurs) {
    notes.warnings.emplace_back("Its runs last longer than its period, so the reservation is for one run.");
    late_ms = 0;
  }
  reservation.deadline_ms = estimate.skyline.end_ms() + late_ms;
  Skyline stretched;
  for (TimeMs time_ms = 0; time_ms < reservation.deadline_ms; time_ms += step_ms) {
    Load most;
    for (const Skyline::Block& block : estimate.skyline.blocks(time_ms - late_ms, time_ms + step_ms)) {
      most = max_each(most, block.load);
    }
    stretched.add({time_ms, time_ms + step_ms, most});
  }
  for (const Skyline::Block& block : stretched.blocks(0, reservation.deadline_ms)) {
    reservation.stages.push_back(stage_for(block.load, estimate.container, block.end_ms - block.start_ms));
  }
  return reservation;
}

}  // namespace yardage
