#include "trace/rumen/to_sls.h"

#include <format>
#include <map>
#include <set>

#include "trace/json/text.h"
#include "trace/rumen/record.h"
#include "trace/sls/terms.h"

namespace yardage {
namespace {

class Converter {
 public:
  Converter(Reading& reading, std::ostream& jobs) : reading_(reading), jobs_(jobs) {}

  void add(const RumenRecord& job) {
    if (job.topology) throw BadRecord("this is a topology", "Name the trace of jobs");
    if (job.id.empty() || job.submit_ms == kNoTime) {
      throw BadRecord(R"(the record has no "jobID" or no "submitTime")", "Check that this is a Rumen trace");
    }
    if (baseline_ms_ == kNoTime) baseline_ms_ = job.submit_ms;
    // A job from before the first is moved to time zero.
    const TimeMs zero_ms = std::min(baseline_ms_, job.submit_ms);
    moved_jobs_ += zero_ms < baseline_ms_ ? 1 : 0;
    std::string tasks;
    add_phase(job.maps, StageKind::kMap, zero_ms, tasks);
    add_phase(job.reduces, StageKind::kReduce, zero_ms, tasks);
    if (tasks.empty()) {
      ++empty_jobs_;
      return;
    }
    ++counts_.jobs;
    jobs_ << std::format(
        "{{\n  \"am.type\" : \"mapreduce\",\n  \"job.start.ms\" : {},\n  \"job.end.ms\" : {},\n  \"job.queue.name\" : "
        "{},\n"
        "  \"job.id\" : {},\n  \"job.user\" : {},\n  \"job.tasks\" : [ {} ]\n}}\n",
        job.submit_ms - zero_ms, std::max(job.finish_ms, job.submit_ms) - zero_ms,
        json_string(job.queue.empty() ? "default" : job.queue), json_string(job.id),
        json_string(job.user.empty() ? kDefaultUser : job.user), tasks);
  }

  SlsCounts finish(std::ostream& out) {
    for (const auto& [rack, hosts] : racks_) {
      std::string nodes;
      for (const std::string& host : hosts)
        nodes += std::format("{}{{\n    \"node\" : {}\n  }}", nodes.empty() ? "" : ", ", json_string(host));
      out << std::format("{{\n  \"rack\" : {},\n  \"nodes\" : [ {} ]\n}}\n", json_string(rack), nodes);
      counts_.nodes += std::ssize(hosts);
    }
    reading_.warn(moved_jobs_, "job", "moved {} from before the first one to time zero.");
    reading_.warn(unusable_attempts_, "attempt",
                  "left out {} with no duration, for which SLS would skip the whole job.");
    reading_.warn(empty_jobs_, "job", "left out {} in which no task ran.");
    counts_.notes = reading_.builder.workload().notes;
    return counts_;
  }

 private:
  void add_phase(const RumenPhase& phase, StageKind kind, TimeMs zero_ms, std::string& tasks) {
    for (const RumenTask& task : phase.tasks) {
      for (const RumenAttempt& attempt : task.attempts) {
        if (attempt.start_ms < zero_ms || attempt.finish_ms <= attempt.start_ms) {
          ++unusable_attempts_;
          continue;
        }
        tasks += std::format(
            "{}{{\n{}    \"container.start.ms\" : {},\n    \"container.end.ms\" : {},\n    \"container.priority\" : "
            "{},\n"
            "    \"container.type\" : \"{}\"\n  }}",
            tasks.empty() ? "" : ", ", host_field(attempt.host), attempt.start_ms - zero_ms,
            attempt.finish_ms - zero_ms, default_priority(kind), kind == StageKind::kMap ? "map" : "reduce");
      }
    }
  }

  std::string host_field(std::string_view place) {
    if (place.empty()) return "";
    const HostId id = reading_.builder.host(place);
    const Host& host = reading_.builder.workload().hosts[id];
    const std::string rack = host.rack.empty() ? "default-rack" : host.rack.substr(1);
    racks_[rack].insert(host.name);
    return std::format("    \"container.host\" : {},\n", json_string(std::format("/{}/{}", rack, host.name)));
  }

  Reading& reading_;
  std::ostream& jobs_;
  TimeMs baseline_ms_ = kNoTime;
  std::map<std::string, std::set<std::string>> racks_;
  SlsCounts counts_;
  std::uint64_t moved_jobs_ = 0;
  std::uint64_t empty_jobs_ = 0;
  std::uint64_t unusable_attempts_ = 0;
};

}  // namespace

SlsCounts rumen_to_sls(const std::filesystem::path& trace, const ReadOptions& options, std::ostream& jobs,
                       std::ostream& nodes) {
  Reading reading(trace, options);
  Converter converter(reading, jobs);
  read_json_records(reading, "jobID", [&](JsonValue& object) { converter.add(parse_rumen_record(object)); });
  return converter.finish(nodes);
}

}  // namespace yardage
