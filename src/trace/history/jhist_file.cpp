#include "trace/history/jhist_file.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "base/lines.h"
#include "base/numbers.h"
#include "base/words.h"
#include "trace/history/avro.h"
#include "trace/history/history.h"
#include "trace/json/value.h"
#include "trace/sls/terms.h"

namespace yardage {
namespace {

constexpr std::string_view kJsonMagic = "Avro-Json";
constexpr std::string_view kBinaryMagic = "Avro-Binary";

// The fields of any event, by their names in Hadoop's schema.
struct Event final : AvroSchema::Visitor {
  std::string_view type, job, name, user, queue, priority, task, attempt, host, splits;
  TimeMs submit_ms = kNoTime;
  TimeMs launch_ms = kNoTime;
  TimeMs start_ms = kNoTime;
  TimeMs shuffled_ms = kNoTime;
  TimeMs finish_ms = kNoTime;
  std::int64_t maps = 0;
  std::int64_t reduces = 0;
  std::int64_t uber = 0;

  void number(std::string_view field, std::int64_t value) override {
    static const std::map<std::string_view, std::int64_t Event::*> places = {
        {"submitTime", &Event::submit_ms},          {"launchTime", &Event::launch_ms}, {"startTime", &Event::start_ms},
        {"shuffleFinishTime", &Event::shuffled_ms}, {"finishTime", &Event::finish_ms}, {"totalMaps", &Event::maps},
        {"totalReduces", &Event::reduces},          {"uberized", &Event::uber}};
    // Hadoop writes 0 or -1 for a time that it lacks.
    if (const auto place = places.find(field); place != places.end() && value > 0 && value <= kMaxTimeMs)
      this->*place->second = value;
  }
  void text(std::string_view field, std::string_view value) override {
    static const std::map<std::string_view, std::string_view Event::*> places = {{"type", &Event::type},
                                                                                 {"jobid", &Event::job},
                                                                                 {"jobName", &Event::name},
                                                                                 {"userName", &Event::user},
                                                                                 {"jobQueueName", &Event::queue},
                                                                                 {"priority", &Event::priority},
                                                                                 {"taskid", &Event::task},
                                                                                 {"attemptId", &Event::attempt},
                                                                                 {"trackerName", &Event::host},
                                                                                 {"nodeManagerHost", &Event::host},
                                                                                 {"splitLocations", &Event::splits}};
    if (const auto place = places.find(field); place != places.end()) this->*place->second = value;
  }
};

// The number that ends an id.
std::uint32_t number_of(std::string_view id) {
  return parse_number<std::uint32_t>(id.substr(id.rfind('_') + 1)).value_or(0);
}

class Follower {
 public:
  void add(const Event& event) {
    const std::string_view type = event.type;
    job_.last_ms = std::max({job_.last_ms, event.submit_ms, event.launch_ms, event.start_ms, event.finish_ms});
    if (type.starts_with("MAP_ATTEMPT_") || type.starts_with("REDUCE_ATTEMPT_")) {
      attempt_changed(event);
    } else if (type == "TASK_STARTED") {
      for (const std::string_view name : split_at(event.splits, ',')) {
        if (!name.empty()) job_.splits.emplace_back(number_of(event.task), host(name));
      }
    } else if (type == "AM_STARTED" && job_.master_up_ms == kNoTime) {
      job_.master_up_ms = event.start_ms;
      job_.master_host = host(event.host);
    } else if (type.starts_with("JOB_")) {
      job_changed(event);
    }
  }

  JobHistory finish() && {
    job_.attempts_without_end = std::ssize(begun_);
    std::ranges::sort(job_.splits);
    return std::move(job_);
  }

 private:
  static Outcome outcome_of(std::string_view type) {
    return type.ends_with("_FINISHED") ? Outcome::kSucceeded
           : type.ends_with("_KILLED") ? Outcome::kKilled
                                       : Outcome::kFailed;
  }

  std::uint32_t host(std::string_view name) {
    const auto [entry, added] = hosts_.try_emplace(std::string(name), job_.hosts.size());
    if (added) job_.hosts.emplace_back(name);
    return entry->second;
  }

  void job_changed(const Event& event) {
    if (!event.queue.empty()) job_.queue = event.queue;
    if (!event.priority.empty()) job_.priority = mapreduce_priority(event.priority);
    if (event.type == "JOB_SUBMITTED" && event.submit_ms != kNoTime) {
      job_.id = event.job;
      job_.name = event.name;
      job_.user = event.user;
      job_.submit_ms = event.submit_ms;
    } else if (event.type == "JOB_INITED") {
      job_.launch_ms = event.launch_ms;
      job_.maps.tasks = event.maps;
      job_.reduces.tasks = event.reduces;
      job_.uber = event.uber != 0;
    } else if (event.finish_ms != kNoTime) {
      job_.finish_ms = event.finish_ms;
      job_.outcome = outcome_of(event.type);
    }
  }

