#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "model/resources.h"

namespace yardage {

// The containers that a MapReduce job's properties ask for. GPUs come after vcores, as `GpuAsks` takes them.
class MapReduceSizes {
 public:
  static bool reads(std::string_view key);
  // The texts must outlive this. A value that is no amount, such as -1 or a ${variable}, states nothing.
  void add(std::string_view key, std::string_view value);

  // Each keeps the amounts of `size` that the properties leave open. `kind` is "map" or "reduce".
  Resources task(std::string_view kind, Resources size) const;
  Resources master(Resources size) const;

 private:
  std::string_view text(std::string_view key) const;
  std::int64_t amount(std::string_view key, std::int64_t fallback) const;
  std::int64_t memory_for_heap_mb(std::string_view kind, std::int64_t fallback_mb) const;
  Resources resources_under(const std::string& prefix, Resources size) const;

  std::map<std::string_view, std::string_view> values_;
};

}  // namespace yardage
