#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/words.h"
#include "trace/reading.h"
#include "trace/synth/spec.h"
#include "trace/synth/synth.h"

namespace yardage {
namespace {

// SLS raises any smaller draw to this.
constexpr std::int64_t kLeastMemoryMb = 1024;

std::int64_t round_within(double value, std::int64_t least, std::int64_t most) {
  return std::llround(std::clamp(value, static_cast<double>(least), static_cast<double>(most)));
}

// A job's first draws: enough to put it in order and to count its tasks before any is made.
struct Arrival {
  TimeMs submit_ms = 0;
  std::uint32_t draw = 0;  // Selects the job's random streams.
  const SynthMix* mix = nullptr;
  const SynthClass* job_class = nullptr;
};

class Generator {
 public:
  Generator(Reading& reading, const SynthSpec& spec) : reading_(reading), builder_(reading.builder), spec_(spec) {}

  void generate() {
    std::vector<Arrival> arrivals;
    std::uint64_t tasks = 0;
    for (std::uint32_t draw = 0; draw < spec_.job_count; ++draw) {
      arrivals.push_back(draw_arrival(draw));
      const std::vector<std::int64_t> counts = draw_counts(arrivals.back());
      tasks += static_cast<std::uint64_t>(std::max<std::int64_t>(std::reduce(counts.begin(), counts.end()), 1));
      reading_.require_room(1, tasks);
    }
    std::ranges::stable_sort(arrivals, {}, &Arrival::submit_ms);
    for (std::size_t place = 0; place < arrivals.size(); ++place) {
      if (place % 1024 == 0) reading_.options.progress.update(static_cast<double>(place) / spec_.job_count);
      add_job(arrivals[place], place);
    }
    note();
  }

 private:
  Arrival draw_arrival(std::uint32_t draw) const {
    Random random(spec_.seed, "synth arrival", draw);
    const SynthMix& mix = spec_.mixes[spec_.mix_weights.pick(random)];
    const std::size_t period = mix.period_weights.pick(random);
    const std::int64_t start_s = mix.period_starts_s[period];
    const std::int64_t end_s = mix.period_starts_s[std::min(period + 1, mix.period_starts_s.size() - 1)];
    const std::int64_t submit_s = start_s + random.below(std::max<std::int64_t>(end_s - start_s, 1));
    return {submit_s * kSecondMs, draw, &mix, &mix.classes[mix.class_weights.pick(random)]};
  }

  std::vector<std::int64_t> draw_counts(const Arrival& arrival) const {
    Random random(spec_.seed, "synth counts", arrival.draw);
    std::vector<std::int64_t> counts;
    counts.reserve(arrival.job_class->tasks.size());
    for (const SynthTasks& tasks : arrival.job_class->tasks) {
      counts.push_back(round_within(tasks.count.draw(random), 0, kMaxTasks + 1));
    }
    return counts;
  }

  void add_job(const Arrival& arrival, std::size_t place) {
    const SynthClass& job_class = *arrival.job_class;
    Random random(spec_.seed, "synth job", arrival.draw);
    const TimeMs duration_ms = round_within(job_class.duration_s.draw(random), 1, kMaxTimeMs / kSecondMs) * kSecondMs;
    const double allowed_ms = std::ceil(job_class.deadline_factor.draw(random) * static_cast<double>(duration_ms));
    const bool has_deadline = random.chance(job_class.deadline_chance.draw(random));
    const TimeMs deadline_ms = arrival.submit_ms + round_within(allowed_ms, 0, kMaxTimeMs - arrival.submit_ms);
    builder_.add_job({.id = std::format("{}_{:06}", job_class.name, place),
                      .name = builder_.name(job_class.name),
                      .queue = builder_.name(arrival.mix->queue),
                      .user = builder_.name(job_class.user),
                      .master = job_class.master,
                      .submit_ms = arrival.submit_ms,
                      .deadline_ms = has_deadline ? deadline_ms : kNoTime,
                      .duration_ms = job_class.master == MasterKind::kStream ? duration_ms : kNoTime});
    jobs_without_queue_ += arrival.mix->queue.empty() ? 1 : 0;

    std::vector<std::int64_t> counts = draw_counts(arrival);
    if (std::ranges::max(counts) == 0) {
      counts.front() = 1;
      ++jobs_given_a_task_;
    }
    const double unit_ms = task_time_unit_ms(job_class);
    for (std::size_t at = 0; at < counts.size(); ++at) {
      if (counts[at] > 0) add_stage(job_class.tasks[at], counts[at], unit_ms, random);
    }
  }

  double task_time_unit_ms(const SynthClass& job_class) {
    TimeUnit unit = reading_.options.synth_task_time_unit;
    if (unit == TimeUnit::kAuto) {
      unit = job_class.older_layout ? TimeUnit::kSeconds : TimeUnit::kMilliseconds;
      ++(job_class.older_layout ? jobs_in_seconds_ : jobs_in_milliseconds_);
    }
    return unit == TimeUnit::kSeconds ? kSecondMs : 1;
  }

  // A size is drawn once for the stage, and a duration for each task.
  void add_stage(const SynthTasks& tasks, std::int64_t count, double unit_ms, Random& random) {
    const std::int64_t memory_mb = round_within(tasks.memory_mb.draw(random), kLeastMemoryMb, kMaxAmount);
    const std::int64_t vcores = round_within(tasks.vcores.draw(random), 1, kMaxAmount);
    builder_.add_stage(builder_.request({.size = Resources::of(memory_mb, vcores),
                                         .priority = tasks.priority,
                                         .opportunistic = tasks.opportunistic}),
                       tasks.kind);
    while (count-- > 0) builder_.add_task(round_within(tasks.time.draw(random) * unit_ms, 1, kMaxTimeMs));
  }

  void note() {
    if (!spec_.ignored_fields.empty()) reading_.warn(std::format("ignored {}.", list_some(spec_.ignored_fields)));
    reading_.warn(jobs_given_a_task_, "job", "gave one task to {} that drew none.");
    reading_.assume(
        jobs_in_seconds_, "job",
        "task times are in seconds for {} in the older layout; yardage.synth.task-time-unit=ms changes that.");
    reading_.assume(
        jobs_in_milliseconds_, "job",
        "task times are in milliseconds for {} in the generic layout; yardage.synth.task-time-unit=s changes that.");
    reading_.assume(jobs_without_queue_, "job", "no queue is named for {}.");
  }

  Reading& reading_;
  WorkloadBuilder& builder_;
  const SynthSpec& spec_;
  std::uint64_t jobs_given_a_task_ = 0;
  std::uint64_t jobs_in_seconds_ = 0;
  std::uint64_t jobs_in_milliseconds_ = 0;
  std::uint64_t jobs_without_queue_ = 0;
};

}  // namespace

void read_synth(Reading& reading) {
  const SynthSpec spec = read_synth_spec(reading.path, reading.options);
  ClusterHint& cluster = reading.builder.workload().cluster;
  cluster.node_count = spec.node_count;
  cluster.rack_count = std::min(std::max(spec.node_count / spec.nodes_per_rack, 1U), spec.node_count);
  try {
    Generator(reading, spec).generate();
  } catch (const BadRecord& fault) {
    throw InputError(reading.path.string(), fault.what(), fault.remedy);
  }
}

}  // namespace yardage
