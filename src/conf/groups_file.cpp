#include "conf/groups_file.h"

#include <algorithm>
#include <format>
#include <optional>
#include <ranges>
#include <utility>

#include "base/error.h"
#include "base/words.h"

namespace yardage {
namespace {

constexpr std::string_view kRemedy = "Write a line for each user, such as \"ann: etl staff\"";
constexpr std::string_view kCellSeparators = ",;\t|";

// Trimmed and without quotes, empty ones included.
std::vector<std::string_view> cells_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> cells;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    const std::size_t first = std::min(text.find_first_not_of(' ', at), text.size());
    const std::size_t closing =
        text.substr(first).starts_with('"') ? text.find('"', first + 1) : std::string_view::npos;
    const bool quoted = closing != std::string_view::npos;
    at = std::min(text.find_first_of(separators, quoted ? closing : first), text.size());
    cells.push_back(trimmed(quoted ? text.substr(first + 1, closing - first - 1) : text.substr(first, at - first)));
  }
  return cells;
}

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// Which columns of a table hold what.
struct Header {
  std::size_t user = 0;
  std::vector<std::string> names;  // In lower case.

  static std::optional<Header> of(const std::vector<std::string_view>& cells) {
    Header header;
    for (const std::string_view cell : cells) header.names.push_back(lower_case(cell));
    const auto user = std::ranges::find_if(header.names, [](const std::string& name) {
      return std::ranges::contains(split_at("user,users,username,user name,user_name,login,member,members,name", ','),
                                   name);
    });
    header.user = user - header.names.begin();
    const bool has_groups =
        std::ranges::any_of(header.names, [](const std::string& name) { return name.contains("group"); });
    return user != header.names.end() && has_groups ? std::optional(header) : std::nullopt;
  }

  // Further groups may run on past the last heading.
  bool holds_groups(std::size_t column) const {
    return column >= names.size() || names[column].empty() ||
           (names[column].contains("group") && !names[column].ends_with("id"));
  }
  bool holds_list(std::size_t column) const { return column < names.size() && names[column].ends_with('s'); }
};

class Reader {
 public:
  GroupsFile read(const NamedFile& file) && {
    if (trimmed(file.text).starts_with('{') || trimmed(file.text).starts_with('<')) {
      throw InputError(file.path.string(), "is JSON or XML, and not a list of users", kRemedy);
    }
    std::size_t number = 0;
    // Text pasted from a page has spaces that do not break.
    const auto text = std::ranges::to<std::string>(file.text | std::views::split(std::string_view("\u00a0")) |
                                                   std::views::join_with(' '));
    for (const std::string_view line : split_at(text, text.contains('\n') ? '\n' : '\r')) {
      place_ = std::format("{}:{}", file.path.string(), ++number);
      // In /etc/group, a line with + stands for a directory's groups.
      if (!trimmed(line).empty() && !std::string_view("#+").contains(trimmed(line).front())) read_line(line);
    }
    if (read_.table.empty()) throw InputError(file.path.string(), "lists no user's groups", kRemedy);
    return std::move(read_);
  }

 private:
  void read_line(std::string_view line) {
    const std::vector<std::string_view> fields = split_at(trimmed(line), ':');
    if (header_ || (fields.size() == 1 && !line.contains('='))) return read_row(line);
    if (fields.size() == 4 && is_number(fields[2])) {
      read_.lists_members = true;
      for (const std::string_view user : words_of(fields[3], ",")) add(user, fields[0], "");
    } else if (fields.size() > 2) {
      throw InputError(place_, "has more than one colon, and is not a line of /etc/group", kRemedy);
    } else if (fields.size() == 2) {
      add(fields[0], fields[1], fields[1].contains(',') ? "," : " \t");
    } else {
      for (const std::string_view entry : words_of(line, ";")) {
        const std::size_t sign = std::min(entry.find('='), entry.size());
        add(entry.substr(0, sign), entry.substr(std::min(sign + 1, entry.size())), ",");
      }
    }
  }

  void read_row(std::string_view line) {
    const std::size_t separator = line.find_first_of(kCellSeparators);
    const std::vector<std::string_view> cells =
        cells_of(line, separator == std::string_view::npos ? " " : line.substr(separator, 1));
    if (std::optional<Header> header = header_ ? std::nullopt : Header::of(cells)) {
      header_ = std::move(header);
      read_.table.clear();  // What stood above it was a title.
      return;
    }
    const std::size_t user = header_ ? header_->user : 0;
    if (user >= cells.size() || cells[user].empty()) return;
    // A name may hold spaces, as in "domain users", unless its cell is the row's list of groups.
    const bool lone_list = !header_ && cells.size() == 2;
    for (const std::string_view name : words_of(cells[user], ",;")) {
      add(name, "", "");
      for (std::size_t column = 0; column < cells.size(); ++column) {
        if (column == user || (header_ && !header_->holds_groups(column))) continue;
        const bool by_spaces = (lone_list || (header_ && header_->holds_list(column))) &&
                               cells[column].find_first_of(",;") == std::string_view::npos;
        add(name, cells[column], by_spaces ? " " : ",;");
      }
    }
  }

  void add(std::string_view user, std::string_view groups, std::string_view separators) {
    std::vector<std::string>& own = read_.table[checked(trimmed(user))];
    groups = trimmed(groups);
    if (groups.starts_with('[') && groups.ends_with(']')) groups = groups.substr(1, groups.size() - 2);
    for (const std::string_view group : words_of(groups, separators)) add_group(own, checked(group));
  }

  std::string checked(std::string_view name) const {
    if (can_be_mapped(name)) return std::string(name);
    throw InputError(place_, std::format("\"{}\" is not the name of a user or a group", name), kRemedy);
  }

  GroupsFile read_;
  std::optional<Header> header_;
  std::string place_;
};

}  // namespace

GroupsFile read_groups_file(const NamedFile& file) { return Reader().read(file); }

std::vector<std::string_view> words_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> words = cells_of(text, separators);
  std::erase(words, "");
  return words;
}

bool can_be_mapped(std::string_view name) {
  return !name.empty() && name.find_first_of(";=,") == std::string_view::npos && !name.contains("${");
}

void add_group(std::vector<std::string>& groups, std::string_view group) {
  if (!std::ranges::contains(groups, group)) groups.emplace_back(group);
}

}  // namespace yardage
