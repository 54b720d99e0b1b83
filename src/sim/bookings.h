#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/pipeline_names.h"
#include "sched/reservation/reservation_system.h"

namespace yardage {

// The clients of the reservation system: it asks for a scenario's reservations and for those of jobs with deadlines,
// and says which one each job is submitted to.
class Bookings {
 public:
  Bookings(const Workload& workload, const Scenario& scenario, ReservationSystem& system, RunResult& result);

  // Asks for the scenario's reservations. Comes when the run begins.
  void open(Decisions& decisions);
  // The active reservation of the job's pipeline, if there is one.
  ReservationId of_pipeline(JobId job, Decisions& decisions);
  // For a job that has been placed in `queue`. As in SLS, a MapReduce job with a deadline reserves for itself.
  ReservationId of_its_own(JobId job, QueueId queue, Decisions& decisions);

  QueueId queue_of(ReservationId id) const { return system_.find_plan(result_.reservations[id].request.queue); }
  bool is_active(ReservationId id) const { return id != kNoReservation && system_.is_active(id); }
  void close();

 private:
  struct Pipeline {
    std::vector<JobId> jobs;
    std::vector<ReservationId> reservations;  // Accepted, and not known to be over.
    std::optional<Reservation> on_arrival;
  };

  ReservationId ask(Reservation request, Decisions& decisions);
  void open(Reservation request, Decisions& decisions);
  TimeMs submitted_ms(JobId job) const { return workload_.origin_ms + workload_.jobs[job].submit_ms; }

  const Workload& workload_;
  const Scenario& scenario_;
  ReservationSystem& system_;
  RunResult& result_;
  std::map<std::string, Pipeline> pipelines_;  // Those that the scenario's reservations name.
  std::vector<Pipeline*> pipeline_of_;         // By JobId.
  std::int64_t jobs_outside_ = 0;
};

}  // namespace yardage
