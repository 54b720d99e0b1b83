#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "conf/properties.h"
#include "model/notes.h"
#include "model/workload.h"

namespace yardage {

inline constexpr std::string_view kAllocationFileName = "fair-scheduler.xml";

// Fair Scheduler allocation files are only noted, since whether to read one depends on the properties.
struct SiteFiles {
  Properties properties;
  std::optional<std::filesystem::path> allocations_named;
  std::optional<std::filesystem::path> allocations_in_folder;
};

// Whether it is a folder with any of Hadoop's configuration files.
bool is_site_folder(const std::filesystem::path& path);

// Gives the properties of a file or folder that is not in Hadoop's XML, or nothing if it is not of its kind.
using OtherSettings = std::function<std::optional<Settings>(const std::filesystem::path&)>;

// Reads files, with the local files that they include, and configuration folders. Later values win unless earlier ones
// are final. Of a folder it reads what a ResourceManager and SLS would.
SiteFiles read_site_files(std::span<const std::filesystem::path> paths, Notes& notes, const OtherSettings& other = {});

}  // namespace yardage
