#include "base/error.h"

#include <filesystem>
#include <format>

namespace yardage {

// A remedy may be another message, or a question, and so have its own end.
InputError::InputError(std::string_view place, std::string_view cause, std::string_view remedy)
    : std::runtime_error(std::format("{}: {}. {}{}", place, cause, remedy,
                                     remedy.ends_with('.') || remedy.ends_with('?') ? "" : ".")) {}

void broken_invariant(const char* claim, std::source_location where) {
  throw InvariantError(std::format("expected that {} ({}:{})", claim,
                                   std::filesystem::path(where.file_name()).filename().string(), where.line()));
}

}  // namespace yardage
