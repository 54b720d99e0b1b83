#include <algorithm>
#include <queue>
#include <ranges>
#include <utility>

#include "trace/attempts.h"
#include "trace/gpu_asks.h"
#include "trace/history/history.h"
#include "trace/history/jhist_file.h"
#include "trace/sls/terms.h"

namespace yardage {
namespace {

using Attempt = JobHistory::Attempt;

// Two facts of MapReduce's master. Its first asks go with the heartbeat after the job is launched. After the job it
// sleeps for five seconds, for clients to learn the outcome, and then stops.
constexpr TimeMs kHeartbeatMs = kSecondMs;
constexpr TimeMs kLingerMs = 6 * kSecondMs;

TimeMs last_end_ms(const std::vector<Attempt>& attempts, TimeMs fallback_ms) {
  return attempts.empty() ? fallback_ms : std::ranges::max(attempts, {}, &Attempt::finish_ms).finish_ms;
}

class JhistReader {
 public:
  explicit JhistReader(Reading& reading)
      : reading_(reading), builder_(reading.builder), adjustments_(builder_.workload().adjustments), gpus_(reading) {}

  void read(std::vector<JobHistory> jobs) {
    const std::size_t unstarted =
        std::erase_if(jobs, [](const JobHistory& job) { return job.id.empty(); }) - adjustments_.invalid_records;
    std::ranges::stable_sort(
        jobs, {}, [](const JobHistory& job) { return std::tuple<const std::string&, TimeMs>(job.id, -job.last_ms); });
    const auto copies = std::ranges::unique(jobs, {}, &JobHistory::id);
    reading_.warn(copies.size(), "file", "passed over {} whose job has a later one.");
    jobs.erase(copies.begin(), copies.end());

    for (const JobHistory& job : jobs) launches_.add(cluster_of(job.id), launch_ms(job));
    for (JobHistory& job : jobs) add(std::exchange(job, {}));
    hosts_.describe(builder_.workload().cluster);
    reading_.warn(unstarted, "file", "passed over {} with no job in it yet.");
    reading_.warn(unfinished_, "job", "replayed only the attempts that had ended of {} with no end in the history.");
    reading_.warn(adjustments_.maps_left_out + adjustments_.reduces_left_out, "task",
                  "left out {} that never ended, or ran inside a master.");
    gpus_.note();
    reading_.assume(
        without_conf_, "job",
        "there is no _conf.xml for {}, so container sizes are the defaults unless the ResourceManager gives them.");
  }

 private:
  static TimeMs launch_ms(const JobHistory& job) { return std::max<TimeMs>(job.master_up_ms - job.submit_ms, 0); }

  void add(JobHistory job) {
    gpus_.keep_or_drop({&job.master_size, &job.maps.size, &job.reduces.size});
    const TimeMs start_ms = job.submit_ms + launches_.wait_in(cluster_of(job.id), launch_ms(job));
    hosts_.add(job.hosts[job.master_host], start_ms, job.last_ms + kLingerMs, job.master_size, true);
    TimeMs first_ask_ms = job.launch_ms == kNoTime ? job.last_ms : std::min(job.launch_ms + kHeartbeatMs, job.last_ms);
    for (JobHistory::Phase* phase : {&job.maps, &job.reduces}) {
      for (const Attempt& attempt : phase->attempts) {
        if (job.uber) adjustments_.task_ms_left_out += static_cast<double>(attempt.finish_ms - attempt.start_ms);
        if (!job.uber) hosts_.add(job.hosts[attempt.host], attempt.start_ms, attempt.finish_ms, phase->size, false);
        first_ask_ms = std::min(first_ask_ms, attempt.start_ms - kHeartbeatMs);
      }
      if (job.uber) adjustments_.attempts_left_out += std::exchange(phase->attempts, {}).size();
    }
    first_ask_ms = std::max(first_ask_ms, start_ms);
    const TimeMs maps_end_ms = last_end_ms(job.maps.attempts, first_ask_ms);
    const TimeMs tasks_end_ms = std::max(maps_end_ms, last_end_ms(job.reduces.attempts, 0));

    reading_.require_room(1, job.maps.attempts.size() + job.reduces.attempts.size());
    builder_.add_job(
        {.id = job.id,
         .name = builder_.name(job.name),
         .queue = builder_.name(job.queue),
         .user = builder_.name(job.user.empty() ? kDefaultUser : job.user),
         .master_request = builder_.request({.size = job.master_size, .label = builder_.name(job.master_label)}),
         .priority = job.priority,
         .submit_ms = job.submit_ms,
         .overheads = {.startup_ms = first_ask_ms - start_ms,
                       .wrap_up_ms = std::max<TimeMs>(job.last_ms - tasks_end_ms, 0),
                       .linger_ms = kLingerMs,
                       .shuffle_ms = take_out_waits_for_maps(job.reduces.attempts, maps_end_ms)},
         .slow_start = job.slow_start});
    builder_.set_observed({start_ms, job.finish_ms, job.outcome});
    adjustments_.maps_left_out += add_phase(job, job.maps, StageKind::kMap);
    adjustments_.reduces_left_out += add_phase(job, job.reduces, StageKind::kReduce);
    adjustments_.attempts_left_out += job.attempts_without_end;
    unfinished_ += job.finish_ms == kNoTime ? 1 : 0;
    without_conf_ += job.has_conf ? 0 : 1;
  }

