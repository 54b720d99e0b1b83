#pragma once

#include <filesystem>
#include <string_view>

#include "base/staged_output.h"

namespace yardage {

// A small file that is written now, and takes its place on publish(). Throws InputError if it cannot be written.
class StagedText {
 public:
  StagedText(const std::filesystem::path& target, std::string_view text);
  void publish() { staged_.publish(); }

 private:
  StagedOutput staged_;
};

}  // namespace yardage
