#include "workload/merge.h"

#include <algorithm>
#include <array>
#include <format>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/words.h"
#include "model/workload_builder.h"

namespace yardage {
namespace {

void require_within(std::size_t count, std::size_t limit, std::string_view noun) {
  if (count <= limit) return;
  throw InputError("the traces",
                   std::format("together they pass the limit of {}", count_of(static_cast<std::int64_t>(limit), noun)),
                   "Name fewer traces");
}

// Copies one part's jobs to the builder, `shift_ms` later.
class Copier {
 public:
  Copier(const Workload& part, TimeMs shift_ms, WorkloadBuilder& builder)
      : part_(part), shift_ms_(shift_ms), builder_(builder) {
    std::vector<std::size_t> types;
    for (const std::string& name : part.resource_names) {
      types.push_back(builder.resource_type(name).value_or(kMaxResourceTypes));
      require_within(types.back() + 1, kMaxResourceTypes, "resource type");
    }
    for (const std::string& name : part.names) names_.push_back(builder.name(name));
    for (const Host& host : part.hosts) hosts_.push_back(builder.host(host.name, host.rack));
    for (Request request : part.requests) {
      const Resources size = std::exchange(request.size, {});
      for (std::size_t type = 0; type < types.size(); ++type) request.size[types[type]] = size[type];
      request.label = names_[request.label];
      requests_.push_back(builder.request(request));
    }
  }

  void copy_job(JobId id) {
    Job job = part_.jobs[id];
    for (NameId* name : {&job.name, &job.queue, &job.user, &job.group}) *name = names_[*name];
    job.master_request = requests_[job.master_request];
    job.submit_ms += shift_ms_;
    job.deadline_ms = shifted(job.deadline_ms);
    builder_.add_job(std::move(job));
    const Observed& observed = part_.observed;
    builder_.set_observed_times(shifted(time_in(observed.job_start_ms, id)),
                                shifted(time_in(observed.job_finish_ms, id)));
    if (!observed.job_outcome.empty()) builder_.set_observed_outcome(observed.job_outcome[id]);

    const StageId stage_shift = builder_.workload().jobs.back().first_stage - part_.jobs[id].first_stage;
    for (const Stage& stage : part_.stages_of(part_.jobs[id])) {
      std::vector<StageId> parents;
      for (const StageId parent : part_.parents_of(stage)) parents.push_back(parent + stage_shift);
      builder_.add_stage(requests_[stage.request], stage.kind, parents);
      for (TaskId task = stage.first_task; task < stage.first_task + stage.task_count; ++task) copy_task(task);
    }
  }

 private:
  static TimeMs time_in(const std::vector<TimeMs>& column, std::size_t row) {
    return column.empty() ? kNoTime : column[row];
  }
  TimeMs shifted(TimeMs time_ms) const {
    return time_ms == kNoTime ? kNoTime : std::min(time_ms + shift_ms_, kMaxTimeMs);
  }

  void copy_task(TaskId task) {
    const Tasks& tasks = part_.tasks;
    builder_.add_task(tasks.duration_ms[task]);
    builder_.set_outcome(tasks.outcome_of(task));
    builder_.set_release(tasks.release_of(task));
    builder_.set_task_id(tasks.id_of(task));
    builder_.set_observed_wait(time_in(part_.observed.task_wait_ms, task));
    for (const HostId host : tasks.hosts_of(task)) builder_.add_host(hosts_[host]);
    for (const LaterAttempt& attempt : tasks.later_attempts_of(task)) {
      builder_.add_attempt(attempt.outcome, attempt.duration_ms, attempt.overlap_after_ms);
    }
  }

  const Workload& part_;
  TimeMs shift_ms_;
  WorkloadBuilder& builder_;
  // The builder's ids, by the part's.
  std::vector<NameId> names_;
  std::vector<HostId> hosts_;
  std::vector<RequestId> requests_;
};

void merge_cluster(const ClusterHint& part, Workload& whole) {
  ClusterHint& cluster = whole.cluster;
  if (part.node_count != 0 && cluster.node_count != 0 && part.node_count != cluster.node_count) {
    whole.notes.warnings.push_back(std::format("The traces state clusters of {} and {} nodes; the larger is kept.",
                                               cluster.node_count, part.node_count));
  }
  if (part.node_count > cluster.node_count) {
    cluster.node_count = part.node_count;
    cluster.rack_count = part.rack_count;
  }
  cluster.topology.insert(cluster.topology.end(), part.topology.begin(), part.topology.end());
}

void merge_description(const Workload& part, Workload& whole) {
  if (!std::ranges::contains(split_at(whole.format, '+'), part.format)) {
    whole.format += (whole.format.empty() ? "" : "+") + part.format;
  }
  whole.notes.append(part.notes);
  whole.adjustments += part.adjustments;
  merge_cluster(part.cluster, whole);
}

Workload join(std::vector<Workload>& parts) {
  std::array<TimeMs, 2> origins_ms = {kNever, kNever};  // By has_calendar_times.
  std::size_t jobs = 0;
  std::size_t tasks = 0;
  for (const Workload& part : parts) {
    TimeMs& origin_ms = origins_ms[part.has_calendar_times() ? 1 : 0];
    if (!part.jobs.empty()) origin_ms = std::min(origin_ms, part.origin_ms);
    require_within(jobs += part.jobs.size(), kMaxJobs, "job");
    require_within(tasks += part.tasks.size(), kMaxTasks, "task");
  }
  WorkloadBuilder builder;
  Workload& whole = builder.workload();
  if (jobs > 0) whole.origin_ms = origins_ms[1] != kNever ? origins_ms[1] : origins_ms[0];
  whole.tasks.duration_ms.reserve(tasks);
  for (Workload& part : parts) {
    merge_description(part, whole);
    Copier copier(part, part.origin_ms - origins_ms[part.has_calendar_times() ? 1 : 0], builder);
    for (JobId job = 0; job < part.jobs.size(); ++job) copier.copy_job(job);
    part = {};
  }
  return builder.finish();
}

void make_job_ids_unique(Workload& workload) {
  // Each id that the traces use, with how often it has been met. The views are of ids that are never changed.
  ankerl::unordered_dense::map<std::string_view, std::uint32_t> uses;
  std::vector<Job*> repeats;
  for (Job& job : workload.jobs) {
    if (!uses.try_emplace(job.id, 1).second) repeats.push_back(&job);
  }
  for (Job* job : repeats) {
    std::uint32_t& use = uses.at(job->id);
    std::string id = std::format("{}#{}", job->id, ++use);
    while (uses.contains(id)) id = std::format("{}#{}", job->id, ++use);
    job->id = std::move(id);
  }
  if (repeats.empty()) return;
  workload.notes.warnings.push_back(std::format("Renamed {} with the id of an earlier one, such as \"{}\".",
                                                count_of(std::ssize(repeats), "job"), printable(repeats.front()->id)));
}

void drop_repeated_hosts(std::vector<Host>& topology) {
  std::set<Host> seen;
  std::erase_if(topology, [&](const Host& host) { return !seen.insert(host).second; });
}

}  // namespace

Workload merge(std::vector<Workload> parts) {
  Workload whole = parts.size() == 1 ? std::move(parts.front()) : join(parts);
  make_job_ids_unique(whole);
  drop_repeated_hosts(whole.cluster.topology);
  return whole;
}

}  // namespace yardage