  // A reduce that began before the last map ended spent that time waiting, but for as much shuffling as the later
  // reduces show. Returns the length of that shuffle.
  TimeMs take_out_waits_for_maps(std::vector<Attempt>& reduces, TimeMs maps_end_ms) {
    // The master killed these to make room for maps, as the replay's does if it must.
    adjustments_.attempts_left_out += std::erase_if(reduces, [&](const Attempt& reduce) {
      const bool made_room = reduce.outcome == Outcome::kKilled && reduce.finish_ms < maps_end_ms;
      if (made_room) adjustments_.task_ms_left_out += static_cast<double>(reduce.finish_ms - reduce.start_ms);
      return made_room;
    });
    TimeMs shuffle_ms = kNever;
    for (const Attempt& reduce : reduces) {
      if (reduce.start_ms >= maps_end_ms && reduce.shuffled_ms >= reduce.start_ms)
        shuffle_ms = std::min(shuffle_ms, reduce.shuffled_ms - reduce.start_ms);
    }
    if (shuffle_ms == kNever) shuffle_ms = 0;
    for (Attempt& reduce : reduces) {
      const TimeMs waited_ms = maps_end_ms - reduce.start_ms - shuffle_ms;
      if (waited_ms <= 0 || reduce.finish_ms < maps_end_ms) continue;
      reduce.start_ms += waited_ms;
      adjustments_.task_ms_left_out += static_cast<double>(waited_ms);
    }
    return shuffle_ms;
  }

  // Returns how many of its tasks have no attempt to replay.
  std::int64_t add_phase(const JobHistory& job, JobHistory::Phase& phase, StageKind kind) {
    if (phase.attempts.empty()) return phase.tasks;
    const RequestId request =
        builder_.request({.size = phase.size, .priority = default_priority(kind), .label = builder_.name(phase.label)});
    // Under a limit on running tasks, each is a stage that follows the one whose place it would take.
    const bool limited = phase.most_running > 0 && phase.most_running < phase.tasks;
    using Place = std::pair<TimeMs, StageId>;
    std::priority_queue<Place, std::vector<Place>, std::greater<>> places;
    if (!limited) builder_.add_stage(request, kind);
    std::int64_t tasks = 0;
    for (const auto task : by_task(phase.attempts)) {
      if (limited) {
        const bool follows = std::ssize(places) == phase.most_running;
        const auto [free_ms, before] = follows ? places.top() : Place();
        if (follows) places.pop();
        places.emplace(std::min(free_ms + task.back().finish_ms - task.front().start_ms, kMaxTimeMs),
                       builder_.add_stage(request, kind, {&before, follows ? 1UZ : 0UZ}));
      }
      ++tasks;
      add_attempts(builder_, task);
      builder_.set_task_id(std::format("{}_{:06}", kind == StageKind::kMap ? 'm' : 'r', task.front().task));
      if (kind == StageKind::kReduce) continue;
      for (const auto& [map, host] :
           std::ranges::equal_range(job.splits, task.front().task, {}, [](const auto& split) { return split.first; })) {
        builder_.add_host(builder_.host(job.hosts[host]));
      }
    }
    return std::max<std::int64_t>(phase.tasks - tasks, 0);
  }

  Reading& reading_;
  WorkloadBuilder& builder_;
  Adjustments& adjustments_;
  GpuAsks gpus_;
  Launches launches_;
  HostUse hosts_;
  std::uint64_t unfinished_ = 0;
  std::uint64_t without_conf_ = 0;
};

}  // namespace

void read_jhist(Reading& reading) {
  const auto parse = [](const std::filesystem::path& file) {
    JobHistory job = parse_jhist(file);
    add_job_conf(file, job);
    return job;
  };
  JhistReader(reading).read(parse_all(reading, reading.files, parse));
  reading.builder.workload().evidence = Evidence::kTasks;
  reading.shift_to_first_submission();
}

}  // namespace yardage
