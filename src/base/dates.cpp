#include "base/dates.h"

#include <chrono>
#include <format>

namespace yardage {
namespace {

namespace chrono = std::chrono;

// Takes one of `marks`, if there are any, and then exactly this many digits. Gives -1 and takes nothing otherwise.
int take_digits(std::string_view& text, std::string_view marks, std::size_t count) {
  const std::size_t first = marks.empty() ? 0 : 1;
  if (text.size() < first + count || (first == 1 && !marks.contains(text[0]))) return -1;
  int number = 0;
  for (const char digit : text.substr(first, count)) {
    if (digit < '0' || digit > '9') return -1;
    number = 10 * number + (digit - '0');
  }
  text.remove_prefix(first + count);
  return number;
}

}  // namespace

TimeMs wall_clock_ms() {
  return chrono::duration_cast<chrono::milliseconds>(chrono::system_clock::now().time_since_epoch()).count();
}

std::string date_text(TimeMs time_ms) {
  return std::format("{:%F %T}", chrono::sys_seconds(chrono::seconds(time_ms / kSecondMs)));
}

std::optional<TimeMs> take_date(std::string_view& text) {
  std::string_view rest = text;
  const bool short_year = rest.size() > 2 && rest[2] == '/';
  const int year = take_digits(rest, "", short_year ? 2 : 4);
  if (year < 0) return std::nullopt;
  const int month = take_digits(rest, "-/", 2);
  const int day = take_digits(rest, "-/", 2);
  const int hour = take_digits(rest, " Tt", 2);
  const int minute = take_digits(rest, ":", 2);
  if (month < 0 || day < 0 || hour < 0 || hour > 23 || minute < 0 || minute > 59) return std::nullopt;
  const auto date = chrono::year(short_year ? 2000 + year : year) / month / day;
  if (!date.ok()) return std::nullopt;
  const int second = std::max(take_digits(rest, ":", 2), 0);
  const int millisecond = std::max(take_digits(rest, ",.", 3), 0);
  text = rest;
  return chrono::sys_days(date).time_since_epoch().count() * kDayMs + hour * kHourMs + minute * kMinuteMs +
         second * kSecondMs + millisecond;
}

}  // namespace yardage
