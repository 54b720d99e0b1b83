#include "trace/mapreduce_sizes.h"

#include <re2/re2.h>
#include <algorithm>
#include <cmath>
#include <format>
#include <initializer_list>
#include <utility>

#include "base/numbers.h"
#include "base/words.h"
#include "model/cluster.h"
#include "trace/gpu_asks.h"

namespace yardage {
namespace {

constexpr std::string_view kHeapRatioKey = "mapreduce.job.heap.memory-mb.ratio";
constexpr std::string_view kMasterPrefix = "yarn.app.mapreduce.am.resource.";

// Rounded down, as Hadoop does. Zero unless the text is a whole number with one of the units, given in bytes.
std::int64_t megabytes(std::string_view text, std::initializer_list<std::pair<std::string_view, double>> units) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto* unit = std::ranges::find(units, trimmed(text.substr(digits)), [](const auto& row) { return row.first; });
  if (unit == units.end()) return 0;
  const double bytes = parse_number<double>(text.substr(0, digits)).value_or(0) * unit->second;
  return static_cast<std::int64_t>(std::min<double>(bytes * 0x1p-20, kMaxNodeSize));
}

// In YARN's units, where "G" is a power of ten.
std::int64_t resource_mb(std::string_view text) {
  return megabytes(text, {{"", 0x1p20},
                          {"Ki", 0x1p10},
                          {"Mi", 0x1p20},
                          {"Gi", 0x1p30},
                          {"Ti", 0x1p40},
                          {"k", 1e3},
                          {"M", 1e6},
                          {"G", 1e9},
                          {"T", 1e12}});
}

// Of several such options, the last counts.
std::int64_t heap_mb(const std::string& options) {
  static const RE2 option(R"((?s).*\s-Xmx(\w+))", RE2::Latin1);
  std::string size;
  RE2::PartialMatch(" " + options, option, &size);
  return megabytes(lower_case(size), {{"", 1}, {"k", 0x1p10}, {"m", 0x1p20}, {"g", 0x1p30}});
}

}  // namespace

bool MapReduceSizes::reads(std::string_view key) {
  if (!key.starts_with("mapred")) return key.starts_with(kMasterPrefix);
  return key.ends_with(".memory.mb") || key.ends_with(".cpu.vcores") || key.ends_with(".java.opts") ||
         key.contains(".resource.") || key == kHeapRatioKey;
}

void MapReduceSizes::add(std::string_view key, std::string_view value) { values_[key] = trimmed(value); }

Resources MapReduceSizes::task(std::string_view kind, Resources size) const {
  const std::string prefix = std::format("mapreduce.{}.", kind);
  size[kMemory] = amount(prefix + "memory.mb", memory_for_heap_mb(kind, size.memory_mb()));
  size[kVcores] = amount(prefix + "cpu.vcores", size.vcores());
  return resources_under(prefix + "resource.", size);
}

Resources MapReduceSizes::master(Resources size) const {
  const std::string prefix(kMasterPrefix);
  size[kMemory] = amount(prefix + "mb", size.memory_mb());
  size[kVcores] = amount(prefix + "cpu-vcores", size.vcores());
  return resources_under(prefix, size);
}

std::string_view MapReduceSizes::text(std::string_view key) const {
  const auto entry = values_.find(key);
  return entry == values_.end() ? "" : entry->second;
}

std::int64_t MapReduceSizes::amount(std::string_view key, std::int64_t fallback) const {
  const std::optional<std::int32_t> stated = parse_number<std::int32_t>(text(key));
  return stated > 0 ? *stated : fallback;
}

// Only a Hadoop that has the ratio among its defaults derives a task's memory from its heap. It divides in 32 bits.
std::int64_t MapReduceSizes::memory_for_heap_mb(std::string_view kind, std::int64_t fallback_mb) const {
  const std::optional<float> ratio = parse_number<float>(text(kHeapRatioKey));
  if (!(ratio > 0)) return fallback_mb;
  const std::string_view own = text(std::format("mapreduce.{}.java.opts", kind));
  const std::int64_t heap = heap_mb(std::format("{} {}", text(std::format("mapreduce.admin.{}.child.java.opts", kind)),
                                                own.empty() ? text("mapred.child.java.opts") : own));
  if (heap == 0) return fallback_mb;
  return std::llround(std::clamp<double>(std::ceil(static_cast<float>(heap) / *ratio), 1, kMaxNodeSize));
}

// These keys of Hadoop 3 win over the older ones.
Resources MapReduceSizes::resources_under(const std::string& prefix, Resources size) const {
  for (const char* name : {"memory", "memory-mb"}) {
    if (const std::int64_t stated_mb = resource_mb(text(prefix + name)); stated_mb > 0) size[kMemory] = stated_mb;
  }
  size[kVcores] = amount(prefix + "vcores", size.vcores());
  size[GpuAsks::kPlace] = amount(prefix + std::string(GpuAsks::kName), 0);
  return size;
}

}  // namespace yardage
