#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include <numbers>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "base/random.h"
#include "bench/shape.h"
#include "model/workload_builder.h"

namespace yardage::bench {
namespace {

constexpr double kDailySwing = 0.25;
constexpr TimeMs kLongestTaskMs = 2 * kHourMs;
constexpr double kMostJobMs = 250.0 * kHourMs;
constexpr std::int64_t kMasterMb = 1024;

std::size_t pick(Random& random, std::span<const double> percentages) {
  // So many are all alike.
  if (percentages.size() >= 80) return random.below(std::ssize(percentages));
  auto draw = static_cast<double>(random.below(100));
  std::size_t choice = 0;
  while ((draw -= percentages[choice]) >= 0) ++choice;
  return choice;
}

TimeMs draw_submit_ms(const Shape& shape, Random& random) {
  while (true) {
    const double of_day = random.uniform() * shape.days;
    if (random.uniform() * (1 + kDailySwing) < 1 - kDailySwing * std::cos(2 * std::numbers::pi * of_day)) {
      return static_cast<TimeMs>(of_day * kDayMs);
    }
  }
}

// Log-normal, scaled so that tasks and masters come to exactly the containers wanted.
std::vector<std::int64_t> draw_task_counts(const Shape& shape, Random& random) {
  std::vector<double> weights(shape.jobs);
  for (double& weight : weights) weight = std::min(random.log_normal(0, 1.8), 1000.0);
  const double spare = static_cast<double>(shape.containers) - 2.0 * shape.jobs;
  const double scale = spare / std::accumulate(weights.begin(), weights.end(), 0.0);
  std::vector<std::int64_t> counts;
  double sum = 0;
  for (const double weight : weights) {
    const std::int64_t before = std::llround(sum);
    sum += weight * scale;
    counts.push_back(1 + std::llround(sum) - before);
  }
  return counts;
}

void add_job(const Shape& shape, WorkloadBuilder& builder, Random& random, TimeMs submit_ms, std::int64_t tasks) {
  std::string queue = "root";
  std::size_t leaf = 0;
  for (std::size_t level = 0; level < shape.levels.size(); ++level) {
    const std::size_t child = pick(random, shape.levels[level]);
    queue += "." + queue_name(level, child);
    leaf = leaf * shape.levels[level].size() + child;
  }
  builder.add_job({.id = std::format("job_{}", builder.workload().jobs.size()),
                   .queue = builder.name(queue),
                   .user = builder.name(std::format("user{}", leaf * shape.users.size() + pick(random, shape.users))),
                   .master_request = builder.request({.size = Resources::of(kMasterMb, 1)}),
                   .submit_ms = submit_ms});

  // Wide jobs have shorter tasks, so that the smallest team can get through any job within hours.
  const double longest_typical_ms = kMostJobMs / static_cast<double>(tasks);
  const double typical_ms = std::min(random.log_normal(std::log(5.0 * kMinuteMs), 1.0), longest_typical_ms);
  const auto add_stage = [&](StageKind kind, std::int64_t count, bool with_hosts) {
    const auto doublings = static_cast<int>(pick(random, std::array{25.0, 40.0, 25.0, 10.0}));
    builder.add_stage(builder.request({.size = Resources::of(1024 << doublings, std::max(doublings, 1))}), kind);
    while (count-- > 0) {
      builder.add_task(static_cast<TimeMs>(typical_ms * random.log_normal(0, 0.5)));
      for (int hosts = shape.all_local ? 3 : static_cast<int>(with_hosts); hosts > 0; --hosts)
        builder.add_host(static_cast<HostId>(random.below(shape.nodes)));
    }
  };
  const std::int64_t reduces = random.chance(0.6) ? tasks / 6 : 0;
  add_stage(StageKind::kMap, tasks - reduces, random.chance(0.37));
  if (reduces > 0) add_stage(StageKind::kReduce, reduces, false);
}

TimeMs scaled_ms(TimeMs duration_ms, double scale) {
  return std::clamp(static_cast<TimeMs>(static_cast<double>(duration_ms) * scale), kSecondMs, kLongestTaskMs);
}

// The memory that a job holds if it never waits. Its master counts, and so do reduces while they wait for the last map.
double held_mb_ms(const Workload& workload, const Job& job, double scale) {
  double mb_ms = 0;
  TimeMs slow_start_ms = 0;
  TimeMs maps_end_ms = 0;
  TimeMs end_ms = 0;
  for (const Stage& stage : workload.stages_of(job)) {
    std::vector<TimeMs> held_ms;
    for (const TimeMs ms : std::span(workload.tasks.duration_ms).subspan(stage.first_task, stage.task_count)) {
      held_ms.push_back(std::max(scaled_ms(ms, scale), maps_end_ms - slow_start_ms));
    }
    end_ms = slow_start_ms + std::ranges::max(held_ms);
    mb_ms += static_cast<double>(std::reduce(held_ms.begin(), held_ms.end()) *
                                 workload.requests[stage.request].size.memory_mb());
    if (stage.kind == StageKind::kMap) {
      const auto one_in_twenty = held_ms.begin() + std::ssize(held_ms) / 20;
      std::ranges::nth_element(held_ms, one_in_twenty);
      slow_start_ms = *one_in_twenty;
      maps_end_ms = end_ms;
    }
  }
  return mb_ms + static_cast<double>(end_ms * kMasterMb);
}

// Stretches all durations until the jobs hold the shape's load.
void scale_to_load(const Shape& shape, Workload& workload) {
  double scale = 1;
  for (int step = 0; step < 5; ++step) {
    double mb_ms = 0;
    for (const Job& job : workload.jobs) mb_ms += held_mb_ms(workload, job, scale);
    scale *= shape.load * shape.nodes * kNodeMemoryMb * kDayMs * shape.days / mb_ms;
  }
  for (TimeMs& duration_ms : workload.tasks.duration_ms) duration_ms = scaled_ms(duration_ms, scale);
}

// Layers as wide as half of the cluster, in which each task follows three of the layer before.
Workload make_workflow(const Shape& shape) {
  WorkloadBuilder builder;
  Random random(1, "workflow");
  const std::int64_t width = shape.nodes * kNodeVcores / 2;
  builder.add_job({.id = "workflow", .queue = builder.name("root.d0"), .master = MasterKind::kWorkflow});
  for (std::int64_t task = 0; task + 1 < shape.containers; ++task) {
    std::vector<StageId> parents;
    for (std::int64_t third = 0; task >= width && third < 3; ++third)
      parents.push_back(
          static_cast<StageId>((task / width - 1) * width + third * (width / 3) + random.below(width / 3)));
    builder.add_stage(builder.request({.size = Resources::of(2048, 1)}), StageKind::kTask, parents);
    builder.add_task(scaled_ms(kMinuteMs, random.log_normal(0, 1)));
  }
  return builder.finish();
}

}  // namespace

Workload make_jobs(const Shape& shape) {
  if (shape.one_workflow) return make_workflow(shape);
  WorkloadBuilder builder;
  for (int node = 0; node < shape.nodes; ++node) builder.host(host_name(node), "/" + rack_name(node));
  Random random(1, "day");
  std::vector<TimeMs> submits_ms(shape.jobs);
  for (TimeMs& submit_ms : submits_ms) submit_ms = draw_submit_ms(shape, random);
  std::ranges::sort(submits_ms);
  const std::vector<std::int64_t> counts = draw_task_counts(shape, random);
  for (int job = 0; job < shape.jobs; ++job)
    add_job(shape, builder, random, submits_ms[job] + submits_ms[job] / kHourMs * shape.gap_ms, counts[job]);
  Workload workload = builder.finish();
  scale_to_load(shape, workload);
  return workload;
}

Workload make_slice(int nodes) {
  constexpr TimeMs kFromMs = 12 * kHourMs;
  constexpr TimeMs kLengthMs = 5 * kMinuteMs;
  constexpr std::uint32_t kWidestStage = 100;
  constexpr TimeMs kLongestMs = 2 * kMinuteMs;

  const Workload day = make_jobs({});
  WorkloadBuilder builder;
  for (int node = 0; node < nodes; ++node) builder.host(host_name(node), "/" + rack_name(node));
  for (const Job& job : day.jobs) {
    if (job.submit_ms < kFromMs || job.submit_ms >= kFromMs + kLengthMs) continue;
    builder.add_job({.id = job.id,
                     .queue = builder.name(day.names[job.queue]),
                     .user = builder.name(day.names[job.user]),
                     .master_request = builder.request(day.requests[job.master_request]),
                     .submit_ms = job.submit_ms - kFromMs});
    for (const Stage& stage : day.stages_of(job)) {
      builder.add_stage(builder.request(day.requests[stage.request]), stage.kind);
      for (TaskId task = stage.first_task; task < stage.first_task + std::min(stage.task_count, kWidestStage); ++task) {
        builder.add_task(std::min(day.tasks.duration_ms[task], kLongestMs));
        for (const HostId host : day.tasks.hosts_of(task)) builder.add_host(host % nodes);
      }
    }
  }
  return builder.finish();
}

}  // namespace yardage::bench
