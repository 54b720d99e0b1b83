#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

#include "model/workload.h"
#include "trace/read_options.h"

namespace yardage {

class Reading;

struct TraceFormat {
  std::string_view name;
  // A JSON file is of the format with the key that comes first in it.
  std::vector<std::string_view> json_keys;
  void (*read)(Reading& reading);
  // Makes a file or folder at `path` and says what it could not hold. Null if the format is only read.
  Notes (*write)(const Workload& workload, const std::filesystem::path& path, const Progress& progress) = nullptr;
  // True if `path` holds nothing but a trace of this format, so that `write` may replace it.
  bool (*may_replace)(const std::filesystem::path& path) = nullptr;
};

std::span<const TraceFormat> trace_formats();
// Null if there is none of that name.
const TraceFormat* find_format(std::string_view name);
// By content. Throws InputError if it is of no known format.
const TraceFormat& recognise_format(const std::filesystem::path& path);

// Job ids may still repeat: see workload/merge.h.
Workload read_trace(const std::filesystem::path& path, const TraceFormat& format, const ReadOptions& options);

}  // namespace yardage
