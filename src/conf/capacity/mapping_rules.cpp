#include "conf/capacity/mapping_rules.h"

#include <algorithm>
#include <array>
#include <format>
#include <nlohmann/json.hpp>
#include <spanstream>

#include "base/error.h"
#include "base/words.h"
#include "conf/capacity/keys.h"
#include "conf/named_file.h"

namespace yardage {
namespace {

using Json = nlohmann::json;
using Subject = MappingRule::Subject;
using Fallback = MappingRule::Fallback;

constexpr std::string_view kRulesKey = "yarn.scheduler.queue-placement-rules";

std::vector<std::string> parts_of(std::string_view rule) {
  std::vector<std::string> parts;
  for (const std::string_view part : split_at(rule, ':')) {
    if (!trimmed(part).empty()) parts.emplace_back(trimmed(part));
  }
  return parts;
}

std::vector<MappingRule> read_legacy_rules(const Properties& properties) {
  std::vector<MappingRule> rules;
  const auto read = [&](const std::string& key, bool by_name, std::string_view remedy) {
    for (const std::string& text : properties.get_list(key)) {
      if (text.empty()) continue;
      const std::vector<std::string> parts = parts_of(text);
      if (by_name ? parts.size() != 2 : parts.size() != 3 || (parts[0] != "u" && parts[0] != "g")) {
        throw InputError(properties.place(key), std::format("\"{}\" in {} is not a mapping", text, key), remedy);
      }
      const std::string& source = parts[parts.size() - 2];
      const Subject user = source == "%user" ? Subject::kEveryone : Subject::kUser;
      rules.push_back({.subject = by_name           ? Subject::kApplication
                                  : parts[0] == "g" ? Subject::kGroup
                                                    : user,
                       .matches = source,
                       .target = parts.back(),
                       .fallback = Fallback::kDefault,
                       .place = properties.place(key)});
    }
  };
  read(capacity_key("queue-mappings"), false, "Write u:USER:QUEUE or g:GROUP:QUEUE");
  read(std::format("{}.app-name", kRulesKey), true, "Write NAME:QUEUE");
  return rules;
}

class JsonRuleReader {
 public:
  JsonRuleReader(const Json& rule, std::string place, Notes& notes) : rule_(rule), place_(std::move(place)) {
    if (!rule.is_object())
      throw InputError(place_, "is not an object",
                       R"(Write such as {"type": "user", "matches": "*", "policy": "user"})");
    constexpr auto kFields = std::to_array<std::string_view>(
        {"type", "matches", "policy", "parentQueue", "fallbackResult", "create", "value", "customPlacement"});
    for (const auto& [field, value] : rule.items()) {
      if (std::ranges::contains(kFields, field)) continue;
      const std::string_view meant = closest_spelling(field, kFields);
      notes.warnings.push_back(std::format("{}: Hadoop ignores the field \"{}\".{}", place_, field,
                                           meant.empty() ? "" : std::format(" Did you mean {}?", meant)));
    }
  }

  MappingRule read() const {
    MappingRule rule{
        .matches = needed("matches"), .create = text("create").value_or("true") != "false", .place = place_};
    rule.subject =
        choice<Subject>("type", needed("type"),
                        {{"user", Subject::kUser}, {"group", Subject::kGroup}, {"application", Subject::kApplication}});
    if (rule.matches == "*" && rule.subject == Subject::kGroup) {
      throw InputError(place_, "matches every group, which Hadoop refuses", "Match every user instead");
    }
    if (rule.matches == "*" && rule.subject == Subject::kUser) rule.subject = Subject::kEveryone;
    rule.fallback = choice<Fallback>(
        "fallbackResult", text("fallbackResult").value_or("skip"),
        {{"skip", Fallback::kSkip}, {"reject", Fallback::kReject}, {"placeDefault", Fallback::kDefault}});
    read_policy(rule);
    return rule;
  }

 private:
  void read_policy(MappingRule& rule) const {
    const std::string policy = needed("policy");
    const std::string parent =
        text("parentQueue").transform([](const std::string& path) { return path + "."; }).value_or("");
    rule.target = choice<std::string>("policy", policy,
                                      {{"specified", "%specified"},
                                       {"reject", ""},
                                       {"defaultQueue", "%default"},
                                       {"user", parent + "%user"},
                                       {"primaryGroup", parent + "%primary_group"},
                                       {"secondaryGroup", parent + "%secondary_group"},
                                       {"primaryGroupUser", parent + "%primary_group.%user"},
                                       {"secondaryGroupUser", parent + "%secondary_group.%user"},
                                       {"applicationName", parent + "%application"},
                                       {"setDefaultQueue", ""},
                                       {"custom", ""}});
    if (policy == "defaultQueue") rule.create = false;
    if (policy == "reject") rule.action = MappingRule::Action::kReject;
    if (policy == "custom") rule.target = needed("customPlacement");
    if (policy == "setDefaultQueue") {
      rule.action = MappingRule::Action::kSetDefault;
      rule.target = needed("value");
    }
  }

