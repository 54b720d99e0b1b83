#pragma once

#include <string_view>

#include "base/time.h"
#include "conf/properties.h"
#include "model/notes.h"

namespace yardage {

struct CapacitySettings;

inline constexpr std::string_view kMonitorsKey = "yarn.resourcemanager.scheduler.monitor.enable";

// ProportionalCapacityPreemptionPolicy, with Hadoop's defaults.
struct PreemptionSettings {
  TimeMs interval_ms = 3000;
  TimeMs wait_ms = 15'000;   // From warning a container to killing it.
  float round_share = 0.1F;  // Of the cluster, that one round may take.
  double tolerance = 0.1;    // A queue may pass its guarantee by this much and lose nothing.
  double pace = 0.2;         // The part of a queue's excess that one round takes.
  bool observe_only = false;
  bool counts_reserved = false;  // Asks that have reservations count as unmet.
  bool conservative = false;     // A container is taken only if every resource is in excess.

  bool balances = false;  // Also evens out queues that all have their guarantee.
  TimeMs balance_wait_ms = 300'000;

  bool within_queues = false;
  bool user_limit_first = true;  // Or else priority comes first.
  bool conservative_within = true;
  float least_use = 0.5F;    // Of its guarantee, below which a queue is left alone.
  float queue_share = 0.2F;  // Of its guarantee, that one round may take within it.
};

// Reads which of the ResourceManager's monitors run, and their settings.
void read_monitors(const Properties& properties, CapacitySettings& settings, Notes& notes);

}  // namespace yardage
