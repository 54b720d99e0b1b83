#pragma once

#include <expected>
#include <string>
#include <string_view>

namespace yardage {

// A refusal is a sentence for the user, with no full stop.
template <typename T>
using OrRefusal = std::expected<T, std::string>;

// What placement rules know of a job.
struct Applicant {
  std::string_view queue;  // As the job spells it; "default" if it names none.
  std::string_view user;
  std::string_view name;
};

// A user's or group's name as one part of a queue's path.
inline std::string without_dots(std::string_view name) {
  std::string clean;
  for (const char letter : name) clean += letter == '.' ? "_dot_" : std::string(1, letter);
  return clean;
}

}  // namespace yardage
