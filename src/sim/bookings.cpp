#include "sim/bookings.h"

#include <algorithm>
#include <format>

#include "base/words.h"

namespace yardage {
namespace {

// All of a job's maps, or all of its reduces, at once, for as long as the longest takes.
Reservation::Stage stage_for(const Workload& workload, const Job& job, bool reduces, const Resources& usual_size) {
  Reservation::Stage wanted{.containers = 0};
  for (const Stage& stage : workload.stages_of(job)) {
    if ((stage.kind == StageKind::kReduce) != reduces) continue;
    for (const std::size_t type : {kMemory, kVcores}) {
      const std::int64_t stated = workload.requests[stage.request].size[type];
      wanted.size[type] = std::max(wanted.size[type], stated == kUnstated ? usual_size[type] : stated);
    }
    wanted.concurrency = wanted.containers += static_cast<std::int32_t>(stage.task_count);
    const auto durations_ms = std::span(workload.tasks.duration_ms).subspan(stage.first_task, stage.task_count);
    wanted.duration_ms = std::max({wanted.duration_ms, std::ranges::max(durations_ms), TimeMs{1}});
  }
  wanted.size = min_each(wanted.size, Load::filled(std::numeric_limits<std::int32_t>::max()));
  return wanted;
}

}  // namespace

Bookings::Bookings(const Workload& workload, const Scenario& scenario, ReservationSystem& system, RunResult& result)
    : workload_(workload), scenario_(scenario), system_(system), result_(result), pipeline_of_(workload.jobs.size()) {
  const PipelineNames names(scenario.properties.get_trimmed(kPipelinePatternKey, ""),
                            scenario.properties.place(kPipelinePatternKey));
  for (const Reservation& reservation : scenario.reservations) pipelines_[reservation.name];
  for (JobId id = 0; id < workload.jobs.size() && !pipelines_.empty(); ++id) {
    const Job& job = workload.jobs[id];
    const std::string& name = job.name == kNoName ? job.id : workload.names[job.name];
    const auto pipeline = pipelines_.find(pipelines_.contains(name) ? name : names.of(name).pipeline);
    if (pipeline == pipelines_.end()) continue;
    pipeline_of_[id] = &pipeline->second;
    pipeline->second.jobs.push_back(id);
  }
}

void Bookings::open(Decisions& decisions) {
  for (const Reservation& reservation : scenario_.reservations) open(reservation, decisions);
  std::vector<std::string> unused;
  for (const auto& [name, pipeline] : pipelines_) {
    if (pipeline.jobs.empty()) unused.push_back(std::format("'{}'", name));
  }
  if (unused.empty()) return;
  result_.notes.warnings.push_back(
      std::format("No job belongs to a pipeline named {}, so what is reserved under that name goes unused. See {}.",
                  list_some(unused), kPipelinePatternKey));
}

void Bookings::open(Reservation request, Decisions& decisions) {
  Pipeline& pipeline = pipelines_.at(request.name);
  if (request.user.empty()) {
    const NameId user = pipeline.jobs.empty() ? kNoName : workload_.jobs[pipeline.jobs.front()].user;
    request.user = user == kNoName ? "default" : workload_.names[user];
  }
  const auto is_within = [&](JobId job) {
    return submitted_ms(job) + scenario_.plans.step_ms > request.arrival_ms && submitted_ms(job) < request.deadline_ms;
  };
  if (const TimeMs period_ms = request.period_ms; period_ms > 0) {
    // It was made for some other day, and stands for every period of this trace.
    const TimeMs begin_ms = workload_.origin_ms + result_.begin_ms;
    request.shift(next_beat_ms(begin_ms + 1, request.deadline_ms % period_ms, period_ms) - request.deadline_ms);
    if (request.arrival_ms < 0) request.shift(period_ms);
  } else if (!pipeline.jobs.empty() && std::ranges::none_of(pipeline.jobs, is_within)) {
    result_.notes.assumptions.push_back(std::format(
        "No job of '{}' comes within the times of its reservation, so that is asked for whenever a run arrives.",
        request.name));
    pipeline.on_arrival = std::move(request);
    return;
  }
  const ReservationId id = ask(std::move(request), decisions);
  if (result_.reservations[id].accepted()) pipeline.reservations.push_back(id);
}

ReservationId Bookings::ask(Reservation request, Decisions& decisions) {
  const OrRefusal<Skyline> allocation = system_.reserve(request, decisions);
  std::vector<Skyline::Block> blocks = allocation.value_or(Skyline()).blocks();
  for (Skyline::Block& block : blocks) {
    block = {block.start_ms - workload_.origin_ms, block.end_ms - workload_.origin_ms, block.load};
  }
  request.shift(-workload_.origin_ms);
  result_.reservations.push_back({std::move(request), Skyline(blocks), allocation ? "" : allocation.error() + "."});
  return static_cast<ReservationId>(result_.reservations.size() - 1);
}

ReservationId Bookings::of_pipeline(JobId job, Decisions& decisions) {
  Pipeline* const pipeline = pipeline_of_[job];
  if (pipeline == nullptr) return kNoReservation;
  std::vector<ReservationId>& ids = pipeline->reservations;
  const auto active = std::ranges::find_if(ids, [&](ReservationId id) { return is_active(id); });
  if (active != ids.end()) return *active;
  if (!pipeline->on_arrival) {
    jobs_outside_ += ids.empty() ? 0 : 1;
    return kNoReservation;
  }
  std::erase_if(ids, [&](ReservationId id) {
    const Reservation& old = result_.reservations[id].request;
    return old.period_ms == 0 && old.deadline_ms <= workload_.jobs[job].submit_ms;
  });
  Reservation request = *pipeline->on_arrival;
  request.shift(submitted_ms(job) - request.arrival_ms);
  const ReservationId id = ask(std::move(request), decisions);
  return is_active(id) ? ids.emplace_back(id) : kNoReservation;
}

ReservationId Bookings::of_its_own(JobId id, QueueId queue, Decisions& decisions) {
  const Job& job = workload_.jobs[id];
  const bool reserves =
      job.master == MasterKind::kMapReduce && job.deadline_ms != kNoTime && pipeline_of_[id] == nullptr;
  if (!reserves || !scenario_.plans.enabled || !system_.is_plan(queue)) return kNoReservation;
  Reservation request{.name = job.id,
                      .queue = result_.queues[queue].path,
                      .user = job.user == kNoName ? "default" : workload_.names[job.user],
                      .arrival_ms = submitted_ms(id),
                      .deadline_ms = workload_.origin_ms + job.deadline_ms};
  for (const bool reduces : {false, true}) {
    const Reservation::Stage stage = stage_for(workload_, job, reduces, scenario_.simulation.default_container);
    if (stage.containers > 0) request.stages.push_back(stage);
  }
  const ReservationId own = ask(std::move(request), decisions);
  return is_active(own) ? own : kNoReservation;
}

void Bookings::close() {
  if (jobs_outside_ == 0) return;
  result_.notes.warnings.push_back(
      std::format("{} came outside the times of their pipelines' reservations, and ran with none.",
                  count_of(jobs_outside_, "job")));
}

}  // namespace yardage
