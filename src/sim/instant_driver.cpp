#include <algorithm>

#include "sim/drivers.h"

namespace yardage {
namespace {

using Kind = Event::Kind;

// Returns whether there were any.
bool handle_due_events(Engine& engine) {
  EventQueue& events = engine.events();
  bool any = false;
  while (!events.empty() && events.top().time_ms() <= engine.now_ms()) {
    const Event event = events.top();
    if (event.kind() == Kind::kRefill) {
      events.refill();
      continue;
    }
    events.pop();
    engine.look_ahead();
    any = true;
    if (event.kind() == Kind::kReport) {
      engine.release(event.subject());
    } else {
      engine.handle(event);
    }
  }
  return any;
}

}  // namespace

void run_without_overheads(Engine& engine, Scheduler& scheduler, const Layout& layout,
                           const SimulationSettings& settings) {
  const NodeId nodes = layout.topology().node_count();
  NodeId next = 0;
  const auto offer_until_quiet = [&] {
    for (NodeId quiet = 0; quiet < nodes; next %= nodes) {
      const NodeId end = std::min(nodes, next + nodes - quiet);
      const NodeId stop = settings.walk_every_heartbeat ? next : scheduler.pass_heartbeats(next, end);
      quiet += stop - next;
      next = stop;
      if (next < end) quiet = engine.heartbeat(next++, {}) ? 0 : quiet + 1;
    }
  };

  while (!engine.abandoned()) {
    while (handle_due_events(engine)) offer_until_quiet();
    // A scheduler that acts on timers gets its next one before a stall is taken for real.
    const Event event = engine.next_event();
    const bool timer_due = event.kind() == Kind::kTick && event.time_ms() <= engine.last_move_ms() + kMinuteMs;
    if (!timer_due && engine.idle() && engine.break_stall()) continue;
    const bool hopeless = !engine.idle() || event.time_ms() > engine.last_move_ms() + settings.stuck_after_ms;
    if (!engine.expects_more() && hopeless) return;
    engine.advance(event.time_ms());
    if (event.kind() != Kind::kTick) continue;
    engine.handle(event);
    offer_until_quiet();
  }
}

}  // namespace yardage
