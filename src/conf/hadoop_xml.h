#pragma once

#include <filesystem>
#include <span>

#include "conf/properties.h"
#include "model/notes.h"

namespace yardage {

// Adds one of Hadoop's XML files, with the local files that it includes, to `properties`.
void read_hadoop_xml(const std::filesystem::path& file, Properties& properties, Notes& notes);

// Reads files and configuration folders in order, so that later values win unless earlier ones are final. Of a folder
// it reads what a ResourceManager and SLS would.
Properties read_site_files(std::span<const std::filesystem::path> paths, Notes& notes);

}  // namespace yardage