  std::optional<std::string> text(const char* field) const {
    const auto value = rule_.find(field);
    if (value == rule_.end() || value->is_null()) return std::nullopt;
    if (value->is_structured())
      throw InputError(place_, std::format("\"{}\" is a list or an object", field), "Give one value");
    return value->is_string() ? value->get<std::string>() : value->dump();
  }

  std::string needed(const char* field) const {
    std::string value = text(field).value_or("");
    if (value.empty()) throw InputError(place_, std::format("has no \"{}\"", field), "Add it");
    return value;
  }

  template <typename T>
  T choice(std::string_view field, std::string_view word,
           std::initializer_list<std::pair<std::string_view, T>> choices) const {
    std::vector<std::string> words;
    for (const auto& [known, meaning] : choices) {
      if (known == word) return meaning;
      words.emplace_back(known);
    }
    throw InputError(place_, std::format("\"{}\" is \"{}\"", field, word),
                     "Write one of " + list_some(words, words.size()));
  }

  const Json& rule_;
  std::string place_;
};

std::vector<MappingRule> read_json_rules(const Properties& properties, Notes& notes) {
  const std::string key = capacity_key("mapping-rule-json");
  const std::string text = properties.get(key).value_or("");
  const std::string place = properties.place(key);
  if (text.empty()) {
    notes.warnings.push_back(std::format("{} is json, but no rules are given.", capacity_key("mapping-rule-format")));
    return {};
  }
  Json document;
  try {
    // Hadoop reads the first value and ignores what follows.
    std::ispanstream stream(text);
    stream >> document;
  } catch (const Json::exception& error) {
    const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
    const auto line =
        1 + std::ranges::count(std::string_view(text).substr(0, syntax != nullptr ? syntax->byte : 0), '\n');
    throw InputError(place, std::format("line {} of the mapping rules is not valid JSON", line),
                     "Look there for a comment, a stray comma or a word with no quotes");
  }
  const auto list = document.find("rules");
  if (list == document.end() || !list->is_array()) {
    throw InputError(place, "the mapping rules have no \"rules\" array", R"(Write {"rules": [...]})");
  }
  std::vector<MappingRule> rules;
  for (const Json& rule : *list) {
    rules.push_back(JsonRuleReader(rule, std::format("{}: mapping rule {}", place, rules.size() + 1), notes).read());
  }
  return rules;
}

bool is_json(const Properties& properties) {
  const std::string key = capacity_key("mapping-rule-format");
  const std::string format = properties.get(key).value_or("legacy");
  if (format == "legacy" || format == "json") return format == "json";
  throw InputError(properties.place(key), std::format("{} is \"{}\"", key, format), "Write legacy or json");
}

}  // namespace

std::vector<MappingRule> read_mapping_rules(const Properties& properties, Notes& notes) {
  std::vector<std::string> engines = properties.get_list(kRulesKey);
  std::erase(engines, "");
  const bool by_default = engines.empty();
  const bool named = std::erase(engines, "user-group") + std::erase(engines, "app-name") > 0;
  if (!engines.empty()) {
    notes.warnings.push_back(std::format("{} names classes that are not modelled, so they place no job: {}.", kRulesKey,
                                         list_some(engines)));
  }
  if (!by_default && !named) return {};

  const bool json = is_json(properties);
  for (const std::string_view other :
       {json ? "queue-mappings" : "mapping-rule-json", json ? "" : "mapping-rule-json-file"}) {
    if (other.empty() || properties.get_trimmed(capacity_key(other), "").empty()) continue;
    notes.warnings.push_back(std::format("Hadoop ignores {}, since {} is {}.", capacity_key(other),
                                         capacity_key("mapping-rule-format"), json ? "json" : "legacy"));
  }
  return json ? read_json_rules(properties, notes) : read_legacy_rules(properties);
}

void load_mapping_file(Properties& properties) {
  const std::string inline_key = capacity_key("mapping-rule-json");
  const std::string file_key = capacity_key("mapping-rule-json-file");
  if (!is_json(properties) || !properties.get(inline_key).value_or("").empty() ||
      properties.get(file_key).value_or("").empty())
    return;
  const NamedFile file = read_named_file(properties, file_key);
  if (trimmed(file.text).empty()) throw InputError(file.path.string(), "is empty", R"(Write {"rules": [...]})");
  properties.set(inline_key, file.text, file.path.string());
}

}  // namespace yardage
