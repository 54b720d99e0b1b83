#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "model/workload.h"
#include "trace/read_options.h"
#include "trace/synth/distribution.h"

namespace yardage {

struct SynthTasks {
  StageKind kind = StageKind::kTask;
  std::int32_t priority = 0;
  bool opportunistic = false;
  Distribution count;
  Distribution time;
  Distribution memory_mb;
  Distribution vcores;
};

struct SynthClass {
  std::string name;
  std::string user;
  MasterKind master = MasterKind::kMapReduce;
  bool older_layout = false;
  Distribution duration_s;
  Distribution deadline_chance;
  Distribution deadline_factor;
  std::vector<SynthTasks> tasks;
};

// What the spec calls a workload: classes of job that share a queue and times of arrival.
struct SynthMix {
  std::string queue;
  std::vector<SynthClass> classes;
  Weights class_weights;
  std::vector<std::int64_t> period_starts_s;  // Each period lasts until the next, and the last is an instant.
  Weights period_weights;
};

// A spec of either layout, in the terms of the generic one.
struct SynthSpec {
  std::uint32_t node_count = 0;
  std::uint32_t nodes_per_rack = 1;
  std::uint32_t job_count = 0;
  std::uint64_t seed = 0;
  std::vector<SynthMix> mixes;
  Weights mix_weights;
  std::vector<std::string> ignored_fields;  // By their paths.
};

SynthSpec read_synth_spec(const std::filesystem::path& path, const ReadOptions& options);

}  // namespace yardage
