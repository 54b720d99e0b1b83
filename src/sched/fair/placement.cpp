#include "sched/fair/placement.h"

#include <algorithm>
#include <format>
#include <optional>

#include "base/words.h"

namespace yardage::fair {
namespace {

using Kind = FairRule::Kind;
// Empty if the rule does not apply.
using Choice = OrRefusal<std::optional<std::string>>;

std::string child_of(std::string_view parent, std::string_view name) {
  const std::string clean = without_dots(trimmed(name));
  return parent.empty() ? under_root(clean) : std::format("{}.{}", parent, clean);
}

struct Chooser {
  const Groups& groups;
  const Applicant& applicant;
  const LookUp& look_up;

  Choice apply(const FairRule& rule) const {
    const bool by_group = rule.kind == Kind::kPrimaryGroup || rule.kind == Kind::kSecondaryGroup;
    const std::span<const std::string> own = groups.of(applicant.user);
    if (by_group && (!groups.knows(applicant.user) || (own.empty() && rule.kind == Kind::kPrimaryGroup))) {
      return std::unexpected(std::format(
          "A placement rule needs the groups of {}, and none are known (yardage.groups-file)", applicant.user));
    }
    std::string parent;
    for (const FairRule& inner : rule.parent) {
      Choice above = apply(inner);
      if (!above || !*above) return above;
      if (look_up(**above).leaf) return std::nullopt;
      parent = **above;
    }
    const auto offer = [&](const std::string& path) {
      return rule.create || look_up(path).listed ? Choice(path) : std::nullopt;
    };
    switch (rule.kind) {
      case Kind::kSpecified: {
        const std::string_view name = applicant.queue;
        if (name != trimmed(name) || name.starts_with('.') || name.ends_with('.'))
          return std::unexpected(std::format("'{}' is not a valid queue name", name));
        return name == "default" ? std::nullopt : offer(under_root(name));
      }
      case Kind::kUser:
        return offer(child_of(parent, applicant.user));
      case Kind::kPrimaryGroup:
        return offer(child_of(parent, own.front()));
      case Kind::kSecondaryGroup: {
        const auto group =
            std::ranges::find_if(own, [&](const std::string& name) { return look_up(child_of(parent, name)).listed; });
        return group == own.end() ? std::nullopt : Choice(child_of(parent, *group));
      }
      case Kind::kDefault:
        return offer(rule.queue);
      case Kind::kReject:
        break;
    }
    return std::nullopt;
  }
};

}  // namespace

OrRefusal<std::string> choose_queue(const FairSettings& settings, const Applicant& applicant, const LookUp& look_up) {
  for (const FairRule& rule : settings.rules) {
    Choice choice = Chooser{settings.groups, applicant, look_up}.apply(rule);
    if (!choice) return std::unexpected(choice.error());
    if (*choice) return **choice;
  }
  return std::unexpected(
      std::format("No rule of the queuePlacementPolicy places a job that names the queue '{}'", applicant.queue));
}

bool admits(std::string_view acl, std::string_view user, const Groups& groups) {
  if (trimmed(acl) == "*") return true;
  const std::size_t space = std::min(acl.find(' '), acl.size());
  const auto lists = [](std::string_view list, auto&& matches) {
    return std::ranges::any_of(split_at(list, ','), [&](std::string_view name) { return matches(trimmed(name)); });
  };
  return lists(acl.substr(0, space), [&](std::string_view name) { return name == user; }) ||
         lists(acl.substr(space), [&](std::string_view name) { return std::ranges::contains(groups.of(user), name); });
}

}  // namespace yardage::fair
