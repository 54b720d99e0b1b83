#include "conf/groups.h"

#include <algorithm>
#include <format>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/words.h"
#include "conf/groups_file.h"
#include "conf/named_file.h"
#include "model/workload.h"

namespace yardage {
namespace {

void add_groups_of_trace(const Workload& workload, Groups::Table& table, Notes& notes) {
  Groups::Table of_trace;
  std::set<std::pair<NameId, NameId>> seen;
  std::vector<std::string> left_out;
  for (const Job& job : workload.jobs) {
    if (job.group == kNoName || job.user == kNoName || !seen.emplace(job.user, job.group).second) continue;
    const std::string& user = workload.names[job.user];
    const std::string& group = workload.names[job.group];
    if (can_be_mapped(user) && can_be_mapped(group)) {
      add_group(of_trace[user], group);
    } else {
      left_out.push_back(std::format("{} in {}", user, group));
    }
  }
  table.merge(of_trace);
  if (left_out.empty()) return;
  notes.warnings.push_back(
      std::format("Placement rules do not see these groups of the trace, as a name holds one of ; = , or ${{: {}.",
                  list_some(left_out)));
}

}  // namespace

Groups::Groups(const Properties& properties) {
  const std::string mapping = properties.get(kGroupsKey).value_or("");
  for (const std::string_view entry : words_of(mapping, ";")) {
    const std::vector<std::string_view> sides = words_of(entry, "=");
    if (sides.empty() || sides.size() > 2) {
      throw InputError(properties.place(kGroupsKey), std::format("{} holds \"{}\"", kGroupsKey, entry),
                       "Write such as ann=etl,staff;bob=adhoc");
    }
    std::vector<std::string>& groups = table_[std::string(sides[0])];
    groups.clear();
    for (const std::string_view group : words_of(sides.size() == 2 ? sides[1] : "", ",")) add_group(groups, group);
  }
}

std::span<const std::string> Groups::of(std::string_view user) const {
  const auto found = table_.find(user);
  return found == table_.end() ? std::span<const std::string>() : found->second;
}

void load_groups(Properties& properties, const Workload& workload, Notes& notes) {
  Groups::Table table;
  std::string place = properties.place(kGroupsKey);
  if (!properties.get_trimmed(kGroupsFileKey, "").empty()) {
    const NamedFile file = read_named_file(properties, kGroupsFileKey);
    GroupsFile parsed = read_groups_file(file);
    table = std::move(parsed.table);
    place = file.path.string();
    if (std::ranges::none_of(workload.jobs, [&](const Job& job) {
          return table.contains(job.user == kNoName ? "default" : workload.names[job.user]);
        })) {
      notes.warnings.push_back(
          std::format("{} lists none of the trace's users. Its first user is \"{}\".", place, table.begin()->first));
    }
    if (parsed.lists_members) {
      notes.assumptions.push_back(
          std::format("{} names no primary groups, so each user's is the first that lists the user.", place));
    }
  }
  table.merge(Groups::Table(Groups(properties).table()));
  add_groups_of_trace(workload, table, notes);
  if (table.empty()) return;

  std::string mapping;
  for (const auto& [user, groups] : table) {
    mapping += user + "=";
    for (const std::string& group : groups) mapping += (&group == groups.data() ? "" : ",") + group;
    mapping += ';';
  }
  properties.set(kGroupsKey, mapping, place);
}

}  // namespace yardage
