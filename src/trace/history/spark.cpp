#include <algorithm>
#include <map>
#include <ranges>
#include <utility>

#include "base/numbers.h"
#include "base/words.h"
#include "trace/attempts.h"
#include "trace/gpu_asks.h"
#include "trace/history/history.h"
#include "trace/history/spark_run.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

struct Parts {
  std::vector<fs::path> files;
  std::optional<std::int64_t> missing;  // The number of a part that is not there.
};

// A rolling log's parts are named "events_N_APPLICATION", and a compacted one replaces those before it.
std::vector<Parts> group_parts(const std::vector<fs::path>& files) {
  std::vector<Parts> logs;
  std::map<fs::path, std::map<std::int64_t, fs::path>> rolling;
  for (const fs::path& file : files) {
    const std::string name = file.filename();
    const std::vector<std::string_view> words = split_at(name, '_');
    const auto number = words.size() > 2 && words[0] == "events" ? parse_number<std::int64_t>(words[1]) : std::nullopt;
    if (!number) {
      logs.push_back({{file}});
      continue;
    }
    const std::string_view application = std::string_view(name).substr(words[2].data() - name.data());
    fs::path& part = rolling[file.parent_path() / application.substr(0, application.find('.'))][*number];
    part = std::max(part, file);
  }
  for (const auto& numbered : std::views::values(rolling)) {
    Parts& parts = logs.emplace_back();
    for (const auto& [number, part] : numbered) {
      if (part.extension() == ".compact") parts = {};
      if (!parts.files.empty() && !numbered.contains(number - 1)) parts.missing = number - 1;
      parts.files.push_back(part);
    }
  }
  return logs;
}

class SparkReader {
 public:
  explicit SparkReader(Reading& reading) : reading_(reading), builder_(reading.builder), gpus_(reading) {}

  void read(std::vector<SparkRun> runs) {
    const std::size_t unstarted = std::erase_if(runs, [](const SparkRun& run) { return run.log.start_ms == kNoTime; }) -
                                  builder_.workload().adjustments.invalid_records;
    const auto attempt_of = [](const SparkRun& run) { return std::tie(run.log.id, run.log.start_ms); };
    // Of two copies, such as one taken while the application ran, the later is kept.
    std::ranges::stable_sort(runs, std::greater(), [](const SparkRun& run) { return run.log.last_ms; });
    std::ranges::stable_sort(runs, {}, attempt_of);
    const auto copies = std::ranges::unique(runs, {}, attempt_of);
    reading_.warn(copies.size(), "log", "passed over {} of which there is another copy.");
    runs.erase(copies.begin(), copies.end());

    for (const SparkRun& run : runs) launches_.add(kind_of(run), run.first_ask_ms - run.log.start_ms);
    const auto same = [](const SparkRun& one, const SparkRun& other) { return one.log.id == other.log.id; };
    for (const auto attempts : std::views::chunk_by(runs, same)) add_application(attempts);
    hosts_.describe(builder_.workload().cluster);
    reading_.warn(unstarted, "log", "passed over {} in which the application has yet to start.");
    reading_.warn(unfinished_, "application", "replayed only the tasks that had ended of {} with no end in the log.");
    reading_.warn(with_profiles_, "application", "ignored the stage-level resource profiles of {}.");
    reading_.warn(
        with_two_timeouts_, "application",
        "took the longer of spark.dynamicAllocation.shuffleTracking.timeout and cachedExecutorIdleTimeout for "
        "all executors with data in {} with both kinds of data.");
    reading_.assume(with_shuffle_timeout_, "application",
                    "in {}, spark.dynamicAllocation.shuffleTracking.timeout also runs while a job needs the data.");
    gpus_.note();
    reading_.assume(off_yarn_, "application", "the executors of {} that did not run on YARN become containers.");
  }

 private:
  static std::string kind_of(const SparkRun& run) {
    return cluster_of(run.log.id) + (run.asks.plan.client_mode ? " client" : "");
  }

  // Spark has a timeout for cached data and another for shuffle data, and a plan has one for both.
  void choose_data_timeout(std::span<const SparkRun> attempts, SparkAsks& asks) {
    if (std::ranges::none_of(attempts, &SparkRun::has_tracked_shuffles)) return;
    const TimeMs shuffle_ms = std::max(asks.idle_with_shuffle_ms, asks.plan.idle_ms);
    const TimeMs cached_ms = std::ranges::any_of(attempts, &SparkRun::has_cached_data)
                                 ? std::max(asks.plan.idle_with_data_ms, asks.plan.idle_ms)
                                 : shuffle_ms;
    asks.plan.idle_with_data_ms = std::max(shuffle_ms, cached_ms);
    with_two_timeouts_ += shuffle_ms != cached_ms ? 1 : 0;
    with_shuffle_timeout_ += asks.plan.idle_with_data_ms < kMaxTimeMs ? 1 : 0;
  }

