#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "conf/properties.h"

namespace yardage {

struct NamedFile {
  std::filesystem::path path;
  std::string text;  // With no byte order mark.
};

// Finds the file that a property names. Site files are copied off their cluster, so it is also looked for beside the
// file that set the property. Throws InputError if it is nowhere.
std::filesystem::path find_named_file(const Properties& properties, std::string_view key);
// Also throws if it passes 64 MB.
NamedFile read_named_file(const Properties& properties, std::string_view key);

}  // namespace yardage
