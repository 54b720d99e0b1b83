#include "conf/fair/resource_text.h"

#include <algorithm>
#include <charconv>
#include <format>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/words.h"

namespace yardage {
namespace {

constexpr auto kLargest = static_cast<double>(kUnbounded);

constexpr std::string_view kDigits = "0123456789";

// Takes digits, perhaps with a decimal point and more of them, and any space after, off the front of `text`.
std::optional<double> take_number(std::string_view& text) {
  std::size_t end = std::min(text.find_first_not_of(kDigits), text.size());
  if (end == 0) return std::nullopt;
  if (text.substr(end).starts_with('.')) end = std::min(text.find_first_not_of(kDigits, end + 1), text.size());
  const std::string digits(text.substr(0, end));
  double number = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc()) return std::nullopt;
  text = trimmed(text.substr(end));
  return number;
}

class AmountParser {
 public:
  AmountParser(const Properties& properties, std::string_view key, const ResourceNames& names)
      : text_(properties.get_trimmed(key, "")), key_(key), place_(properties.place(key)), names_(names) {}

  FairAmount parse(std::int64_t missing) const {
    if (text_.contains('=')) return named(missing);
    const std::string lower = lower_case(text_);
    const std::vector<std::string_view> parts = parts_of(lower);
    FairAmount amount;
    if (!text_.contains('%')) {
      const std::vector<std::string_view> two = parts.size() == 2 ? parts : numbered_words(lower);
      if (two.size() != 2) refuse("it does not hold exactly two amounts");
      amount.absolute = Resources::of(whole(part_with(two, "mb"), "mb"), whole(part_with(two, "vcores"), "vcores"));
    } else if (parts.size() == 1) {
      amount.fractions.emplace().fill(fraction(parts[0], ""));
    } else {
      amount.fractions = {fraction(part_with(parts, "memory"), "memory"), fraction(part_with(parts, "cpu"), "cpu")};
    }
    return amount;
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(place_, std::format("{} is \"{}\", and {}", key_.substr(key_.rfind('.') + 1), text_, cause),
                     R"(Write such as "4096 mb, 2 vcores", "memory-mb=4096, vcores=2" or "50%")");
  }

  static std::vector<std::string_view> parts_of(std::string_view list) {
    while (list.ends_with(',')) list.remove_suffix(1);
    return split_at(list, ',');
  }

  // Each number with the letters that follow it, as in "4096mb 2 vcores".
  static std::vector<std::string_view> numbered_words(std::string_view text) {
    std::vector<std::string_view> words;
    for (std::size_t start = 0; (start = text.find_first_of("-0123456789")) != std::string_view::npos;) {
      const std::size_t letters = std::min(text.find_first_not_of("0123456789. \t\r\n", start + 1), text.size());
      const std::size_t end = std::min(text.find_first_not_of("abcdefghijklmnopqrstuvwxyz", letters), text.size());
      if (end > letters) words.push_back(text.substr(start, end - start));
      text.remove_prefix(end);
    }
    return words;
  }

  std::string_view part_with(const std::vector<std::string_view>& parts, std::string_view word) const {
    const auto part = std::ranges::find_if(parts, [&](std::string_view other) { return other.contains(word); });
    if (part == parts.end()) refuse(std::format("it has no amount in {}", word));
    return trimmed(*part);
  }

  std::int64_t whole(std::string_view part, std::string_view unit) const {
    const std::optional<double> number = take_number(part);
    if (!number || !part.starts_with(unit) || *number >= 0x1p31)
      refuse(std::format("its {} are not from 0 to 2,147,483,647", unit));
    return static_cast<std::int64_t>(*number);
  }

  double fraction(std::string_view part, std::string_view word) const {
    const std::optional<double> number = take_number(part);
    if (!number || !part.starts_with('%') || trimmed(part.substr(1)) != word) refuse("not every part is a percentage");
    return *number / 100;
  }

  FairAmount named(std::int64_t missing) const {
    FairAmount amount{Resources::filled(missing)};
    if (text_.contains('%')) {
      amount.fractions.emplace().fill(1);
    } else if (missing == kUnbounded) {
      amount.absolute[kVcores] = -1;
    }
    for (const std::string_view pair : parts_of(text_)) {
      const std::vector<std::string_view> sides = split_at(pair, '=');
      if (sides.size() != 2) refuse("not every part is a name, = and an amount");
      const std::size_t type = std::ranges::find(names_, trimmed(sides[0])) - names_.begin();
      if (type == names_.size())
        refuse(std::format("{} is none of {}", trimmed(sides[0]), list_some(names_, kMaxResourceTypes)));
      std::string_view value = trimmed(sides[1]);
      if (amount.fractions) {
        (*amount.fractions)[type] = fraction(value, "");
        continue;
      }
      if (value.empty() || value.find_first_not_of(kDigits) != std::string_view::npos)
        refuse(std::format("\"{}\" is not a whole number", value));
      amount.absolute[type] = static_cast<std::int64_t>(std::min(take_number(value).value_or(kLargest), kLargest));
    }
    return amount;
  }

  std::string text_;
  std::string_view key_;
  std::string place_;
  const ResourceNames& names_;
};

}  // namespace

Resources FairAmount::of(const Resources& cluster) const {
  if (!fractions) return absolute;
  Resources amount;
  for (std::size_t type = 0; type < kMaxResourceTypes; ++type) {
    amount[type] =
        static_cast<std::int64_t>(std::min(static_cast<double>(cluster[type]) * (*fractions)[type], kLargest));
  }
  return amount;
}

FairAmount read_fair_amount(const Properties& properties, std::string_view key, const ResourceNames& names,
                            std::int64_t missing) {
  return AmountParser(properties, key, names).parse(missing);
}

}  // namespace yardage
