#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "trace/reading.h"

namespace yardage {

inline constexpr std::int64_t kMaxJsonDepth = 64;

class JsonValue;  // In value.h, which only the files that parse fields include.

// Hands each object of the trace to `read`. If it is malformed or `read` throws BadRecord, the record is rejected with
// its line and the job that `id_key` names. Text taken from the object lasts until `read` returns.
void read_json_records(Reading& reading, std::string_view id_key, const std::function<void(JsonValue&)>& read);

}  // namespace yardage
