#include "trace/sls/record.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "model/cluster.h"
#include "trace/json/value.h"
#include "trace/sls/terms.h"

namespace yardage {
namespace {

constexpr std::size_t kIgnoredFieldsNamed = 20;
constexpr std::string_view kOtherFields = "...";

// For telling a slip of the pen from a resource type.
constexpr auto kKnownFields = std::to_array<std::string_view>({"num.nodes",
                                                               "num.racks",
                                                               "am.type",
                                                               "am.memory-mb",
                                                               "am.vcores",
                                                               "job.id",
                                                               "job.name",
                                                               "job.start.ms",
                                                               "job.end.ms",
                                                               "job.deadline.ms",
                                                               "job.queue.name",
                                                               "job.label.expression",
                                                               "job.user",
                                                               "job.count",
                                                               "job.tasks",
                                                               "count",
                                                               "duration.ms",
                                                               "container.duration.ms",
                                                               "container.start.ms",
                                                               "container.end.ms",
                                                               "container.host",
                                                               "container.type",
                                                               "container.priority",
                                                               "container.memory-mb",
                                                               "container.vcores",
                                                               "container.execution.type",
                                                               "container.allocation.id",
                                                               "container.request.delay"});

bool is_misspelt_field(std::string_view prefix, std::string_view name) {
  std::vector<std::string_view> names;
  for (const std::string_view known : kKnownFields) {
    if (known.starts_with(prefix)) names.push_back(known.substr(prefix.size()));
  }
  return !closest_spelling(lower_case(name), names).empty();
}

std::int32_t parse_priority(JsonValue& field) {
  return static_cast<std::int32_t>(field.whole(0, std::numeric_limits<std::int32_t>::max()));
}

template <typename T>
T parse_word(JsonValue& field, std::optional<T> (*parse)(std::string_view), std::string_view choices) {
  const std::optional<T> value = parse(field.text());
  if (!value) field.refuse(choices);
  return *value;
}

// The three ways to state a duration, in SLS's order of preference. It takes -1 as not stated.
struct StatedTimes {
  TimeMs duration_ms = kNoTime;
  TimeMs older_duration_ms = kNoTime;
  TimeMs start_ms = kNoTime;
  TimeMs end_ms = kNoTime;

