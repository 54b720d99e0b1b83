#include "conf/groups.h"

#include <algorithm>
#include <format>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/words.h"
#include "conf/named_file.h"
#include "model/workload.h"

namespace yardage {
namespace {

// The parts that are not empty, trimmed and without quotes.
std::vector<std::string_view> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words;
  while (!text.empty()) {
    text = trimmed(text);
    const std::size_t closing = text.starts_with('"') ? text.find('"', 1) : std::string_view::npos;
    const bool quoted = closing != std::string_view::npos;
    const std::size_t end = quoted ? closing : std::min(text.find_first_of(separators), text.size());
    const std::string_view word = trimmed(text.substr(0, end).substr(quoted ? 1 : 0));
    if (!word.empty()) words.push_back(word);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return words;
}

// The static mapping has no way to write these.
bool can_be_mapped(std::string_view name) {
  return !name.empty() && name.find_first_of(";=,") == std::string_view::npos && !name.contains("${");
}

void add_group(std::vector<std::string>& groups, std::string_view group) {
  if (!std::ranges::contains(groups, group)) groups.emplace_back(group);
}

class GroupsFile {
 public:
  explicit GroupsFile(const NamedFile& file) {
    std::size_t number = 0;
    for (const std::string_view line : split_at(file.text, '\n')) {
      place_ = std::format("{}:{}", file.path.string(), ++number);
      if (!trimmed(line).empty() && !trimmed(line).starts_with('#')) read_line(trimmed(line));
    }
    if (table.empty()) throw InputError(file.path.string(), "lists no user's groups", kRemedy);
  }

  Groups::Table table;
  bool lists_members = false;  // It is /etc/group, which does not say whose primary group each is.

 private:
  static constexpr std::string_view kRemedy = "Write a line for each user, such as \"ann: etl staff\"";

  void read_line(std::string_view line) {
    const std::vector<std::string_view> fields = split_at(line, ':');
    if (fields.size() == 4 && !fields[2].empty() && fields[2].find_first_not_of("0123456789") == std::string::npos) {
      lists_members = true;
      for (const std::string_view user : words_of(fields[3], ",")) add(user, trimmed(fields[0]));
      return;
    }
    if (fields.size() > 2)
      throw InputError(place_, "has more than one colon, and is not a line of /etc/group", kRemedy);
    if (fields.size() == 2) return add_user(fields[0], fields[1], fields[1].contains(',') ? "," : " \t");
    if (line.contains('=')) {
      for (const std::string_view entry : words_of(line, ";")) {
        const std::size_t sign = std::min(entry.find('='), entry.size());
        add_user(entry.substr(0, sign), entry.substr(std::min(sign + 1, entry.size())), ",");
      }
      return;
    }
    read_row(words_of(line, line.find_first_of(",;\t") == std::string_view::npos ? " " : ",;\t"));
  }

  // A user, then a group in each further cell, or several in a quoted one.
  void read_row(const std::vector<std::string_view>& cells) {
    if (cells.empty()) return;
    const bool is_header = table.empty() && cells.size() > 1 && lower_case(cells[0]).starts_with("user") &&
                           (lower_case(cells[1]).ends_with("group") || lower_case(cells[1]).ends_with("groups"));
    if (is_header) return;
    add_user(cells[0], "", ",");
    for (const std::string_view cell : std::span(cells).subspan(1)) add_user(cells[0], cell, ",;");
  }

  void add_user(std::string_view user, std::string_view groups, std::string_view separators) {
    table.try_emplace(checked(trimmed(user)));
    for (const std::string_view group : words_of(groups, separators)) add(trimmed(user), group);
  }

  void add(std::string_view user, std::string_view group) { add_group(table[checked(user)], checked(group)); }

  std::string checked(std::string_view name) const {
    if (can_be_mapped(name)) return std::string(name);
    throw InputError(place_, std::format("\"{}\" is not the name of a user or a group", name), kRemedy);
  }

  std::string place_;
};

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
    GroupsFile parsed(file);
    table = std::move(parsed.table);
    place = file.path.string();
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