  // A map that succeeded may be killed later, when its output is lost. Only its first end counts.
  void attempt_changed(const Event& event) {
    if (event.type.ends_with("_STARTED")) {
      if (event.start_ms != kNoTime)
        begun_[std::string(event.attempt)] = {
            {.start_ms = event.start_ms, .task = number_of(event.task)}, kNoTime, host(event.host)};
      return;
    }
    const auto begun = begun_.find(event.attempt);
    if (begun == begun_.end() || event.finish_ms < begun->second.start_ms) return;
    JobHistory::Attempt attempt = begun_.extract(begun).mapped();
    attempt.finish_ms = event.finish_ms;
    attempt.shuffled_ms = event.shuffled_ms;
    attempt.outcome = outcome_of(event.type);
    (event.type.starts_with("MAP") ? job_.maps : job_.reduces).attempts.push_back(attempt);
  }

  JobHistory job_;
  std::map<std::string, std::uint32_t> hosts_;
  std::map<std::string, JobHistory::Attempt, std::less<>> begun_;
};

// {"type": "...", "event": {"RECORD": {FIELDS}}}
Event parse_json_event(std::string_view line) {
  thread_local simdjson::ondemand::parser parser;
  Event event;
  const auto read_value = [&](std::string_view name, JsonValue& value) {
    const char first = *value.position();
    if (first == '"') event.text(name, value.text());
    if (first == 't') event.number(name, 1);
    if (first >= '0' && first <= '9') event.number(name, value.whole(0, kNever));
  };
  const auto read_field = [&](JsonValue& field) {
    if (*field.position() != '{') return read_value(field.key(), field);
    // A union's value comes under the name of its type, as in {"string": "etl"}.
    field.for_each_field([&](JsonValue& branch) {
      if (branch.is("string") || branch.is("long") || branch.is("int") || branch.is("boolean"))
        read_value(field.key(), branch);
    });
  };
  try {
    simdjson::ondemand::document document =
        parser.iterate(line.data(), line.size(), line.size() + LineReader::kPaddingBytes);
    JsonValue(document.get_value(), "event").for_each_field([&](JsonValue& field) {
      if (!field.is("event")) return read_field(field);
      field.for_each_field([&](JsonValue& record) { record.for_each_field(read_field); });
    });
  } catch (const simdjson::simdjson_error&) {
    throw BadRecord("the event is not valid JSON", "");
  }
  return event;
}

void follow_json(LineReader& lines, Follower& follower) {
  while (const std::optional<std::string_view> line = lines.next()) {
    try {
      if (!trimmed(*line).empty()) follower.add(parse_json_event(*line));
    } catch (const BadRecord& fault) {
      if (!lines.is_unfinished()) throw InputError(lines.place(), fault.what(), "Copy the file again");
    }
  }
}

void follow_binary(std::string_view schema_text, LineReader& lines, Follower& follower) {
  // All files of one Hadoop version have the same schema.
  thread_local std::optional<std::pair<std::string, AvroSchema>> known;
  if (!known || known->first != schema_text) known.emplace(schema_text, AvroSchema(schema_text));
  constexpr std::size_t kUsualBytes = 1 << 14;
  for (std::size_t wanted = kUsualBytes;;) {
    const std::string_view bytes = lines.peek(wanted);
    Event event;
    const std::size_t length = known->second.decode(bytes, event);
    if (length == 0 && bytes.size() < wanted) return;
    wanted = length == 0 ? 2 * bytes.size() : kUsualBytes;
    if (length > 0) follower.add(event);
    lines.skip(length);
  }
}

}  // namespace

bool is_jhist(std::string_view start) {
  if (start.starts_with(kByteOrderMark)) start.remove_prefix(kByteOrderMark.size());
  return start.starts_with(kJsonMagic) || start.starts_with(kBinaryMagic);
}

JobHistory parse_jhist(const std::filesystem::path& file) {
  LineReader lines(file, InputFile::Cut::kIsItsEnd);
  const std::string magic(trimmed(lines.next().value_or("")));
  if (!is_jhist(magic)) throw InputError(file.string(), "this is not a .jhist file", "Name another file or format");
  const std::optional<std::string_view> schema = lines.next();
  Follower follower;
  try {
    if (magic == kJsonMagic) follow_json(lines, follower);
    if (magic != kJsonMagic && schema && !lines.is_unfinished()) follow_binary(*schema, lines, follower);
  } catch (const BadRecord& fault) {
    throw InputError(file.string(), fault.what(), fault.remedy);
  }
  return std::move(follower).finish();
}

}  // namespace yardage
