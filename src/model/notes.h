#pragma once

#include <string>
#include <vector>

namespace yardage {

// What the user must be told beside the results. Each entry is one or two whole sentences.
struct Notes {
  std::vector<std::string> warnings;     // Something was left out, ignored or looks wrong.
  std::vector<std::string> assumptions;  // A value that no input gave.

  void append(const Notes& other) {
    warnings.insert(warnings.end(), other.warnings.begin(), other.warnings.end());
    assumptions.insert(assumptions.end(), other.assumptions.begin(), other.assumptions.end());
  }
};

}  // namespace yardage
