#pragma once

#include <filesystem>
#include <string_view>

#include "base/progress.h"
#include "model/workload.h"

namespace yardage {

class Reading;

inline constexpr std::string_view kParquetMagic = "PAR1";

// The Workflow Trace Format: a trace's folder, its tasks folder, or one Parquet file of tasks.
void read_wtf(Reading& reading);
Notes write_wtf(const Workload& workload, const std::filesystem::path& folder, const Progress& progress);
// True if the folder holds what write_wtf made and nothing else.
bool is_written_wtf(const std::filesystem::path& folder);

// Whether it has a tasks table, or is one.
bool is_wtf_folder(const std::filesystem::path& folder);

// OpenDC's tasks.parquet, or the folder that holds it. `start` is the first few bytes of the file.
bool is_opendc_table(const std::filesystem::path& file, std::string_view start);
bool is_opendc_folder(const std::filesystem::path& folder);
void read_opendc(Reading& reading);

}  // namespace yardage
