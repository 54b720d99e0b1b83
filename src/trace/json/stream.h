#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string_view>

#include "base/progress.h"

namespace yardage {

inline constexpr std::size_t kMaxRecordBytes = std::size_t{512} << 20;

// A top-level object, or the text that stands where one should.
struct JsonRecord {
  enum class Shape : std::uint8_t {
    kObject,
    kUnclosed,      // Another record begins before this one ends.
    kCutShort,      // The file ends before this record does.
    kStrayText,     // Not an object.
    kUnclosedList,  // The file ends before the list of records does. Has no text.
  };
  Shape shape = Shape::kObject;
  std::string_view text;  // Followed by kJsonPaddingBytes that may be read.
  std::uint64_t line = 0;
  std::int64_t depth = 0;
};

// Visits a file's objects in order, whether they follow one another or stand in an array. A second thread reads ahead,
// and memory stays at two chunks however long the file is. A chunk grows to hold a record larger than `chunk_bytes`.
void stream_json(const std::filesystem::path& path, const Progress& progress,
                 const std::function<void(const JsonRecord&)>& visit, std::size_t chunk_bytes = 2 << 20);

}  // namespace yardage
