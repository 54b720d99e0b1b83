#include <algorithm>
#include <ranges>
#include <tuple>

#include "trace/logs/logs.h"

namespace yardage {
namespace {

using Held = JobRecord::Held;

// Returns whether the job has any container besides its master's.
bool add_job(Reading& reading, const JobRecord& record) {
  std::vector<Held> tasks = record.held;
  std::erase_if(tasks, [](const Held& held) { return held.master; });
  if (tasks.empty()) return false;
  std::ranges::sort(tasks, {}, [](const Held& held) { return std::tuple(held.size, held.start_ms, held.end_ms); });
  std::uint64_t count = 0;
  for (const Held& held : tasks) count += held.count;
  reading.require_room(1, count);

  WorkloadBuilder& builder = reading.builder;
  const auto master = std::ranges::find_if(record.held, &Held::master);
  const bool has_master = master != record.held.end();
  const TimeMs start_ms = has_master ? master->start_ms : record.submit_ms;
  builder.add_job({.id = record.id,
                   .name = builder.name(record.name),
                   .queue = builder.name(record.queue),
                   .user = builder.name(record.user.empty() ? kDefaultUser : record.user),
                   .master = MasterKind::kDag,
                   .master_request = has_master ? builder.request({.size = Resources::from(master->size)}) : 0,
                   .submit_ms = record.submit_ms});
  builder.set_observed_times(start_ms, record.finish_ms);
  builder.set_observed_outcome(record.outcome);
  const auto same_size = [](const Held& left, const Held& right) { return left.size == right.size; };
  for (const auto stage : std::views::chunk_by(tasks, same_size)) {
    builder.add_stage(builder.request({.size = Resources::from(stage.front().size)}));
    for (const Held& held : stage) {
      for (std::int64_t copy = 0; copy < held.count; ++copy) {
        builder.add_task(held.end_ms - held.start_ms);
        builder.set_release(std::max<TimeMs>(held.start_ms - start_ms, 0));
      }
    }
  }
  return true;
}

}  // namespace

void read_scanned(Reading& reading, void (*scan)(Reading&, const JobSink&)) {
  std::uint64_t without_tasks = 0;
  try {
    scan(reading, [&](const JobRecord& record) { without_tasks += add_job(reading, record) ? 0 : 1; });
  } catch (const BadRecord& fault) {
    throw InputError(reading.path.string(), fault.what(), fault.remedy);
  }
  reading.warn(without_tasks, "job", "left out {} that held no container besides a master's.");
  reading.shift_to_first_submission();
}

}  // namespace yardage
