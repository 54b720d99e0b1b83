#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "conf/properties.h"
#include "model/notes.h"

namespace yardage {

struct Workload;

inline constexpr std::string_view kGroupsKey = "hadoop.user.group.static.mapping.overrides";
inline constexpr std::string_view kGroupsFileKey = "yardage.groups-file";

// Which groups each user is in, from Hadoop's static mapping: "ann=etl,staff;bob=adhoc".
class Groups {
 public:
  using Table = std::map<std::string, std::vector<std::string>, std::less<>>;

  Groups() = default;
  // Throws InputError where Hadoop would refuse the mapping.
  explicit Groups(const Properties& properties);

  // The primary group first. Empty for a user with none.
  std::span<const std::string> of(std::string_view user) const;
  // Hadoop's look-up fails for a user that it does not know, and gives no groups for one listed with none.
  bool knows(std::string_view user) const { return table_.contains(user); }
  const Table& table() const { return table_; }

 private:
  Table table_;
};

// Folds the file that yardage.groups-file names, and the groups that the trace gives, into the static mapping, so that
// a stored scenario needs neither. For one user the file wins over the mapping, and the mapping over the trace.
void load_groups(Properties& properties, const Workload& workload, Notes& notes);

}  // namespace yardage
