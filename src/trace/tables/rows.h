#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/lines.h"
#include "trace/reading.h"

namespace yardage {

using Cells = std::vector<std::string>;

// The cells of a line, trimmed and without their quotes or any empty ones at the end. A space stands for any run of
// spaces and tabs.
Cells split_cells(std::string_view line, char separator);
// The first of tab, semicolon, comma and bar that occurs most often outside quotes; a space if there is none.
char likely_separator(std::string_view line);
// The first few lines of a file's beginning that are not blank, passing over those that begin with a comment mark.
std::vector<std::string_view> first_lines(std::string_view head, std::string_view comment_marks = "");
// Lower case, with only letters and digits.
std::string plain_heading(std::string_view heading);
// Such as "Total", with which a spreadsheet's row of sums begins.
bool is_totals_label(std::string_view cell);

// Calls `read` with each row that is not blank; a quoted cell may span lines. If that throws BadRecord, the row is
// rejected with its line.
void for_each_row(Reading& reading, const std::function<void(std::string_view row, std::int64_t line)>& read);

// A cell's number, which may be negative. Throws BadRecord, naming the column, if it has none within that size.
double number_in_cell(const Cells& cells, std::size_t place, std::string_view column, double most);

}  // namespace yardage
