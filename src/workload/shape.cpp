#include "workload/shape.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/random.h"
#include "base/words.h"
#include "workload/copier.h"

namespace yardage {
namespace {

constexpr std::string_view kUserMark = "user:";
constexpr TimeMs kMostCopyDelayMs = 15 * kMinuteMs;

std::string_view queue_of(const Workload& workload, const Job& job) {
  return job.queue == kNoName ? std::string_view("default") : workload.names[job.queue];
}

// Whether a job that names `queue` belongs to `wanted`, which may be its parent. Either may be a path or its last part.
bool is_in_queue(std::string_view queue, std::string_view wanted) {
  const auto dotted = [](std::string_view path) {
    return std::format(".{}.", path.substr(path.starts_with("root.") ? 5 : 0));
  };
  const bool is_short = !queue.contains('.');
  return wanted == "root" || dotted(queue).contains(dotted(wanted)) ||
         (is_short && dotted(wanted).ends_with(dotted(queue)));
}

// Tells the jobs of some queues or users from the rest.
class Selector {
 public:
  Selector(const Workload& workload, std::span<const Named> wanted, NameId Job::* field)
      : field_(field), chosen_(workload.names.size(), wanted.empty()) {
    const bool queues = field == &Job::queue;
    std::map<std::string_view, NameId> known;
    for (const Job& job : workload.jobs)
      known.emplace(queues ? queue_of(workload, job) : workload.names[job.user], job.*field);
    for (const auto& [name, place] : wanted) {
      bool found = false;
      for (const auto& [text, id] : known) {
        if (queues ? is_in_queue(text, name) : text == name) chosen_[id] = found = true;
      }
      if (queues && is_in_queue("default", name)) chosen_[kNoName] = true;
      if (found) continue;
      const std::vector<std::string_view> names = std::ranges::to<std::vector>(std::views::keys(known));
      const std::string_view meant = closest_spelling(name, names);
      throw InputError(place, std::format("no job has the {} \"{}\"", queues ? "queue" : "user", name),
                       "Try " + (meant.empty() ? list_some(std::vector<std::string>(names.begin(), names.end()))
                                               : std::string(meant)));
    }
  }

  bool operator()(const Job& job) const { return chosen_[job.*field_]; }

 private:
  NameId Job::* field_;
  std::vector<bool> chosen_;
};

bool is_in_window(const Workload& workload, JobId id, const Shaping& shaping) {
  const Job& job = workload.jobs[id];
  const TimeMs since_ms = shaping.since_ms.value_or(0);
  if (job.submit_ms >= shaping.until_ms.value_or(kNever)) return false;
  if (job.submit_ms >= since_ms - shaping.warm_up_ms) return true;
  const TimeMs finish_ms = workload.observed.of(id).finish_ms;
  if (finish_ms != kNoTime) return finish_ms > since_ms;
  // A history that gives a job's start and no end stopped while it ran.
  return workload.observed.of(id).start_ms != kNoTime || job.submit_ms + longest_path_ms(workload, job) > since_ms;
}

// How often each job is to run. Every queue keeps its share, and a larger factor only adds to a smaller one's jobs.
std::vector<std::uint32_t> count_runs(const Workload& workload, std::span<const JobId> kept, double factor,
                                      std::uint64_t seed) {
  std::vector<std::uint32_t> runs(workload.jobs.size());
  std::map<NameId, std::vector<std::pair<double, JobId>>> draws;
  for (const JobId id : kept) draws[workload.jobs[id].queue].emplace_back(Random(seed, "growth", id).uniform(), id);
  for (auto& [queue, jobs] : draws) {
    std::ranges::sort(jobs);
    const double extra = std::round((factor - std::floor(factor)) * static_cast<double>(jobs.size()));
    for (double rank = 0; const auto& [draw, id] : jobs)
      runs[id] = static_cast<std::uint32_t>(factor) + (rank++ < extra ? 1 : 0);
  }
  return runs;
}

void set_executors(ExecutorPlan& plan, std::int32_t count) {
  plan.most = count;
  plan.initial = plan.dynamic ? std::min(plan.initial, count) : count;
  plan.least = std::min(plan.dynamic ? plan.least : count, plan.initial);
}

class Shaper {
 public:
  Shaper(const Workload& workload, const Shaping& shaping, std::uint64_t seed)
      : source_(workload), shaping_(shaping), seed_(seed), copier_(workload, builder_) {
    for (const auto& [from, to] : shaping.moves) {
      const bool user = from.name.starts_with(kUserMark);
      const Named named{from.name.substr(user ? kUserMark.size() : 0), from.place};
      moves_.emplace_back(Selector(workload, {&named, 1}, user ? &Job::user : &Job::queue), builder_.name(to));
    }
  }

