#pragma once

#include <cstdint>
#include <expected>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/time.h"
#include "conf/applicant.h"
#include "conf/scenario.h"
#include "model/cluster.h"
#include "model/run.h"
#include "sched/topology.h"

namespace yardage {

using AppId = std::uint32_t;   // Counts submissions from 0.
using SizeId = std::uint32_t;  // A container size after rounding, in the partition where it is wanted.
using KeyId = std::uint32_t;   // Counts one attempt's distinct (priority, allocation id) pairs from 0.

class Sizes;

// The key of the master's own container.
inline constexpr KeyId kMasterKey = 0;
inline constexpr std::int32_t kMasterPriority = 0;
inline constexpr std::int64_t kMasterAllocationId = -1;

struct Container {
  AppId app = 0;
  std::uint32_t number = 0;  // Within its application's present attempt, from 1.
  NodeId node = 0;
  SizeId size = 0;
};

// One container as a master asks for it.
struct Wanted {
  Resources size;
  std::string_view label;  // Empty for the queue's default.
  bool master = false;
  bool opportunistic = false;
};

struct Submission {
  AppId app = 0;
  QueueId queue = 0;
  std::string_view user;
  std::optional<std::int32_t> priority;
  // Empty for a master that runs outside the cluster and takes nothing. It starts when the application is activated.
  std::optional<SizeId> master;
  ReservationId reservation = kNoReservation;  // One that is active now.
  // It was accepted by an earlier scheduler of this run, so no limit refuses it. If its master runs, none holds it.
  enum class Past : std::uint8_t { kNone, kAccepted, kRunning } past = Past::kNone;
};

struct PlaceChange {
  PlaceId place = 0;
  std::int32_t change = 0;
};

// The new state of one key. Its priority, allocation id and size never change.
struct Ask {
  KeyId key = 0;
  std::int32_t priority = 0;
  std::int64_t allocation_id = 0;
  SizeId size = 0;
  std::int32_t count = 0;  // Wanted anywhere. Zero withdraws the key with all of its places.
  std::span<const PlaceChange> places;
};

enum class Locality : std::uint8_t { kNode, kRack, kAny };

// Where the count of offers decides nothing, it is not kept.
inline constexpr std::int32_t kUncounted = -1;

struct Decision {
  enum class Kind : std::uint8_t {
    kActivate,
    kGrant,
    kReserve,
    kUnreserve,
    kWarn,  // Chosen for preemption. Masters do not react.
    kKill,  // Preempted: its room is free already. If its master had yet to fetch it, its ask is outstanding again.
    kEnd,   // The application has outlasted its reservation, and is to be killed.
  };

  Kind kind = Kind::kGrant;
  Locality locality = Locality::kAny;
  KeyId key = 0;
  Container container;      // Only `app` for an activation or an end.
  std::int32_t offers = 0;  // The key's count of scheduling opportunities afterwards, or kUncounted.
  TimeMs held_out_ms = 0;   // How long the key turned down room for the sake of locality before this grant.
};
using Decisions = std::vector<Decision>;

// YARN's own protocol. A scheduler owns no clock and reads no file; calls append what they decide to `decisions`.
class Scheduler {
 public:
  virtual ~Scheduler() = default;

  // Queues are numbered as they come to exist. One that is deleted and made again has its old id.
  virtual QueueId queue_count() const = 0;
  // Only its path, its parent and whether it is a leaf.
  virtual QueueResult queue(QueueId queue) const = 0;
  // Fills in the guarantee and the maximum of every queue.
  virtual void add_shares(std::span<QueueResult> queues) const = 0;
  // Applies the placement rules, and creates the leaf if they say so. Comes once for each job, before its other calls.
  virtual OrRefusal<QueueId> place(const Applicant& applicant, Decisions& decisions) = 0;
  // Validates a request and rounds it.
  virtual OrRefusal<SizeId> size_for(QueueId queue, const Wanted& wanted) = 0;
  virtual PartitionId partition(SizeId /*size*/) const { return kDefaultPartition; }
  virtual const Resources& size(SizeId size) const = 0;
  // Whether the scheduler looks at this resource type when it decides what fits.
  virtual bool counts(std::size_t type) const = 0;
  virtual Resources largest_container(QueueId queue) const = 0;
  // The most that the settings let one application hold, given containers of this size and an idle cluster.
  virtual Resources most_for(QueueId queue, std::string_view user, SizeId size) const = 0;
  virtual std::optional<Resources> master_limit(QueueId queue) const = 0;
  // How long after its submission an application is killed.
  virtual TimeMs lifetime_ms(QueueId /*queue*/) const { return kNever; }
  // Whether a tick may ever decide to kill a container.
  virtual bool preempts() const { return false; }

