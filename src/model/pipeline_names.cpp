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
      R"(|(?:\d+[-_ ]?)?(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?)"
      R"(|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)[-_ ]?\d+)"
      R"(|\d+(?:t\d+)?z?|[0-9a-f]{8,})(?:$|[-_ .:/,=#@+\t()\[\]{}]))",
      RE2::Latin1);
  std::array<absl::string_view, 2> groups;
  const bool found = stamp.Match(text, 0, text.size(), RE2::ANCHOR_START, groups.data(), groups.size());
  return found && std::ranges::any_of(groups[1], is_digit) ? groups[1].size() : 0;
}

// A number joined to a word is a stamp only if it is as long as a short date: "load240131", but not "q12".
std::string_view without_joined_stamp(std::string_view word) {
  constexpr std::size_t kShortestDate = 6;
  const std::size_t letters = word.find_last_not_of("0123456789") + 1;
  return word.size() - letters >= kShortestDate ? word.substr(0, letters) : word;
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
    } else if (length = stamp_length(name); length > 0) {
      stamp(name.substr(0, length));
    } else {
      length = std::max<std::size_t>(std::ranges::find_if(name, ends_word) - name.begin(), 1);
      const std::string_view kept = without_joined_stamp(name.substr(0, length));
      const bool closes = kept.size() == 1 && kBrackets.contains(kept[0]) && kBrackets.find(kept[0]) % 2 == 1;
      if (closes && parts.pipeline.ends_with(kBrackets[kBrackets.find(kept[0]) - 1])) {
        parts.pipeline.pop_back();
        parts.pipeline.erase(parts.pipeline.find_last_not_of(kSeparators) + 1);
      } else {
        parts.pipeline += std::format("{}{}", parts.pipeline.empty() || closes ? "" : gap, kept);
      }
      gap = {};
      stamp(name.substr(kept.size(), length - kept.size()));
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
  if (!pattern_) return split_off_stamp(name);
  std::array<absl::string_view, 3> groups;
  const int count = std::min(pattern_->NumberOfCapturingGroups(), 2);
  if (!pattern_->Match(name, 0, name.size(), RE2::UNANCHORED, groups.data(), count + 1)) return split_off_stamp(name);
  const std::string_view pipeline = groups[std::min(count, 1)];
  if (pipeline.empty()) return split_off_stamp(name);
  return {std::string(pipeline), std::string(groups[2]), !groups[2].empty()};
}

}  // namespace yardage
