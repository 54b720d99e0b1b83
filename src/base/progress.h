#pragma once

#include <functional>
#include <stop_token>

#include "base/error.h"

namespace yardage {

// Lets a caller watch and stop a long call. The default does neither.
struct Progress {
  std::stop_token stop;
  std::function<void(double fraction_done)> on_update;

  // Call now and then from the thread that made the long call. Throws Interrupted once a stop is asked for.
  void update(double fraction_done) const {
    if (stop.stop_requested()) throw Interrupted();
    if (on_update) on_update(fraction_done);
  }
};

}  // namespace yardage
