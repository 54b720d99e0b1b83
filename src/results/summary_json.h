#pragma once

#include <filesystem>
#include <string>

#include "results/summary.h"

namespace yardage {

// Rises when a file or column of the run folder is removed or changes its meaning.
inline constexpr int kRunFormatVersion = 1;

// The content of summary.json, ending with a newline. It holds no path or time of day of the run itself.
std::string summary_json(const Summary& summary);

// Whether the file is the summary.json of a run, of any version.
bool is_run_summary(const std::filesystem::path& file);

}  // namespace yardage