  TimeMs resolve(std::size_t entry, const char* position) const {
    TimeMs chosen_ms = duration_ms != kNoTime ? duration_ms : older_duration_ms;
    if (chosen_ms == kNoTime) {
      if (start_ms == kNoTime || end_ms == kNoTime) {
        throw BadRecord(std::format("task {} has no duration", entry),
                        R"(Give "container.duration.ms", or "container.start.ms" and "container.end.ms")", position);
      }
      chosen_ms = end_ms - start_ms;
    }
    if (chosen_ms <= 0 || chosen_ms > kMaxTimeMs) {
      throw BadRecord(std::format("task {} has a duration of {} ms", entry, chosen_ms),
                      std::format("Give one from 1 to {} ms", with_commas(kMaxTimeMs)), position);
    }
    return chosen_ms;
  }
};

TimeMs parse_time(JsonValue& field) { return field.whole(-kMaxTimeMs, kMaxTimeMs); }

}  // namespace

const SlsRecord& SlsParser::parse(JsonValue& object) {
  record_ = {.asks = std::move(record_.asks), .entries = std::move(record_.entries), .hosts = std::move(record_.hosts)};
  record_.clear_tasks();
  object.for_each_field([&](JsonValue& field) {
    if (field.is("num.nodes")) {
      record_.node_count = field.whole(0, kMaxNodes);
    } else if (field.is("num.racks")) {
      record_.rack_count = field.whole(0, kMaxNodes);
    } else {
      parse_job_field(field);
    }
  });
  return record_;
}

void SlsParser::parse_job_field(JsonValue& field) {
  record_.has_job |= field.key().starts_with("job.");
  if (field.is("job.tasks")) {
    record_.clear_tasks();
    field.for_each_element([&](JsonValue& entry) { parse_entry(entry); });
  } else if (field.is("job.id")) {
    record_.id = trimmed(field.text());
  } else if (field.is("job.name")) {
    record_.name = trimmed(field.text());
  } else if (field.is("job.queue.name")) {
    record_.queue = trimmed(field.text());
  } else if (field.is("job.user")) {
    record_.user = trimmed(field.text());
  } else if (field.is("job.label.expression")) {
    record_.label = trimmed(field.text());
  } else if (field.is("job.start.ms")) {
    record_.start_ms = field.whole(0, kMaxTimeMs);
  } else if (field.is("job.end.ms")) {
    record_.end_ms = parse_time(field);
  } else if (field.is("job.deadline.ms")) {
    record_.deadline_ms = field.whole(kNoTime, kMaxTimeMs);
  } else if (field.is("job.count")) {
    record_.count = field.whole(0, kMaxSlsJobCount);
  } else if (field.is("am.type") ||
             field.is("yarn.sls.am.type")) {  // SLS's converter writes one and its runner reads the other.
    const auto own = options_.master_names.find(trimmed(field.text()));
    record_.master =
        own != options_.master_names.end() ? own->second : parse_word(field, parse_master, kSlsMasterChoices);
  } else {
    parse_size(field, "am.", record_.master_size);
  }
}

void SlsParser::parse_entry(JsonValue& object) {
  const char* const position = object.position();
  SlsEntry entry;
  SlsAsk ask;
  StatedTimes times;
  std::string_view host;
  object.for_each_field([&](JsonValue& field) {
    if (field.is("container.duration.ms")) {
      times.duration_ms = parse_time(field);
    } else if (field.is("container.memory-mb")) {
      ask.size[kMemory] = field.whole(0, kMaxAmount);
    } else if (field.is("container.vcores")) {
      ask.size[kVcores] = field.whole(0, kMaxAmount);
    } else if (field.is("container.type")) {
      ask.kind = parse_task_type(field.text());
    } else if (field.is("container.host")) {
      host = trimmed(field.text());
    } else if (field.is("container.priority")) {
      ask.priority = parse_priority(field);
    } else if (field.is("container.start.ms")) {
      times.start_ms = parse_time(field);
    } else if (field.is("container.end.ms")) {
      times.end_ms = parse_time(field);
    } else if (field.is("duration.ms")) {
      times.older_duration_ms = parse_time(field);
    } else if (field.is("count")) {
      entry.count = static_cast<std::int32_t>(field.whole(0, kMaxSlsCount));
    } else if (field.is("container.request.delay")) {
      entry.delay_ms = std::max<TimeMs>(parse_time(field), 0);
    } else if (field.is("container.allocation.id")) {
      ask.allocation_id = field.whole(-1, std::numeric_limits<std::int64_t>::max());
    } else if (field.is("container.execution.type")) {
      ask.opportunistic = parse_word(field, parse_execution_type, kExecutionChoices);
    } else {
      parse_size(field, "container.", ask.size);
    }
  });
  entry.duration_ms = times.resolve(record_.entries.size() + 1, position);
  if (record_.asks.empty() || record_.asks.back() != ask) record_.asks.push_back(ask);
  entry.ask = static_cast<std::uint32_t>(record_.asks.size() - 1);
  entry.has_host = !host.empty();
  if (entry.has_host) record_.hosts.push_back(host);
  record_.entries.push_back(entry);
}

// Any other number under the prefix is an amount of the resource type that the rest of its key names.
void SlsParser::parse_size(JsonValue& field, std::string_view prefix, Resources& size) {
  std::string_view key = field.key();
  if (key.starts_with(prefix) && !ignored_fields_.contains(key)) {
    std::string name(key.substr(prefix.size()));
    std::erase(name, '\\');                    // Some writers escape the slash of "yarn.io/gpu".
    if (name == "memory") name = "memory-mb";  // YARN takes both as the same type.
    if (std::ranges::contains(builder_.workload().resource_names, name) ||
        (field.is_number() && !name.empty() && !is_misspelt_field(prefix, name))) {
      const std::optional<std::size_t> type = builder_.resource_type(name);
      if (!type) {
        throw BadRecord(std::format("\"{}\" passes the limit of {} resource types", excerpt(key), kMaxResourceTypes),
                        "Remove the types that do not matter", field.position());
      }
      size[*type] = field.whole(0, kMaxAmount);
      return;
    }
  }
  if (ignored_fields_.size() >= kIgnoredFieldsNamed && !ignored_fields_.contains(key)) key = kOtherFields;
  ++ignored_fields_[std::string(key)];
}

void SlsParser::note_ignored_fields(Reading& reading) const {
  for (const auto& [key, count] : ignored_fields_) {
    const std::string_view meant = closest_spelling(lower_case(key), kKnownFields);
    reading.warn(
        std::format("ignored {} in {}.{}",
                    key == kOtherFields ? "further unknown fields" : std::format("the field \"{}\"", excerpt(key)),
                    count_of(static_cast<std::int64_t>(count), "place"),
                    meant.empty() || meant == key ? "" : std::format(" Did you mean \"{}\"?", meant)));
  }
}

}  // namespace yardage
