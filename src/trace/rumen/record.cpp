#include "trace/rumen/record.h"

#include <algorithm>
#include <utility>

#include "model/cluster.h"
#include "trace/json/value.h"
#include "trace/mapreduce_sizes.h"
#include "trace/sls/terms.h"

namespace yardage {
namespace {

// Rumen writes -1 or 0 for a time that the history lacks.
TimeMs parse_time(JsonValue& field) { return std::max(field.whole(-kMaxTimeMs, kMaxTimeMs), kNoTime); }

// A record still running when its history was taken counts as a success.
Outcome parse_outcome(JsonValue& field) {
  const std::string_view word = field.text();
  return spells(word, "failed") ? Outcome::kFailed : spells(word, "killed") ? Outcome::kKilled : Outcome::kSucceeded;
}

std::uint64_t count_elements(JsonValue& list) {
  std::uint64_t count = 0;
  list.for_each_element([&](JsonValue&) { ++count; });
  return count;
}

RumenAttempt parse_attempt(JsonValue& object) {
  RumenAttempt attempt;
  object.for_each_field([&](JsonValue& field) {
    if (field.is("startTime")) {
      attempt.start_ms = parse_time(field);
    } else if (field.is("finishTime")) {
      attempt.finish_ms = parse_time(field);
    } else if (field.is("result")) {
      attempt.outcome = parse_outcome(field);
    } else if (field.is("hostName")) {
      attempt.host = field.text();
    }
  });
  return attempt;
}

// Some versions write a rack with its leading slash.
void append_layer(std::string& rack, std::string_view layer) {
  if (!layer.empty() && !layer.starts_with('/')) rack += '/';
  rack += layer;
}

// {"layers": ["rack", "host"]}
Host parse_location(JsonValue& object) {
  Host host;
  object.for_each_field([&](JsonValue& field) {
    if (!field.is("layers")) return;
    field.for_each_element([&](JsonValue& layer) {
      append_layer(host.rack, host.name);
      host.name = layer.text();
    });
  });
  return host;
}

RumenTask parse_task(JsonValue& object) {
  RumenTask task;
  object.for_each_field([&](JsonValue& field) {
    if (field.is("taskID")) {
      task.id = field.text();
    } else if (field.is("attempts")) {
      field.for_each_element([&](JsonValue& attempt) { task.attempts.push_back(parse_attempt(attempt)); });
    } else if (field.is("preferredLocations")) {
      field.for_each_element([&](JsonValue& location) {
        if (Host host = parse_location(location); !host.name.empty()) task.preferred_hosts.push_back(std::move(host));
      });
    }
  });
  return task;
}

void parse_properties(JsonValue& object, MapReduceSizes& sizes) {
  object.for_each_field([&](JsonValue& field) {
    if (MapReduceSizes::reads(field.key()) && (*field.position() == '"' || field.is_number()))
      sizes.add(field.key(), field.text());
  });
}

// Rumen falls back on the heap size for these, so the properties win over them.
void parse_summary_memory(JsonValue& field, RumenPhase& phase) {
  if (const std::int64_t memory_mb = field.whole(-1, kMaxAmount); memory_mb > 0) phase.size[kMemory] = memory_mb;
}

// The hosts below a list of topology nodes, with their racks named from there down.
std::vector<Host> parse_children(JsonValue& list) {
  std::vector<Host> hosts;
  list.for_each_element([&](JsonValue& node) {
    const char* const position = node.position();
    std::string_view name;
    std::vector<Host> below;
    node.for_each_field([&](JsonValue& field) {
      if (field.is("name")) name = field.text();
      if (field.is("children")) below = parse_children(field);
    });
    if (name.empty()) throw BadRecord("a rack or host of the topology has no name", R"(Give it a "name")", position);
    if (below.empty()) hosts.push_back({.name = std::string(name)});
    std::string rack;
    append_layer(rack, name);
    for (Host& host : below) hosts.push_back({std::move(host.name), rack + host.rack});
    if (hosts.size() > kMaxNodes) {
      throw BadRecord(std::format("the topology passes the limit of {} hosts", with_commas(kMaxNodes)),
                      "Use a part of it");
    }
  });
  return hosts;
}

std::vector<Host> parse_topology(JsonValue& children) {
  std::vector<Host> hosts = parse_children(children);
  // Beside racks that hold hosts, a node with nothing below it is an empty rack.
  const auto rackless = [](const Host& host) { return host.rack.empty(); };
  if (!std::ranges::all_of(hosts, rackless)) std::erase_if(hosts, rackless);
  return hosts;
}

}  // namespace

RumenRecord parse_rumen_record(JsonValue& object) {
  RumenRecord record;
  MapReduceSizes sizes;
  object.for_each_field([&](JsonValue& field) {
    if (field.is("mapTasks") || field.is("reduceTasks")) {
      std::vector<RumenTask>& tasks = field.is("mapTasks") ? record.maps.tasks : record.reduces.tasks;
      field.for_each_element([&](JsonValue& task) { tasks.push_back(parse_task(task)); });
    }
    if (field.is("otherTasks")) record.other_tasks = count_elements(field);
    if (field.is("directDependantJobs")) record.dependencies = count_elements(field);
    if (field.is("jobID")) record.id = trimmed(field.text());
    if (field.is("jobName")) record.name = field.text();
    if (field.is("queue")) record.queue = trimmed(field.text());
    if (field.is("user")) record.user = trimmed(field.text());
    if (field.is("priority")) record.priority = mapreduce_priority(field.text());
    if (field.is("outcome")) record.outcome = parse_outcome(field);
    if (field.is("submitTime")) record.submit_ms = parse_time(field);
    if (field.is("launchTime")) record.launch_ms = parse_time(field);
    if (field.is("finishTime")) record.finish_ms = parse_time(field);
    if (field.is("jobMapMB")) parse_summary_memory(field, record.maps);
    if (field.is("jobReduceMB")) parse_summary_memory(field, record.reduces);
    if (field.is("jobProperties")) parse_properties(field, sizes);
    if (field.is("children")) record.topology = parse_topology(field);
  });
  record.master_size = sizes.master(record.master_size);
  record.maps.size = sizes.task("map", record.maps.size);
  record.reduces.size = sizes.task("reduce", record.reduces.size);
  return record;
}

}  // namespace yardage
