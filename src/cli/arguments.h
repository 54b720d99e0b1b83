#pragma once

#include <expected>
#include <functional>
#include <string>

#include "cli/progress_line.h"
#include "model/notes.h"

namespace yardage {

inline constexpr int kExitBadInput = 1;
inline constexpr int kExitBadUsage = 2;
inline constexpr int kExitOwnFault = 70;  // EX_SOFTWARE

struct Output {
  std::string text;  // For standard output.
  Notes notes;       // For standard error.
};

// A command with its arguments.
using Action = std::function<Output(ProgressLine&)>;

// After printing help, the version or a usage error, gives the exit status instead.
std::expected<Action, int> parse_arguments(int argc, const char* const* argv);

// To standard error, from any thread.
void say(std::string_view lead, std::string_view message);
void say(const Notes& notes);

}  // namespace yardage