  // Every later call happens at this time, which never goes back.
  virtual void advance(TimeMs now_ms) = 0;
  virtual OrRefusal<void> submit(const Submission& submission, Decisions& decisions) = 0;
  // The master heartbeats from `first_heartbeat_ms` until it stops. Its empty calls to `allocate` may be left out
  // unless the scenario walks every heartbeat.
  virtual void start_master(AppId app, TimeMs first_heartbeat_ms) = 0;
  virtual void stop_master(AppId app) = 0;
  // Gives back containers that never ran, then updates asks.
  virtual void allocate(AppId app, std::span<const Ask> asks, std::span<const Container> released) = 0;
  // The master has taken all that it was granted. Only a scheduler that preempts is told.
  virtual void fetched(AppId /*app*/) {}
  virtual void heartbeat(NodeId node, std::span<const Container> finished, Decisions& decisions) = 0;
  // Frees `held`, which is all that the application still has, in that order, and then removes it with its asks and
  // reservations. It may be in any state, but a master that was started has been stopped.
  virtual void finish(AppId app, std::span<const Container> held, Decisions& decisions) = 0;
  // The same for its attempt only, once its master's container was killed. A new attempt then asks for a master, with
  // keys and container numbers starting afresh. Its wait so far stays.
  virtual void restart(AppId /*app*/, std::span<const Container> /*held*/, Decisions& /*decisions*/) {
    check(false, "only a scheduler that preempts has applications to restart");
  }

  // These four are for a run whose nodes or settings change, where a new scheduler takes over from the last. It
  // adopts that one's sizes, is submitted its applications with their asks, and then recovers their containers.
  // Those on draining nodes are not its to know, but their numbers must not be given again.
  virtual const Sizes& sizes() const { cannot_take_over(); }
  virtual void adopt(const Sizes& /*sizes*/) { cannot_take_over(); }
  virtual void number_after(AppId /*app*/, std::uint32_t /*number*/) { cannot_take_over(); }
  virtual void recover(const Container& /*container*/, KeyId /*key*/) { cannot_take_over(); }

  // These three are for the plan follower. A plan's first child is for the jobs with no reservation.
  virtual QueueId add_reservation_queue(QueueId /*plan*/, Decisions& /*decisions*/) { has_no_plans(); }
  // Shares a plan among its children, oldest first.
  virtual void divide_plan(QueueId /*plan*/, std::span<const float> /*fractions*/, Decisions& /*decisions*/) {
    has_no_plans();
  }
  // To another queue of its plan, with all that it holds. Returns false if that queue's limits forbid it.
  virtual bool move(AppId /*app*/, QueueId /*leaf*/, Decisions& /*decisions*/) { has_no_plans(); }

  // When one of Hadoop's timers next has an effect, which is after the time of the last call to `advance`, or kNever.
  // Timers come first in their millisecond, and a periodic one fires at the multiples of its period. The answer may
  // change with any call, those that pass heartbeats aside, and must be quick.
  virtual TimeMs next_tick_ms() const { return kNever; }
  virtual void tick(Decisions& /*decisions*/) {}
  // The calls that answer a tick's kills have been made. Masters' heartbeats of this millisecond come only now.
  virtual void end_tick() {}

  // A hint that this container will be reported within a few calls, for loading data ahead of time.
  virtual void expect(const Container& /*container*/) {}

  // Has the effect of empty heartbeats from nodes `first`, `first + 1` and so on, for as long as they decide nothing
  // and that is known without a walk. Returns the first node not passed, at most `end`. Time does not matter to it.
  virtual NodeId pass_heartbeats(NodeId first, NodeId end) = 0;
  // The same, but it may make and drop reservations on the way without saying so. The node returned has its heartbeat
  // next. A wrapper leaves this as it is, and so sees every decision.
  virtual NodeId pass_quietly(NodeId first, NodeId end) { return pass_heartbeats(first, end); }
  // As `pass_heartbeats`, for up to `most` whole rounds of all nodes. Returns the number passed.
  virtual std::int64_t pass_rounds(std::int64_t most) = 0;

  // The time so far with an ask outstanding, by reason.
  virtual WaitSplit waits(AppId app) = 0;
  // The first check that the application's oldest ask fails now, worked out from nothing but the state.
  // kBehindOthers if it fails none; empty if there is no ask.
  virtual std::optional<WaitReason> why_waiting(AppId app) = 0;
  // Throws InvariantError if the books do not balance.
  virtual void audit() const = 0;

 private:
  [[noreturn]] static void cannot_take_over() { throw InvariantError("this scheduler cannot take over from another"); }
  [[noreturn]] static void has_no_plans() { throw InvariantError("this scheduler has no reservable queues"); }
};

// `scenario` and `topology` must outlive the scheduler. Node ids are those of `topology`.
std::unique_ptr<Scheduler> make_scheduler(const Scenario& scenario, const Topology& topology);

}  // namespace yardage
