#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "conf/properties.h"
#include "model/notes.h"

namespace yardage {

// One rule of queue-mappings or mapping-rule-json.
struct MappingRule {
  enum class Subject : std::uint8_t { kEveryone, kUser, kGroup, kApplication };
  enum class Action : std::uint8_t { kPlace, kReject, kSetDefault };
  enum class Fallback : std::uint8_t { kSkip, kReject, kDefault };  // For a target that cannot take the job.

  Subject subject = Subject::kEveryone;
  std::string matches;
  Action action = Action::kPlace;
  std::string target;  // A path whose parts may be variables, such as root.users.%user.
  bool create = true;
  Fallback fallback = Fallback::kSkip;
  std::string place;  // For an InputError.
};

// Throws InputError for a rule that Hadoop could not read. Targets are checked by `check_mapping_rules`.
std::vector<MappingRule> read_mapping_rules(const Properties& properties, Notes& notes);

// Copies the file that mapping-rule-json-file names into mapping-rule-json, so that a stored scenario does not need it.
void load_mapping_file(Properties& properties);

}  // namespace yardage