  Workload shape() && {
    const std::vector<JobId> kept = choose();
    const double factor = shaping_.load_factor;
    require_within("the load factor", factor * static_cast<double>(kept.size()), kMaxJobs, "job");
    double tasks = 0;
    for (const JobId id : kept) {
      for (const Stage& stage : source_.stages_of(source_.jobs[id])) tasks += stage.task_count;
    }
    require_within("the load factor", std::ceil(factor) * tasks, kMaxTasks, "task");
    const auto [first, last] = std::ranges::minmax(source_.jobs | std::views::transform(&Job::submit_ms));
    const std::vector<std::uint32_t> runs = count_runs(source_, kept, factor, seed_);
    for (const JobId id : kept) {
      for (std::uint32_t run = 0; run < runs[id]; ++run) add(id, run, std::min((last - first) / 20, kMostCopyDelayMs));
    }
    Workload& whole = builder_.workload();
    whole.format = source_.format;
    whole.origin_ms = source_.origin_ms;
    whole.cluster = source_.cluster;
    whole.warm_up_ms = std::max(source_.warm_up_ms, shaping_.since_ms.value_or(0));
    whole.notes = source_.notes;
    if (std::ranges::all_of(whole.jobs, [&](const Job& job) { return whole.is_warm_up(job); })) {
      throw InputError("the workload", "no job is submitted within the chosen time, queues, users and load factor",
                       "Widen them; yardage inspect shows what there is");
    }
    return builder_.finish();
  }

 private:
  std::vector<JobId> choose() {
    const Selector queues(source_, shaping_.queues, &Job::queue);
    const Selector users(source_, shaping_.users, &Job::user);
    double& cluster_mb_seconds = builder_.workload().observed.cluster_mb_seconds = source_.observed.cluster_mb_seconds;
    std::vector<JobId> kept;
    for (JobId id = 0; id < source_.jobs.size(); ++id) {
      if (!is_in_window(source_, id, shaping_)) {
        cluster_mb_seconds -= source_.observed.of(id).mb_seconds;
      } else if (queues(source_.jobs[id]) && users(source_.jobs[id])) {
        kept.push_back(id);
      }
    }
    return kept;
  }

  // A copy comes a little after its original, as another team's job would, and has no history of its own.
  void add(JobId id, std::uint32_t run, TimeMs most_delay_ms) {
    const TimeMs delay_ms =
        run == 0 ? 0 : Random(seed_, "copy", std::uint64_t{run} << 32 | id).between(0, most_delay_ms);
    Job& job = copier_.copy_job(id, delay_ms);
    Workload& whole = builder_.workload();
    if (run > 0) job.id += std::format("+{}", run);
    if (run > 0 && !whole.observed.jobs.empty()) builder_.set_observed({});
    const auto move = std::ranges::find_if(moves_, [&](const auto& rule) { return rule.first(source_.jobs[id]); });
    if (move != moves_.end()) job.queue = move->second;
    if (shaping_.executors && job.master == MasterKind::kSpark)
      set_executors(whole.plans[job.plan], *shaping_.executors);
  }

  const Workload& source_;
  const Shaping& shaping_;
  std::uint64_t seed_;
  WorkloadBuilder builder_;
  Copier copier_;
  std::vector<std::pair<Selector, NameId>> moves_;
};

}  // namespace

Workload shape(const Workload& workload, const Shaping& shaping, std::uint64_t seed) {
  return Shaper(workload, shaping, seed).shape();
}

}  // namespace yardage
