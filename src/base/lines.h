#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/input_file.h"

namespace yardage {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// The lines of a text file, in memory that follows the longest. Throws InputError for one of over 64 MB.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path) : name_(path.string()), file_(path) {}

  // With no line ending, and valid until the next call.
  std::optional<std::string_view> next();
  // Of the last line, as "file:12".
  std::string place() const;
  std::int64_t number() const { return number_; }
  double fraction_read() const { return file_.fraction_read(); }

 private:
  bool refill();

  std::string name_;
  InputFile file_;
  std::string buffer_;
  std::string_view unread_;
  std::int64_t number_ = 0;
  char ending_ = '\n';
};

}  // namespace yardage
