#include "model/skyline.h"

#include <algorithm>

namespace yardage {

Skyline::Skyline(std::span<const Block> blocks) {
  std::vector<Step> changes;
  changes.reserve(2 * blocks.size());
  for (const Block& block : blocks) {
    if (block.end_ms <= block.start_ms) continue;
    changes.push_back({block.start_ms, block.load});
    changes.push_back({block.end_ms, Load{} - block.load});
  }
  std::ranges::sort(changes, {}, &Step::time_ms);
  Load load;
  for (auto change = changes.begin(); change != changes.end();) {
    const Step before{change->time_ms, load};
    for (; change != changes.end() && change->time_ms == before.time_ms; ++change) load += change->load;
    if (load != before.load) steps_.push_back({before.time_ms, load});
  }
}

std::size_t Skyline::first_after(TimeMs time_ms) const {
  return std::ranges::upper_bound(steps_, time_ms, {}, &Step::time_ms) - steps_.begin();
}

Load Skyline::at(TimeMs time_ms) const {
  const std::size_t next = first_after(time_ms);
  return next == 0 ? Load{} : steps_[next - 1].load;
}

TimeMs Skyline::next_step_ms(TimeMs time_ms) const {
  const std::size_t next = first_after(time_ms);
  return next == steps_.size() ? kNever : steps_[next].time_ms;
}

std::vector<Skyline::Block> Skyline::blocks(TimeMs start_ms, TimeMs end_ms) const {
  if (end_ms <= start_ms) return {};
  std::vector<Block> blocks = {{start_ms, end_ms, at(start_ms)}};
  for (std::size_t next = first_after(start_ms); next < steps_.size() && steps_[next].time_ms < end_ms; ++next) {
    blocks.back().end_ms = steps_[next].time_ms;
    blocks.push_back({steps_[next].time_ms, end_ms, steps_[next].load});
  }
  return blocks;
}

Load Skyline::peak() const {
  Load most;
  for (const Step& step : steps_) most = max_each(most, step.load);
  return most;
}

double Skyline::resource_seconds(std::size_t type) const {
  double sum = 0;
  for (std::size_t next = 1; next < steps_.size(); ++next) {
    const Step& step = steps_[next - 1];
    sum += static_cast<double>(step.load[type]) * static_cast<double>(steps_[next].time_ms - step.time_ms);
  }
  return sum / kSecondMs;
}

// Returns the place of a step at this time, which it makes if need be.
std::size_t Skyline::split_at(TimeMs time_ms) {
  const std::size_t next = first_after(time_ms);
  if (next > 0 && steps_[next - 1].time_ms == time_ms) return next - 1;
  steps_.insert(steps_.begin() + static_cast<std::ptrdiff_t>(next), {time_ms, at(time_ms)});
  return next;
}

void Skyline::add(const Block& block) {
  if (block.end_ms <= block.start_ms) return;
  const std::size_t first = split_at(block.start_ms);
  const std::size_t last = split_at(block.end_ms);
  for (std::size_t step = first; step < last; ++step) steps_[step].load += block.load;
  for (const std::size_t step : {last, first}) {
    if (steps_[step].load == (step == 0 ? Load{} : steps_[step - 1].load)) {
      steps_.erase(steps_.begin() + static_cast<std::ptrdiff_t>(step));
    }
  }
}

}  // namespace yardage
