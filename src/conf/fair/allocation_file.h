#pragma once

#include <filesystem>

#include "conf/properties.h"
#include "model/notes.h"

namespace yardage {

// Turns a Fair Scheduler allocation file into yardage.fair.* properties, so that -D and stored scenarios reach it as
// they do any other setting. Keys that are set already stay. Throws InputError where Hadoop would refuse its shape;
// values are checked when the properties are read.
void load_allocation_file(const std::filesystem::path& path, Properties& properties, Notes& notes);

}  // namespace yardage
