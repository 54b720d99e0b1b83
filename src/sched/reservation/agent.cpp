#include "sched/reservation/agent.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <set>
#include <tuple>

namespace yardage {
namespace {

using Block = Skyline::Block;
using Blocks = std::vector<Block>;

// The aligned agent weighs every slot that a stage could take.
constexpr std::int64_t kMostSlots = 1'000'000;
constexpr std::int64_t kMostRecurrences = 100'000;

struct Span {
  TimeMs start_ms = 0;
  TimeMs end_ms = 0;
};

std::string in_words(const Load& load) { return describe(Resources::from(load), basic_resource_names()); }

bool is_ordered(StageOrder order) { return order == StageOrder::kInOrder || order == StageOrder::kWithoutGaps; }

OrRefusal<void> check_times(const ReservationSettings& system, const Reservation& request, TimeMs now_ms) {
  if (request.deadline_ms <= now_ms) return std::unexpected("Its deadline has passed");
  TimeMs needed_ms = 0;
  for (const Reservation::Stage& stage : request.stages) {
    needed_ms = is_ordered(request.order) ? needed_ms + stage.duration_ms : std::max(needed_ms, stage.duration_ms);
  }
  const TimeMs allowed_ms = request.deadline_ms - request.arrival_ms;
  if (allowed_ms < needed_ms && request.order != StageOrder::kAny) {
    return std::unexpected("Its stages take longer than the time from its arrival to its deadline");
  }
  if (request.period_ms == 0) return {};
  if (allowed_ms > request.period_ms) return std::unexpected("It lasts longer than its period");
  if (system.longest_period_ms % request.period_ms != 0) {
    return std::unexpected(std::format("Its period of {} ms does not divide {}, which is {}", request.period_ms,
                                       kMaxPeriodicityKey, system.longest_period_ms));
  }
  if (system.longest_period_ms / request.period_ms > kMostRecurrences) {
    return std::unexpected(std::format("It recurs more than {} times in {}", kMostRecurrences, kMaxPeriodicityKey));
  }
  return {};
}

OrRefusal<void> check_stage(const Plan& plan, const Reservation::Stage& stage, const Load& largest, bool must_fit) {
  if (stage.containers % stage.concurrency != 0) {
    return std::unexpected("A stage's containers are not a multiple of its concurrency");
  }
  if (plan.less(largest, stage.size)) {
    return std::unexpected(std::format("A container of {} is above the maximum allocation", in_words(stage.size)));
  }
  if (must_fit && plan.less(plan.capacity(), stage.size * stage.concurrency)) {
    return std::unexpected(std::format("It needs {} at once, and the whole plan has {}",
                                       in_words(stage.size * stage.concurrency), in_words(plan.capacity())));
  }
  return {};
}

// Whether the distinct spans of these blocks follow one another, with no gap and no overlap.
bool is_unbroken(Blocks blocks) {
  std::ranges::sort(blocks, {}, &Block::start_ms);
  return std::ranges::adjacent_find(blocks, [](const Block& first, const Block& next) {
           return next.start_ms != first.start_ms && next.start_ms != first.end_ms;
         }) == blocks.end();
}

// One try at one request, from the end of its time that the settings favour.
class Agent {
 public:
  Agent(const Plan& plan, const Reservation& request, bool aligned)
      : plan_(plan),
        request_(request),
        aligned_(aligned),
        early_(plan.system().favours_early),
        step_ms_(plan.system().step_ms),
        room_(plan.room_for(request)),
        load_(plan.load(request.arrival_ms, request.deadline_ms)) {}

  std::optional<Skyline> allocate() && {
    std::vector<Reservation::Stage> stages = request_.stages;
    if (!early_) std::ranges::reverse(stages);
    for (const Reservation::Stage& stage : stages) count_ahead(stage, 1);
    for (const Reservation::Stage& stage : stages) {
      const Span span = span_for(stage);
      count_ahead(stage, -1);
      const Blocks blocks = aligned_ ? spread(stage, span) : pack(stage, span);
      if (blocks.empty() && request_.order == StageOrder::kAny) continue;
      if (blocks.empty() || (request_.order == StageOrder::kWithoutGaps && !adjoins(blocks))) return std::nullopt;
      for (const Block& block : blocks) take(block);
      if (request_.order == StageOrder::kAny) break;
    }
    return taken_.empty() ? std::nullopt : std::optional(std::move(taken_));
  }

