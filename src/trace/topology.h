#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "model/workload.h"

namespace yardage {

// The hosts of a Rumen topology file, in its order; nothing if the file's content is of another kind.
std::optional<std::vector<Host>> read_topology(const std::filesystem::path& path);

}  // namespace yardage
