#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "model/skyline.h"

namespace yardage {

using ReservationId = std::uint32_t;  // Counts a run's requests for reservations from 0.
inline constexpr ReservationId kNoReservation = std::numeric_limits<ReservationId>::max();

// How a reservation's stages relate, numbered as in the ResourceManager's REST calls.
enum class StageOrder : std::uint8_t { kAny, kAll, kInOrder, kWithoutGaps };

// A request to YARN's ReservationSystem. Its times are on the trace's own clock, which is often the calendar.
struct Reservation {
  struct Stage {
    Load size;
    std::int32_t containers = 1;
    std::int32_t concurrency = 1;  // Containers come in gangs of this many.
    TimeMs duration_ms = 0;

    friend bool operator==(const Stage&, const Stage&) = default;
  };

  std::string name;  // Jobs of the pipeline of this name run in it.
  std::string queue;
  std::string user;  // Empty for that of its jobs.
  TimeMs arrival_ms = 0;
  TimeMs deadline_ms = 0;
  TimeMs period_ms = 0;  // Zero unless it recurs.
  StageOrder order = StageOrder::kWithoutGaps;
  std::vector<Stage> stages;

  void shift(TimeMs by_ms) {
    arrival_ms += by_ms;
    deadline_ms += by_ms;
  }
  friend bool operator==(const Reservation&, const Reservation&) = default;
};

// Its times are the run's.
struct ReservationResult {
  Reservation request;
  Skyline allocation;   // Of the first occurrence. Empty if it was refused.
  std::string refusal;  // A sentence, unless it was accepted.

  bool accepted() const { return refusal.empty(); }
  friend bool operator==(const ReservationResult&, const ReservationResult&) = default;
};

}  // namespace yardage
