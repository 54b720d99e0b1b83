#pragma once

#include "base/excerpt.h"
#include "matrix/files/format.h"

// What the text formats share.
namespace yardage::matrix {

// Lines of one part that are parsed together.
struct Batch {
  struct Line {
    std::size_t end = 0;
    std::int64_t number = 0;
  };

  std::string file;
  std::string text;
  std::vector<Line> lines;
  std::int64_t first = 0;  // How many lines the batches before it had.

  std::string_view line(std::size_t place) const {
    const std::size_t begin = place == 0 ? 0 : lines[place - 1].end;
    return std::string_view(text).substr(begin, lines[place].end - begin);
  }
  std::string place(std::size_t line) const { return std::format("{}:{}", file, lines[line].number); }
};

struct BatchRules {
  // Called for each line in order, on one thread at a time. `part` counts from 0.
  std::function<bool(std::string_view line, std::size_t part, std::int64_t number)> is_data;
  std::int64_t lines_in_step = INT64_MAX;  // No batch reaches across a multiple of this.
};

// Reads the parts once, and parses their batches on all cores. Returns the count of lines of data.
std::int64_t for_each_batch(const Reading& reading, const BatchRules& rules,
                            const std::function<void(const Batch&)>& parse);

// As from_chars, and also with a plus sign, with Fortran's D, or too small for a double.
std::optional<double> parse_real(std::string_view text);
// The shortest that reads back the same, with Java's words for infinity and NaN.
void append_real(double value, std::string& text);

}  // namespace yardage::matrix
