#include "conf/capacity/placement.h"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <ranges>

#include "base/error.h"
#include "base/words.h"

namespace yardage {
namespace {

// Longest first, which is the order in which they are replaced.
constexpr auto kVariables = std::to_array<std::string_view>(
    {"%secondary_group", "%primary_group", "%application", "%specified", "%default", "%user"});

// Java's split leaves out empty parts at the end.
std::vector<std::string_view> parts_of(std::string_view path) {
  return split_at(path.substr(0, path.find_last_not_of('.') + 1), '.');
}

std::string_view parent_of(std::string_view path) { return path.substr(0, path.contains('.') ? path.rfind('.') : 0); }

// A path may start at any queue whose name is unique.
OrRefusal<std::string> from_root(const Catalog& catalog, std::string_view path) {
  const std::string_view first = path.substr(0, path.find('.'));
  return catalog.look_up(first).transform(
      [&](const QueueEntry* queue) { return queue->path + std::string(path.substr(first.size())); });
}

// The full path of a leaf that exists or, if `create`, could be made.
OrRefusal<std::string> resolve(const Catalog& catalog, std::string_view name, bool create) {
  if (std::ranges::contains(split_at(name, '.'), "")) return std::unexpected(std::format("'{}' is not a path", name));
  OrRefusal<std::string> path = from_root(catalog, name);
  if (!path) return path;
  if (const QueueEntry* queue = catalog.find(*path)) {
    return queue->leaf ? path : std::unexpected(std::format("{} is a parent queue", *path));
  }
  const QueueEntry* parent = catalog.find(parent_of(*path));
  const QueueEntry* grandparent = catalog.find(parent_of(parent_of(*path)));
  const bool creatable = parent != nullptr ? parent->creates != Creation::kListed
                                           : grandparent != nullptr && grandparent->creates == Creation::kFlexible;
  return creatable && create ? path : std::unexpected(std::format("{} does not exist, and may not be created", *path));
}

class Mapper {
 public:
  Mapper(const Catalog& catalog, const Applicant& applicant)
      : catalog_(catalog), applicant_(applicant), groups_(catalog.settings().groups.of(applicant.user)) {
    values_ = {{"%user", without_dots(applicant.user)},
               {"%specified", std::string(applicant.queue == "default" ? "" : applicant.queue)},
               {"%application", std::string(applicant.name)},
               {"%default", "root.default"}};
    // For a user with no groups, Hadoop leaves the two variables as plain text.
    if (!groups_.empty()) values_["%primary_group"] = without_dots(groups_.front());
    if (groups_.size() == 1) values_["%secondary_group"] = "";
  }

  OrRefusal<std::optional<std::string>> run() {
    for (std::size_t number = 0; const MappingRule& rule : catalog_.settings().mapping_rules) {
      ++number;
      if (!matches(rule)) continue;
      if (rule.action == MappingRule::Action::kReject)
        return std::unexpected(std::format("Mapping rule {} rejects it", number));
      if (rule.action == MappingRule::Action::kSetDefault) {
        values_["%default"] = in_text(rule.target);
        continue;
      }
      OrRefusal<std::string> path = resolve(catalog_, in_path(rule.target), rule.create);
      if (!path && rule.fallback == MappingRule::Fallback::kSkip) continue;
      if (!path && rule.fallback == MappingRule::Fallback::kDefault)
        path = resolve(catalog_, values_["%default"], false);
      if (path) return *path;
      return std::unexpected(
          std::format("Mapping rule {} cannot place it in {}: {}", number, in_path(rule.target), path.error()));
    }
    return std::nullopt;
  }

 private:
  bool matches(const MappingRule& rule) const {
    switch (rule.subject) {
      case MappingRule::Subject::kEveryone:
        return true;
      case MappingRule::Subject::kUser:
        return in_text(rule.matches) == applicant_.user;
      case MappingRule::Subject::kGroup:
        return std::ranges::contains(groups_, in_text(rule.matches));
      case MappingRule::Subject::kApplication:
        return in_text(rule.matches) == applicant_.name;
    }
    std::unreachable();
  }

  std::string in_text(std::string text) const {
    for (const std::string_view variable : kVariables) {
      const auto value = values_.find(variable);
      if (value == values_.end()) continue;
      text = std::ranges::to<std::string>(text | std::views::split(variable) | std::views::join_with(value->second));
    }
    return text;
  }

  // In a path only whole parts are replaced.
  std::string in_path(std::string_view pattern) const {
    std::string path;
    for (const std::string_view part : parts_of(pattern)) {
      if (const auto value = values_.find(part); value != values_.end()) {
        path += value->second;
      } else if (part == "%secondary_group" && !groups_.empty()) {
        path += secondary_group_under(path);
      } else {
        path += part;
      }
      path += '.';
    }
    path.pop_back();
    return path;
  }

  std::string secondary_group_under(const std::string& prefix) const {
    for (const std::string& group : groups_.subspan(1)) {
      if (catalog_.find(prefix + without_dots(group)) != nullptr) return without_dots(group);
    }
    return "";
  }

  const Catalog& catalog_;
  const Applicant& applicant_;
  std::span<const std::string> groups_;
  std::map<std::string_view, std::string> values_;
};

OrRefusal<void> check_target(const Catalog& catalog, std::string_view target) {
  const std::vector<std::string_view> parts = parts_of(target);
  const auto variable = std::ranges::find_first_of(parts, kVariables);
  if (variable == parts.end()) return resolve(catalog, target, true).transform([](const std::string& /*path*/) {});
  if (variable == parts.begin()) return {};
  const OrRefusal<std::string> fixed = from_root(catalog, target.substr(0, variable->data() - target.data() - 1));
  if (!fixed) return std::unexpected(fixed.error());
  const QueueEntry* queue = catalog.find(*fixed);
  const QueueEntry* parent = catalog.find(parent_of(*fixed));
  if (queue != nullptr ? !queue->leaf : parent != nullptr && parent->creates != Creation::kListed) return {};
  return std::unexpected(std::format("{} is not a parent queue", *fixed));
}

}  // namespace

OrRefusal<std::optional<std::string>> map_to_queue(const Catalog& catalog, const Applicant& applicant) {
  const CapacitySettings& settings = catalog.settings();
  if (settings.mapping_rules.empty() || (applicant.queue != "default" && !settings.mappings_override))
    return std::nullopt;
  return Mapper(catalog, applicant).run();
}

void check_mapping_rules(const Catalog& catalog) {
  for (const MappingRule& rule : catalog.settings().mapping_rules) {
    if (rule.action != MappingRule::Action::kPlace) continue;
    if (const OrRefusal<void> usable = check_target(catalog, rule.target); !usable) {
      throw InputError(rule.place, std::format("a mapping to {} can take no job. {}", rule.target, usable.error()),
                       "Name a leaf queue, or one under a parent that creates its children");
    }
  }
}

}  // namespace yardage