 private:
  TimeMs length_ms(const Reservation::Stage& stage) const { return round_up_to(stage.duration_ms, step_ms_); }
  static double work(const Reservation::Stage& stage) {
    return static_cast<double>(stage.duration_ms) * static_cast<double>(stage.size.memory_mb()) * stage.containers;
  }
  void count_ahead(const Reservation::Stage& stage, int sign) {
    work_ahead_ += sign * work(stage);
    time_ahead_ms_ += sign * length_ms(stage);
  }

  void take(const Block& block) {
    taken_.add(block);
    load_.add(block);
    room_.add({block.start_ms, block.end_ms, Load{} - block.load});
  }

  // The aligned agent gives a stage its own length, and of the spare time a part in proportion to its work.
  Span span_for(const Reservation::Stage& stage) const {
    Span span{request_.arrival_ms, request_.deadline_ms};
    if (!is_ordered(request_.order)) return span;
    if (!taken_.empty()) span = early_ ? Span{taken_.end_ms(), span.end_ms} : Span{span.start_ms, taken_.start_ms()};
    if (!aligned_) return span;
    const double spare_ms = static_cast<double>(span.end_ms - span.start_ms - time_ahead_ms_) *
                            (work(stage) / std::max(work_ahead_, work(stage)));
    if (early_) {
      const auto end_ms = static_cast<TimeMs>(static_cast<double>(span.start_ms + length_ms(stage)) + spare_ms);
      return {span.start_ms, end_ms / step_ms_ * step_ms_};
    }
    const auto start_ms = static_cast<TimeMs>(static_cast<double>(span.end_ms - length_ms(stage)) - spare_ms);
    return {round_up_to(start_ms, step_ms_), span.end_ms};
  }

  bool adjoins(const Blocks& blocks) const {
    const Skyline stage(blocks);
    const bool gap = early_ ? taken_.end_ms() < stage.start_ms() : stage.end_ms() < taken_.start_ms();
    return (taken_.empty() || !gap) && is_unbroken(blocks);
  }

  std::int64_t gangs_in(const Load& room, const Load& gang, std::int64_t most) const {
    const float fitting = std::floor(plan_.divide(room, gang));
    return fitting > 0 ? static_cast<std::int64_t>(std::min<double>(fitting, static_cast<double>(most))) : 0;
  }

  // Cuts the span into slots as long as the stage, and adds a few gangs at a time to the least loaded.
  Blocks spread(const Reservation::Stage& stage, const Span& span) const {
    const TimeMs slot_ms = length_ms(stage);
    const std::int64_t slots = std::min((span.end_ms - span.start_ms) / slot_ms, kMostSlots);
    if (slots <= 0) return {};
    const Load gang = stage.size * stage.concurrency;
    std::int64_t gangs = stage.containers / stage.concurrency;
    const std::int64_t handful = std::max<std::int64_t>(gangs / slots / plan_.system().smoothness, 1);
    const auto start_of = [&](std::int64_t slot) {
      return early_ ? span.start_ms + slot * slot_ms : span.end_ms - (slot + 1) * slot_ms;
    };

    std::vector<std::int64_t> placed(slots);
    std::set<std::tuple<double, std::int64_t, std::int64_t>> open;  // Cost, slot, and the gangs that it can take.
    const auto weigh = [&](std::int64_t slot) {
      const TimeMs start_ms = start_of(slot);
      const Load own = gang * placed[slot];
      std::int64_t fitting = handful;
      for (const Block& block : room_.blocks(start_ms, start_ms + slot_ms)) {
        fitting = gangs_in(block.load - own, gang, fitting);
      }
      double cost = 0;
      for (const Block& block : load_.blocks(start_ms, start_ms + slot_ms)) {
        cost += double{plan_.ratio(block.load + own)} * static_cast<double>(block.end_ms - block.start_ms) /
                static_cast<double>(step_ms_);
      }
      if (fitting > 0) open.emplace(cost, slot, fitting);
    };
    for (std::int64_t slot = 0; slot < slots; ++slot) weigh(slot);
    while (gangs > 0) {
      if (open.empty()) return {};
      const auto [cost, slot, fitting] = open.extract(open.begin()).value();
      placed[slot] += std::min(fitting, gangs);
      gangs -= std::min(fitting, gangs);
      weigh(slot);
    }
    Blocks blocks;
    for (std::int64_t slot = 0; slot < slots; ++slot) {
      if (placed[slot] > 0) blocks.push_back({start_of(slot), start_of(slot) + slot_ms, gang * placed[slot]});
    }
    return blocks;
  }

