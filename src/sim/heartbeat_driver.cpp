#include <algorithm>

#include "sim/drivers.h"

namespace yardage {
namespace {

using Kind = Event::Kind;

// Rounds of heartbeats with nothing running or moving, after which a partly granted parallel task stands aside.
constexpr std::int64_t kStallRounds = 60;

// Between two events lies a stretch of node heartbeats. The scheduler passes those that it can without a walk.
class HeartbeatDriver {
 public:
  HeartbeatDriver(Engine& engine, Scheduler& scheduler, const Layout& layout, const SimulationSettings& settings)
      : engine_(engine),
        events_(engine.events()),
        scheduler_(scheduler),
        layout_(layout),
        settings_(settings),
        period_ms_(settings.node_heartbeat_ms),
        nodes_(layout.topology().node_count()),
        round_ms_(engine.now_ms() / period_ms_ * period_ms_),
        next_node_(layout.first_due(engine.now_ms() - round_ms_)) {}

  void run() {
    while ((engine_.expects_more() || engine_.idle()) && !engine_.abandoned()) {
      if (engine_.idle() && !watching_ && engine_.last_move_ms() != watched_move_ms_) watch(stall_ms());
      // Nothing is to come and the stall could not be broken, so the run ends at the horizon unless something moves.
      if (!watching_ && !engine_.expects_more()) watch(settings_.stuck_after_ms);
      const Event event = engine_.next_event();
      if (event.time_ms() >= engine_.now_ms() && !beat_until(event)) continue;
      if (event.kind() == Kind::kRefill) {
        events_.refill();
        continue;
      }
      if (event.kind() != Kind::kTick) events_.pop();
      engine_.look_ahead();
      engine_.advance(event.time_ms());
      if (event.kind() == Kind::kReport) {
        report(event);
      } else if (event.kind() != Kind::kWatch) {
        engine_.handle(event);
      } else if (given_up()) {
        return;
      }
    }
  }

 private:
  TimeMs stall_ms() const { return std::min(kStallRounds * period_ms_, settings_.stuck_after_ms); }

  void watch(TimeMs after_last_move_ms) {
    watching_ = true;
    watched_move_ms_ = engine_.last_move_ms();
    events_.push({std::max(watched_move_ms_ + after_last_move_ms, engine_.now_ms() + 1), Kind::kWatch});
  }

  bool given_up() {
    watching_ = false;
    if (!engine_.idle() || engine_.last_move_ms() != watched_move_ms_ || engine_.break_stall()) return false;
    return !engine_.expects_more() && engine_.now_ms() >= watched_move_ms_ + settings_.stuck_after_ms;
  }

  // Takes in every container that the node reports at this heartbeat.
  void report(const Event& first) {
    ended_.assign(1, first.subject());
    while (!events_.empty()) {
      const Event next = events_.top();
      if (next.time_ms() != first.time_ms() || next.kind() != Kind::kReport || next.node() != first.node()) break;
      ended_.push_back(next.subject());
      events_.pop();
    }
    ++next_node_;
    engine_.heartbeat(first.node(), ended_);
  }

  // Sends the heartbeats that come before an event. Stops early, returning false, after one that decides something,
  // since that may have brought an earlier event.
  bool beat_until(const Event& event) {
    const bool skips = !settings_.walk_every_heartbeat;
    while (true) {
      const TimeMs into_round_ms = event.time_ms() - round_ms_;
      const bool last_round = into_round_ms < period_ms_;
      if (skips && next_node_ == 0 && into_round_ms >= 2 * period_ms_) {
        const std::int64_t rounds = scheduler_.pass_rounds(into_round_ms / period_ms_);
        round_ms_ += rounds * period_ms_;
        if (rounds > 0) continue;
      }
      const NodeId end = !last_round                     ? nodes_
                         : event.kind() == Kind::kReport ? event.node()
                                                         : layout_.first_due(into_round_ms);
      while (next_node_ < end) {
        if (skips) next_node_ = scheduler_.pass_quietly(next_node_, end);
        if (next_node_ == end) break;
        engine_.advance(round_ms_ + layout_.phase_ms(next_node_));
        if (engine_.heartbeat(next_node_++, {})) return false;
      }
      if (last_round) return true;
      round_ms_ += period_ms_;
      next_node_ = 0;
    }
  }

  Engine& engine_;
  EventQueue& events_;
  Scheduler& scheduler_;
  const Layout& layout_;
  const SimulationSettings& settings_;
  TimeMs period_ms_;
  NodeId nodes_;

  TimeMs round_ms_;  // The start of the round in which `next_node_` is to beat.
  NodeId next_node_;
  bool watching_ = false;
  TimeMs watched_move_ms_ = kNoTime;
  std::vector<std::uint32_t> ended_;
};

}  // namespace

void run_with_heartbeats(Engine& engine, Scheduler& scheduler, const Layout& layout,
                         const SimulationSettings& settings) {
  HeartbeatDriver(engine, scheduler, layout, settings).run();
}

}  // namespace yardage
