#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "conf/scenario.h"
#include "model/run.h"
#include "model/workload.h"

namespace yardage {

// Stands for the task of a container that is an executor.
inline constexpr TaskId kExecutorTask = kNoTask - 1;

// One try at a task.
struct Attempt {
  StageId stage = 0;
  TaskId task = kNoTask;
  std::uint32_t index = 0;  // 0 for the first, then places in the task's later attempts from 1.

  Attempt next() const { return {stage, task, index + 1}; }
  friend auto operator<=>(const Attempt&, const Attempt&) = default;
};

// An application master's plan: what is ready to run, how long it runs, and when the job is done. The engine does the
// asking and launching for it.
class Master {
 public:
  struct Ending {
    TimeMs time_ms = 0;
    ContainerExit exit = ContainerExit::kSucceeded;  // With kRunning there is no end yet.
    bool runs_again = false;                         // The master kills it to make room, so its end is no progress.
  };

  // What a master changes of that which it has asked for or launched.
  struct Revisions {
    std::vector<std::pair<Attempt, Ending>> endings;  // Of attempts that were launched with none.
    RequestId request = 0;
    std::int32_t surplus = 0;  // How many of its asks for that request it takes back, the newest first.
  };

  virtual ~Master() = default;

  // Adds the attempts that have become ready.
  virtual void collect(TimeMs now_ms, std::vector<Attempt>& ready) = 0;
  virtual Ending launch(const Attempt& attempt, TimeMs now_ms) = 0;
  // Returns whether the master now has something to do.
  virtual bool ended(const Attempt& attempt) = 0;
  // A launched attempt was cut short, and must run again from its start.
  virtual void preempted(const Attempt& attempt) = 0;
  // Only a master that launches attempts with no end has the next two called. `revise` comes before `collect`.
  virtual bool revises() const { return false; }
  virtual Revisions revise(TimeMs /*now_ms*/) { return {}; }
  virtual void taken_back(const Attempt& /*attempt*/) {}
  // A hint that this attempt will end soon, for loading data ahead of time.
  virtual void expect(const Attempt& /*attempt*/) const {}
  // When it next has something to do if no attempt ends, or kNever.
  virtual TimeMs next_timer_ms() const = 0;
  virtual bool done(TimeMs now_ms) const = 0;
  // How long the job takes from its start-up if it never waits.
  virtual TimeMs ideal_ms() const = 0;
};

struct MasterSetup {
  const Workload& workload;
  const Job& job;
  const SimulationSettings& settings;
  TimeMs start_ms;  // After its start-up.
};

std::unique_ptr<Master> make_master(const MasterSetup& setup);

}  // namespace yardage
