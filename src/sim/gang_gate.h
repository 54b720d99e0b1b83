#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "sched/scheduler.h"
#include "sim/masters/master.h"

namespace yardage {

// A parallel task: containers that are of no use until all have been granted.
struct Gang {
  AppId app = 0;
  QueueId queue = 0;
  Attempt attempt;
  TimeMs ready_ms = 0;
  Resources total;
};

// Keeps partly granted gangs from holding each other up for ever. Gangs gather one at a time in each queue, in order,
// and across queues only while the cluster could hold them all. If they stall even so, the latest stands aside.
class GangGate {
 public:
  explicit GangGate(const Resources& room) : room_(room) {}

  void join(const Gang& gang);
  // The gang that was gathering in this queue has all of its containers.
  void gathered(QueueId queue);
  // A gang that may start to gather now.
  std::optional<Gang> admit();

  // Picks a gang to give back what it holds. It keeps its place among the gathering until `stood_aside`.
  std::optional<Gang> pick_to_stand_aside() const;
  void stood_aside(QueueId queue);
  // Something has ended, so those that stood aside may try again, after those in line.
  void retry();
  // A gang that was preempted stays out of line until it fits. If it asked at once it would preempt in its turn, and
  // two of them would stop each other for ever.
  void wait_for_room(const Gang& gang) { displaced_.push_back(gang); }
  bool has_displaced() const { return !displaced_.empty(); }
  // Puts in line those that fit beside `used`. If no task runs or gathers, no more room will come, and one goes anyway.
  void offer_room(const Resources& used, bool tasks_run);
  // Takes out every gang of an application, and returns what they would have needed.
  Resources forget(AppId app);
  bool has_news() const { return has_news_; }

 private:
  Gang leave(QueueId queue);

  Resources room_;  // What the gangs that are gathering leave of the cluster.
  bool has_news_ = false;
  std::uint64_t joined_ = 0;
  std::map<QueueId, std::deque<std::pair<std::uint64_t, Gang>>> lines_;
  std::vector<Gang> gathering_;
  std::vector<Gang> aside_;
  std::vector<Gang> displaced_;
};

}  // namespace yardage
