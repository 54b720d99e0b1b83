#pragma once

#include <cstdint>
#include <filesystem>

#include "model/workload.h"

namespace yardage::bench {

inline constexpr int kNodes = 10'000;
inline constexpr std::int64_t kNodeMemoryMb = 64 * 1024;
inline constexpr std::int64_t kNodeVcores = 32;

// The benchmark's workload, the same every time. docs/performance.md describes it.
Workload make_day();
// Writes jobs.json, nodes.json and conf/.
void write_day(const std::filesystem::path& folder);
// The same for ten minutes of it on a smaller cluster, which Hadoop can get through.
void write_slice(const std::filesystem::path& folder);

}  // namespace yardage::bench
