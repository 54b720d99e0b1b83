#pragma once

#include "matrix/files/format.h"

namespace yardage::matrix {

// How one CSV file is written: what its .mtd or the user says, and the rest from its first lines.
struct CsvDialect {
  std::string separator = ",";  // A space stands for any run of spaces and tabs.
  char decimal = 0;             // Zero while no field has shown which it is.
  std::int64_t lines_above = 0;
  std::string header;  // The last of those, which later parts may repeat.
  std::size_t empty_before = 0;
  std::size_t fields_before = 0;  // Those empty columns, and any of row names.
  std::size_t cols = 0;

  // Trimmed and without quotes.
  void split(std::string_view line, std::vector<std::string_view>& fields) const;
  // Nothing if the field is no number, or could be either of two.
  std::optional<double> number(std::string_view field) const;
  // Nothing but separators, as a spreadsheet saves an empty row.
  bool is_empty_row(std::string_view line) const;
};

// It begins with "#", and not with one of a spreadsheet's errors such as #NUM!.
bool is_csv_comment(std::string_view line);

// Throws InputError if the file holds no numbers.
CsvDialect sniff_csv(const MatrixFile& file, Notes& notes);

}  // namespace yardage::matrix
