#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"

namespace yardage {

// Writes RFC 4180 cells, a row at a time. An unknown value is an empty cell.
class CsvWriter {
 public:
  explicit CsvWriter(std::ostream& out) : out_(out) {}

  // Text that a spreadsheet would take for a formula gets an apostrophe in front.
  CsvWriter& text(std::string_view value);
  CsvWriter& integer(std::int64_t value);
  CsvWriter& time(TimeMs value_ms) { return value_ms == kNoTime ? text("") : integer(value_ms); }
  // To four decimal places.
  CsvWriter& real(std::optional<double> value);
  void end_row();

 private:
  std::ostream& out_;
  std::string row_;  // Each cell with a comma after it.
};

}  // namespace yardage
