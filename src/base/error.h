#pragma once

#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>

namespace yardage {

// Something the user gave us cannot be used. Reads "place: cause. Remedy."
class InputError : public std::runtime_error {
 public:
  // `place` is a file with its line or record, or an option. `cause` has no full stop, and `remedy` needs none.
  InputError(std::string_view place, std::string_view cause, std::string_view remedy);
};

// A fault in Yardage itself.
class InvariantError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

// A long call was asked to stop through its stop token.
class Interrupted : public std::runtime_error {
 public:
  // `left` says what stays of the work.
  explicit Interrupted(const std::string& left = "nothing was written or replaced")
      : std::runtime_error("interrupted; " + left + ".") {}
};

[[noreturn]] void broken_invariant(const char* claim, std::source_location where);

// Stays on in every build.
inline void check(bool holds, const char* claim, std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]] {
    broken_invariant(claim, where);
  }
}

}  // namespace yardage
