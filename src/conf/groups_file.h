#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "conf/groups.h"
#include "conf/named_file.h"

namespace yardage {

struct GroupsFile {
  Groups::Table table;         // Never empty.
  bool lists_members = false;  // It is /etc/group, which does not say whose primary group each is.
};

GroupsFile read_groups_file(const NamedFile& file);

// The parts that are not empty, trimmed and without quotes.
std::vector<std::string_view> words_of(std::string_view text, std::string_view separators);
// Whether Hadoop's static mapping can hold this name.
bool can_be_mapped(std::string_view name);
void add_group(std::vector<std::string>& groups, std::string_view group);

}  // namespace yardage