  // Puts as many gangs as fit at the favoured end of the span, and goes on from beyond the tightest place there. As in
  // Hadoop, one stage's blocks may overlap without seeing each other, which the plan then refuses.
  Blocks pack(const Reservation::Stage& stage, Span span) const {
    const TimeMs slot_ms = length_ms(stage);
    const Load gang = stage.size * stage.concurrency;
    std::int64_t gangs = stage.containers / stage.concurrency;
    Blocks blocks;
    while (gangs > 0) {
      if (span.start_ms + slot_ms > span.end_ms || std::ssize(blocks) == kMostSlots) return {};
      const TimeMs start_ms = early_ ? span.start_ms : span.end_ms - slot_ms;
      // Going backwards, Hadoop also looks at the moment before the slot.
      Blocks rooms = room_.blocks(std::max(start_ms - 1, span.start_ms), start_ms + slot_ms);
      if (!early_) std::ranges::reverse(rooms);
      std::int64_t fitting = gangs;
      Block tightest;
      for (const Block& room : rooms) {
        if (gangs_in(room.load, gang, gangs) > fitting) continue;
        fitting = gangs_in(room.load, gang, gangs);
        tightest = room;
        if (fitting == 0) break;
      }
      if (fitting > 0) blocks.push_back({start_ms, start_ms + slot_ms, gang * fitting});
      gangs -= fitting;
      if (early_) {
        span.start_ms = tightest.end_ms;
      } else {
        span.end_ms = std::max(tightest.start_ms, start_ms);
      }
    }
    return blocks;
  }

  const Plan& plan_;
  const Reservation& request_;
  bool aligned_;
  bool early_;
  TimeMs step_ms_;
  Skyline room_;  // These two count what has been taken.
  Skyline load_;
  Skyline taken_;
  double work_ahead_ = 0;  // Of the stages that have no place yet.
  TimeMs time_ahead_ms_ = 0;
};

}  // namespace

OrRefusal<Skyline> plan_reservation(Plan& plan, const Reservation& request, const Load& largest_container,
                                    TimeMs now_ms) {
  OrRefusal<void> outcome = check_times(plan.system(), request, now_ms);
  for (const Reservation::Stage& stage : request.stages) {
    if (outcome) outcome = check_stage(plan, stage, largest_container, request.order != StageOrder::kAny);
  }
  if (!outcome) return std::unexpected(outcome.error());
  if (plan.is_overbooked_for(request))
    return std::unexpected("Between its arrival and its deadline, the plan has promised more vcores than it has");
  outcome = std::unexpected("Between its arrival and its deadline, the plan has too little left for its user");
  for (const bool aligned : {true, false}) {
    if (aligned && !plan.settings().tries_aligned) continue;
    std::optional<Skyline> allocation = Agent(plan, request, aligned).allocate();
    if (!allocation) continue;
    outcome = plan.commit(request, *allocation);
    if (outcome) return std::move(*allocation);
  }
  return std::unexpected(outcome.error());
}

}  // namespace yardage
