#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "conf/properties.h"

namespace yardage {

// One rule of a queuePlacementPolicy.
struct FairRule {
  enum class Kind : std::uint8_t { kSpecified, kUser, kPrimaryGroup, kSecondaryGroup, kDefault, kReject };

  Kind kind = Kind::kDefault;
  bool create = true;
  std::string queue = "root.default";  // For kDefault.
  std::vector<FairRule> parent;        // At most one: the rule that names the queue above.
};

// The allocation file's rules, or else those that yarn-site.xml implies.
std::vector<FairRule> read_fair_rules(const Properties& properties);

// The name with "root." in front, if it lacks that.
std::string under_root(std::string_view name);

}  // namespace yardage