  void add_application(std::span<SparkRun> attempts) {
    const SparkRun& first = attempts.front();
    const SparkLog& last = attempts.back().log;
    SparkAsks asks = first.asks;
    gpus_.keep_or_drop({&asks.executor});
    choose_data_timeout(attempts, asks);
    // In cluster mode the log begins inside the master.
    const TimeMs wait_ms = asks.plan.client_mode && asks.on_yarn
                               ? launches_.wait_in(kind_of(first), first.first_ask_ms - first.log.start_ms)
                               : 0;
    const TimeMs start_ms = first.log.start_ms + wait_ms;
    reading_.require_room(1, 0);
    builder_.add_job(
        {.id = last.id.empty() ? std::format("spark-{}", last.start_ms) : last.id,
         .name = builder_.name(last.name),
         .queue = builder_.name(asks.queue),
         .user = builder_.name(last.user.empty() ? kDefaultUser : last.user),
         .master = MasterKind::kSpark,
         .master_request = builder_.request({.size = asks.master, .label = builder_.name(asks.master_label)}),
         .priority = asks.priority,
         .submit_ms = first.log.start_ms,
         .overheads = {.startup_ms = first.first_ask_ms - start_ms}});
    asks.plan.request = builder_.request({.size = asks.executor, .priority = 1, .label = builder_.name(asks.label)});
    const auto share = [&](std::size_t type) {
      return std::max<std::int64_t>(asks.executor[type] / asks.plan.slots, 1);
    };
    const RequestId task_request =
        builder_.request({.size = Resources::of(share(kMemory), share(kVcores)), .priority = 1});

    ObservedJob observed{start_ms, last.end_ms, last.outcome, 0};
    TimeMs last_end_ms = first.last_end_ms;
    for (SparkRun& run : attempts) {
      add_stages(run, task_request, &run == &first ? kNoTime : last_end_ms);
      if (run.busy_ms > 0) last_end_ms = run.last_end_ms;
      observed.busy_ms += run.busy_ms;
      asks.plan.recorded = std::max(asks.plan.recorded, run.asks.plan.recorded);
      hosts_.add("", std::max(run.log.start_ms, start_ms), run.log.last_ms, asks.master, true);
      for (const SparkLog::Executor& executor : run.log.executors) {
        hosts_.add(executor.host, executor.added_ms,
                   executor.removed_ms == kNoTime ? run.log.last_ms : executor.removed_ms, asks.executor, false);
      }
    }
    builder_.workload().jobs.back().overheads.wrap_up_ms =
        std::max<TimeMs>(std::max(last.last_ms, last.end_ms) - last_end_ms, 0);
    builder_.set_plan(asks.plan);
    builder_.set_observed(observed);
    unfinished_ += last.end_ms == kNoTime ? 1 : 0;
    with_profiles_ += last.has_own_profiles ? 1 : 0;
    off_yarn_ += asks.on_yarn ? 0 : 1;
  }

  // A later attempt begins as long after the tasks before it as it did, with the executors that are there.
  void add_stages(SparkRun& run, RequestId request, TimeMs earlier_end_ms) {
    const auto first = static_cast<StageId>(builder_.workload().stages.size());
    const bool follows = first > builder_.workload().jobs.back().first_stage;
    for (SparkRun::Stage& stage : run.stages) {
      for (StageId& parent : stage.parents) parent += first;
      if (stage.parents.empty() && earlier_end_ms != kNoTime) {
        if (follows) stage.parents.push_back(first - 1);
        stage.driver.delay_ms = std::max<TimeMs>(
            std::ranges::min(stage.attempts, {}, &RecordedAttempt::start_ms).start_ms - earlier_end_ms, 0);
      }
      reading_.require_room(1, stage.attempts.size());
      builder_.add_stage(request, StageKind::kTask, stage.parents);
      builder_.set_driver_stage(stage.driver);
      for (const auto task : by_task(stage.attempts)) add_attempts(builder_, task);
    }
    run.stages = std::vector<SparkRun::Stage>();
  }

  Reading& reading_;
  WorkloadBuilder& builder_;
  GpuAsks gpus_;
  Launches launches_;
  HostUse hosts_;
  std::uint64_t unfinished_ = 0;
  std::uint64_t with_profiles_ = 0;
  std::uint64_t with_two_timeouts_ = 0;
  std::uint64_t with_shuffle_timeout_ = 0;
  std::uint64_t off_yarn_ = 0;
};

}  // namespace

void read_spark(Reading& reading) {
  const auto parse = [](const Parts& parts) {
    if (parts.missing)
      throw InputError(parts.files.front().parent_path().string(),
                       std::format("part {} of the rolling log is missing", *parts.missing), "Copy the folder again");
    SparkLog log = parse_spark_log(parts.files);
    return log.start_ms == kNoTime ? SparkRun() : make_spark_run(std::move(log));
  };
  const std::vector<Parts> logs = group_parts(reading.files);
  SparkReader(reading).read(parse_all(reading, logs, parse));
  reading.warn(
      std::ranges::count_if(logs, [](const Parts& log) { return log.files.front().extension() == ".compact"; }), "log",
      "Spark has compacted {}, so jobs that had ended by then replay as time in the driver, whatever the executors.");
  reading.builder.workload().evidence = Evidence::kTasks;
  reading.shift_to_first_submission();
}

}  // namespace yardage
