#pragma once

#include <cstdint>
#include <expected>
#include <filesystem>
#include <string>

#include "app/sls_commands.h"

namespace yardage {

inline constexpr int kExitBadInput = 1;
inline constexpr int kExitBadUsage = 2;
inline constexpr int kExitOwnFault = 70;  // EX_SOFTWARE

enum class Command : std::uint8_t { kSimulate, kInspect, kConvert, kSlsRun, kRumenToSls };

struct Arguments {
  Command command = Command::kSimulate;
  SimulateOptions options;  // Every command takes its workload and settings from here.
  bool json = false;
  std::string convert_to;
  std::filesystem::path convert_out;
  SlsOptions sls;
};

// After printing help, the version or a usage error, gives the exit status instead.
std::expected<Arguments, int> parse_arguments(int argc, const char* const* argv);

}  // namespace yardage
