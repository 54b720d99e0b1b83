#include "sim/gang_gate.h"

#include <algorithm>
#include <utility>

namespace yardage {

void GangGate::join(const Gang& gang) {
  lines_[gang.queue].emplace_back(joined_++, gang);
  has_news_ = true;
}

std::optional<Gang> GangGate::admit() {
  auto oldest = lines_.end();
  for (auto line = lines_.begin(); line != lines_.end(); ++line) {
    if (std::ranges::contains(gathering_, line->first, &Gang::queue)) continue;
    if (oldest == lines_.end() || line->second.front().first < oldest->second.front().first) oldest = line;
  }
  has_news_ = oldest != lines_.end() && (gathering_.empty() || oldest->second.front().second.total.fits_in(room_));
  if (!has_news_) return std::nullopt;

  gathering_.push_back(oldest->second.front().second);
  room_ -= gathering_.back().total;
  oldest->second.pop_front();
  if (oldest->second.empty()) lines_.erase(oldest);
  return gathering_.back();
}

Gang GangGate::leave(QueueId queue) {
  const auto place = std::ranges::find(gathering_, queue, &Gang::queue);
  const Gang gang = *place;
  gathering_.erase(place);
  room_ += gang.total;
  has_news_ = true;
  return gang;
}

void GangGate::gathered(QueueId queue) { leave(queue); }

std::optional<Gang> GangGate::pick_to_stand_aside() const {
  return gathering_.empty() ? std::nullopt : std::optional(gathering_.back());
}

void GangGate::stood_aside(QueueId queue) { aside_.push_back(leave(queue)); }

Resources GangGate::forget(AppId app) {
  Resources total;
  const auto goes = [&](const Gang& gang) {
    if (gang.app == app) total += gang.total;
    return gang.app == app;
  };
  if (const auto own = std::ranges::find(gathering_, app, &Gang::app); own != gathering_.end()) goes(leave(own->queue));
  std::erase_if(aside_, goes);
  std::erase_if(displaced_, goes);
  for (auto& [queue, line] : lines_) std::erase_if(line, [&](const auto& entry) { return goes(entry.second); });
  std::erase_if(lines_, [](const auto& line) { return line.second.empty(); });
  return total;
}

void GangGate::offer_room(const Resources& used, bool tasks_run) {
  Resources free = room_ - used;
  for (const Gang& gang : std::exchange(displaced_, {})) {
    const bool first_in_queue =
        !lines_.contains(gang.queue) && !std::ranges::contains(gathering_, gang.queue, &Gang::queue);
    if ((first_in_queue && gang.total.fits_in(free)) || (!tasks_run && gathering_.empty() && lines_.empty())) {
      free -= gang.total;
      join(gang);
    } else {
      displaced_.push_back(gang);
    }
  }
}

void GangGate::retry() {
  if (aside_.empty()) return;
  for (const Gang& gang : std::exchange(aside_, {})) join(gang);
}

}  // namespace yardage
