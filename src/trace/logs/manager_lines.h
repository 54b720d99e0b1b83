#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "trace/reading.h"

namespace yardage {

// One entry of a ResourceManager's log.
struct ManagerLine {
  TimeMs local_ms = 0;  // The log has no time zone, so this is its local time read as UTC.
  std::string_view message;
};

// A line as Hadoop wrote it, without a terminal's colours or a web page's no-break spaces. It may lie in `room`.
std::string_view plain_line(std::string_view line, std::string& room);

// Nothing for a line with no time, such as one of a stack trace.
std::optional<ManagerLine> parse_manager_line(std::string_view line);

// Visits the entries of all files in order of time, as those of a rotated log, of a standby or of application
// summaries must be. A file is open only while its entries are due. Each line of a queue's settings is an entry too.
void merge_manager_lines(Reading& reading, const std::function<void(const ManagerLine&)>& visit);

}  // namespace yardage
