#include <algorithm>
#include <utility>

#include "trace/attempts.h"
#include "trace/gpu_asks.h"
#include "trace/rumen/record.h"
#include "trace/rumen/rumen.h"
#include "trace/sls/terms.h"

namespace yardage {
namespace {

class RumenReader {
 public:
  explicit RumenReader(Reading& reading)
      : reading_(reading),
        builder_(reading.builder),
        adjustments_(reading.builder.workload().adjustments),
        gpus_(reading) {}

  void add(RumenRecord record) {
    if (record.topology) {
      std::vector<Host>& topology = builder_.workload().cluster.topology;
      topology.insert(topology.end(), record.topology->begin(), record.topology->end());
      return;
    }
    if (record.id.empty()) throw BadRecord("the record has no \"jobID\"", "Check that this is a Rumen trace");
    if (record.submit_ms == kNoTime) throw BadRecord("the job has no \"submitTime\"", "Give it in milliseconds");
    reading_.require_room(1, record.maps.tasks.size() + record.reduces.tasks.size());

    adjustments_.setup_tasks_left_out += record.other_tasks;
    adjustments_.maps_left_out += keep_what_ran(record.maps.tasks, record.submit_ms);
    adjustments_.reduces_left_out += keep_what_ran(record.reduces.tasks, record.submit_ms);
    if (record.maps.tasks.empty() && record.reduces.tasks.empty()) {
      ++empty_jobs_;
      return;
    }
    gpus_.keep_or_drop({&record.master_size, &record.maps.size, &record.reduces.size});
    add_job(record);
    add_phase(record.maps, StageKind::kMap);
    add_phase(record.reduces, StageKind::kReduce);
  }

  void note() {
    reading_.warn(empty_jobs_, "job", "left out {} in which no task ran.");
    reading_.warn(adjustments_.maps_left_out + adjustments_.reduces_left_out, "task",
                  "left out {} that never ran, or that no attempt gives times for.");
    reading_.warn(adjustments_.attempts_left_out, "attempt", "left out {} without usable times.");
    reading_.warn(adjustments_.setup_tasks_left_out, "setup or cleanup task",
                  "left out {}: on YARN the application master does that work.");
    reading_.warn(dependent_jobs_, "job",
                  "ignored the links from {} to other jobs; each is submitted at its own time.");
    gpus_.note();
    reading_.assume(jobs_without_queue_, "job", "no queue is named for {}.");
  }

 private:
  // Puts each task's attempts in order of start, and returns how many tasks had none.
  std::size_t keep_what_ran(std::vector<RumenTask>& tasks, TimeMs submit_ms) {
    for (RumenTask& task : tasks) {
      adjustments_.attempts_left_out += std::erase_if(task.attempts, [&](const RumenAttempt& attempt) {
        // A start of 0 is a missing one, unless the trace's own clock starts there.
        return attempt.start_ms < std::min<TimeMs>(submit_ms, 1) || attempt.finish_ms < attempt.start_ms;
      });
      std::ranges::stable_sort(task.attempts, {}, &RumenAttempt::start_ms);
    }
    return std::erase_if(tasks, [](const RumenTask& task) { return task.attempts.empty(); });
  }

  void add_job(const RumenRecord& record) {
    builder_.add_job({.id = std::string(record.id),
                      .name = builder_.name(record.name),
                      .queue = builder_.name(record.queue),
                      .user = builder_.name(record.user.empty() ? kDefaultUser : record.user),
                      .master_request = builder_.request({.size = record.master_size}),
                      .priority = record.priority,
                      .submit_ms = record.submit_ms});
    const auto observed = [&](TimeMs time_ms) { return time_ms < record.submit_ms ? kNoTime : time_ms; };
    builder_.set_observed({observed(record.launch_ms), observed(record.finish_ms), record.outcome});
    jobs_without_queue_ += record.queue.empty() ? 1 : 0;
    dependent_jobs_ += record.dependencies > 0 ? 1 : 0;
  }

  void add_phase(const RumenPhase& phase, StageKind kind) {
    if (phase.tasks.empty()) return;
    builder_.add_stage(builder_.request({.size = phase.size, .priority = default_priority(kind)}), kind);
    for (const RumenTask& task : phase.tasks) {
      add_attempts(builder_, task.attempts);
      builder_.set_task_id(task.id);
      add_hosts(task, kind);
    }
  }

  // A map prefers the hosts of its input or, if those were not recorded, the one where it last ran.
  void add_hosts(const RumenTask& task, StageKind kind) {
    std::optional<HostId> last_host;
    for (const RumenAttempt& attempt : task.attempts) {
      // Interned for reduces too, since a workload's hosts stand in for a missing topology.
      if (!attempt.host.empty()) last_host = builder_.host(attempt.host);
    }
    for (const Host& host : task.preferred_hosts) builder_.add_host(builder_.host(host.name, host.rack));
    if (kind == StageKind::kMap && task.preferred_hosts.empty() && last_host) builder_.add_host(*last_host);
  }

  Reading& reading_;
  WorkloadBuilder& builder_;
  Adjustments& adjustments_;
  GpuAsks gpus_;
  std::uint64_t empty_jobs_ = 0;
  std::uint64_t dependent_jobs_ = 0;
  std::uint64_t jobs_without_queue_ = 0;
};

}  // namespace

void read_rumen(Reading& reading) {
  RumenReader reader(reading);
  read_json_records(reading, "jobID", [&](JsonValue& object) { reader.add(parse_rumen_record(object)); });
  reader.note();
  reading.shift_to_first_submission();
}

}  // namespace yardage
