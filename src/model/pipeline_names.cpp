#include "model/pipeline_names.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <format>

#include "base/error.h"
#include "base/words.h"

namespace yardage {
namespace {

constexpr std::string_view kSeparators = "-_ .:/,=#@+\t";
constexpr std::string_view kBrackets = "()[]{}";
constexpr std::string_view kUnnamed = "unnamed";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// The length of the date or id with which `text` begins, or zero. It is made of whole words.
std::size_t stamp_length(std::string_view text) {
  static const RE2 stamp(
      R"((?i)([0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12})"
      R"(|(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[-_ ,]+)?(?:\d+[-_ ]?)?(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?)"
      R"(|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)[-_ ]?\d+)"
      R"(|\d+(?:t\d+)?z?|[0-9a-f]{8,})(?:$|[-_ .:/,=#@+\t()\[\]{}]))",
      RE2::Latin1);
  std::array<absl::string_view, 2> groups;
  const bool found = stamp.Match(text, 0, text.size(), RE2::ANCHOR_START, groups.data(), groups.size());
  return found && std::ranges::any_of(groups[1], is_digit) ? groups[1].size() : 0;
}

// A short number before a whole date is part of the name, as in "step_2_2024-01-31".
bool is_number_before_date(std::string_view text) {
  static const RE2 number(R"(^\d{1,3}[-_ .](?:\d{4}[-_/.]\d\d?[-_/.]\d|\d{6}))", RE2::Latin1);
  return RE2::PartialMatch(text, number);
}

// Digits joined to the first word of `text` are a stamp only if they are a date, or as long as a short one:
// "load240131" and "load2024-01-31", but not "q12".
std::string_view joined_stamp(std::string_view text) {
  static const RE2 joined(R"(^[^-_ .:/,=#@+\t()\[\]{}]*?(?:(\d{6,})|(\d{4})[-_/.]\d\d?[-_/.]\d))", RE2::Latin1);
  std::string_view digits;
  std::string_view year;
  return !RE2::PartialMatch(text, joined, &digits, &year) ? text.substr(0, 0) : digits.empty() ? year : digits;
}

Recurrence split_off_stamp(std::string_view name) {
  Recurrence parts;
  std::string_view gap;  // What came after the last word that was kept.
  const auto stamp = [&](std::string_view text) {
    if (!text.empty()) parts.stamp += std::format("{}{}", parts.stamp.empty() ? "" : "-", text);
  };
  const auto ends_word = [](char letter) { return kSeparators.contains(letter) || kBrackets.contains(letter); };
  while (!name.empty()) {
    std::size_t length = std::min(name.find_first_not_of(kSeparators), name.size());
    if (length > 0) {
      if (gap.empty()) gap = name.substr(0, length);
    } else if (length = stamp_length(name); length > 0 && !(parts.stamp.empty() && is_number_before_date(name))) {
      stamp(name.substr(0, length));
    } else {
      length = std::max<std::size_t>(std::ranges::find_if(name, ends_word) - name.begin(), 1);
      const std::string_view joined = joined_stamp(name);
      const std::string kept = std::string(name.substr(0, length)).erase(joined.data() - name.data(), joined.size());
      const bool closes = kept.size() == 1 && kBrackets.contains(kept[0]) && kBrackets.find(kept[0]) % 2 == 1;
      if (closes && parts.pipeline.ends_with(kBrackets[kBrackets.find(kept[0]) - 1])) {
        parts.pipeline.pop_back();
        parts.pipeline.erase(parts.pipeline.find_last_not_of(kSeparators) + 1);
      } else {
        parts.pipeline += std::format("{}{}", parts.pipeline.empty() || closes ? "" : gap, kept);
      }
      gap = {};
      stamp(joined);
    }
    name.remove_prefix(length);
  }
  if (parts.pipeline.empty()) parts.pipeline = kUnnamed;
  return parts;
}

}  // namespace

PipelineNames::PipelineNames(std::string_view pattern, std::string_view place) {
  if (pattern.empty()) return;
  pattern_ = std::make_shared<const RE2>(pattern, RE2::Quiet);
  if (!pattern_->ok()) {
    throw InputError(place, std::format("the pattern cannot be read: {}", printable(pattern_->error())),
                     R"(Give a regular expression such as '(\w+)-(\d+)')");
  }
}

Recurrence PipelineNames::of(std::string_view name) const {
  const std::optional<Recurrence> matched = by_pattern(name);
  return matched ? *matched : split_off_stamp(name);
}

std::optional<Recurrence> PipelineNames::by_pattern(std::string_view name) const {
  if (!pattern_) return std::nullopt;
  std::array<absl::string_view, 3> groups;
  const int count = std::min(pattern_->NumberOfCapturingGroups(), 2);
  if (!pattern_->Match(name, 0, name.size(), RE2::UNANCHORED, groups.data(), count + 1)) return std::nullopt;
  const std::string_view pipeline = groups[std::min(count, 1)];
  if (pipeline.empty()) return std::nullopt;
  return Recurrence{std::string(pipeline), std::string(groups[2]), !groups[2].empty()};
}

}  // namespace yardage
