#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/workload.h"
#include "trace/json/records.h"
#include "trace/reading.h"

namespace yardage {

inline constexpr std::int64_t kMaxSlsCount = 10'000'000;
inline constexpr std::int64_t kMaxSlsJobCount = 1'000'000;

// What an entry of "job.tasks" asks for.
struct SlsAsk {
  Resources size = Resources::of(kUnstated, kUnstated);
  std::int64_t allocation_id = -1;
  std::optional<std::int32_t> priority;
  StageKind kind = StageKind::kMap;
  bool opportunistic = false;

  friend bool operator==(const SlsAsk&, const SlsAsk&) = default;
};

struct SlsEntry {
  std::uint32_t ask = 0;  // Place in SlsRecord::asks.
  std::int32_t count = 1;
  TimeMs duration_ms = 0;
  TimeMs delay_ms = 0;
  bool has_host = false;
};

// One object of an SLS trace: a job, the cluster, or both.
struct SlsRecord {
  std::optional<std::int64_t> node_count;
  std::int64_t rack_count = 1;
  bool has_job = false;
  std::string_view id;
  std::string_view queue;
  std::string_view user;
  std::string_view name;
  std::string_view label;
  MasterKind master = MasterKind::kMapReduce;
  Resources master_size = Resources::of(kUnstated, kUnstated);
  std::int64_t count = 1;
  TimeMs start_ms = 0;
  TimeMs end_ms = kNoTime;
  TimeMs deadline_ms = kNoTime;
  std::vector<SlsAsk> asks;  // One for each run of entries that ask alike.
  std::vector<SlsEntry> entries;
  std::vector<std::string_view> hosts;  // Of the entries that have one.

  void clear_tasks() {
    asks.clear();
    entries.clear();
    hosts.clear();
  }
};

// Parses records into one reused SlsRecord, adding the resource types that they name to the builder.
class SlsParser {
 public:
  explicit SlsParser(Reading& reading) : builder_(reading.builder), options_(reading.options) {}

  const SlsRecord& parse(JsonValue& object);
  // Names each field that meant nothing, with its count.
  void note_ignored_fields(Reading& reading) const;

 private:
  void parse_job_field(JsonValue& field);
  void parse_entry(JsonValue& object);
  void parse_size(JsonValue& field, std::string_view prefix, Resources& size);

  WorkloadBuilder& builder_;
  const ReadOptions& options_;
  SlsRecord record_;
  std::map<std::string, std::uint64_t, std::less<>> ignored_fields_;
};

}  // namespace yardage
