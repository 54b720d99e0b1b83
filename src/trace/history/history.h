#pragma once

#include <string_view>

// The records that Spark and MapReduce keep of each application's tasks.
namespace yardage {

class Reading;

// `start` is the beginning of a file.
bool is_spark_log(std::string_view start);
bool is_jhist(std::string_view start);

inline constexpr std::string_view kJobConfSuffix = "_conf.xml";

// Each reads all of `reading.files`, several at a time.
void read_spark(Reading& reading);
void read_jhist(Reading& reading);

}  // namespace yardage
