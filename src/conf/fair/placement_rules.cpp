#include "conf/fair/placement_rules.h"

#include <algorithm>
#include <optional>

#include "base/error.h"
#include "base/words.h"
#include "conf/fair/keys.h"

namespace yardage {
namespace {

using Kind = FairRule::Kind;

constexpr auto kNames = std::to_array<std::string_view>(
    {"specified", "user", "primaryGroup", "secondaryGroupExistingQueue", "default", "reject", "nestedUserQueue"});

FairRule read_rule(const Properties& properties, const std::string& key) {
  const std::string name = properties.get(key).value_or("");
  const auto known = std::ranges::find(kNames, name);
  if (known == kNames.end()) {
    const std::string_view meant = closest_spelling(name, kNames);
    throw InputError(properties.place(key), std::format("there is no placement rule \"{}\"", name),
                     meant.empty() ? "See docs/fair-scheduler.md for the rules" : std::format("Try {}", meant));
  }
  FairRule rule{name == "nestedUserQueue" ? Kind::kUser : static_cast<Kind>(known - kNames.begin())};
  const std::string create = lower_case(properties.get(key + ".create").value_or(""));
  rule.create = create.empty() || create == "true";
  const std::string queue = properties.get(key + ".queue").value_or("");
  if (!queue.empty() && queue == trimmed(queue) && !queue.starts_with('.') && !queue.ends_with('.'))
    rule.queue = under_root(queue);
  return rule;
}

void read_parent(const Properties& properties, const std::string& key, FairRule& rule) {
  const std::string parent_key = key + ".parent";
  const auto refuse = [&](std::string_view cause, std::string_view remedy) {
    throw InputError(properties.place(key), std::format("the rule {} {}", *properties.get(key), cause), remedy);
  };
  if (!properties.contains(parent_key)) {
    if (properties.get(key) == "nestedUserQueue")
      refuse("has no rule inside it", "Add one that names the parent queue");
    return;
  }
  const FairRule& parent = rule.parent.emplace_back(read_rule(properties, parent_key));
  const bool nests = rule.kind == Kind::kUser || rule.kind == Kind::kPrimaryGroup || rule.kind == Kind::kSecondaryGroup;
  if (!nests || parent.kind == rule.kind || parent.kind == Kind::kReject ||
      properties.get(parent_key) == "nestedUserQueue") {
    refuse(std::format("cannot have {} inside it", *properties.get(parent_key)), "Remove the inner rule");
  }
}

// Whether Hadoop takes it that no job gets past this rule.
bool is_terminal(const FairRule& rule) {
  if (rule.kind == Kind::kReject) return true;
  return rule.kind != Kind::kSpecified && rule.kind != Kind::kSecondaryGroup && rule.create &&
         std::ranges::all_of(rule.parent, is_terminal);
}

std::vector<FairRule> implied_rules(const Properties& properties) {
  const bool create = properties.get_bool("yarn.scheduler.fair.allow-undeclared-pools", true);
  std::vector<FairRule> rules = {{Kind::kSpecified, create}};
  if (properties.get_bool("yarn.scheduler.fair.user-as-default-queue", true)) rules.push_back({Kind::kUser, create});
  if (!is_terminal(rules.back())) rules.push_back({Kind::kDefault});
  return rules;
}

}  // namespace

std::string under_root(std::string_view name) {
  return name == "root" || name.starts_with("root.") ? std::string(name) : std::format("root.{}", name);
}

std::vector<FairRule> read_fair_rules(const Properties& properties) {
  std::vector<FairRule> rules;
  const auto key_of = [](std::size_t number) { return fair_key("rule", std::to_string(number)); };
  for (std::string key = key_of(1); properties.contains(key); key = key_of(rules.size() + 1)) {
    if (!rules.empty() && is_terminal(rules.back())) {
      throw InputError(properties.place(key), "no job can reach this placement rule, which Hadoop refuses",
                       R"(Remove it, or give the rule before it create="false")");
    }
    read_parent(properties, key, rules.emplace_back(read_rule(properties, key)));
  }
  if (rules.empty()) return implied_rules(properties);
  if (!is_terminal(rules.back())) {
    throw InputError(properties.place(key_of(rules.size())),
                     "a job could get past this last placement rule, which Hadoop refuses",
                     "End with the rule default or reject");
  }
  return rules;
}

}  // namespace yardage
