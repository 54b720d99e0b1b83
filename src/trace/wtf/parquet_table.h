#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace parquet {
class ParquetFileWriter;
}

namespace yardage {

// Writes a Parquet file row by row, with the optional columns and three-level lists of the Workflow Trace Archive.
// Throws InputError if the file cannot be written.
class ParquetTable {
 public:
  enum class Kind : std::uint8_t { kInt32, kInt64, kDouble, kText, kInt64List };
  struct Field {
    std::string name;
    Kind kind;
  };

  ParquetTable(const std::filesystem::path& path, const std::vector<Field>& fields);
  ~ParquetTable();

  // One cell for each field: an integer for any kind of number, text that outlives the table, or a list.
  void add_row(const auto&... cells) {
    auto column = columns_.begin();
    ((column++)->add(cells), ...);
    end_row();
  }
  void close();

 private:
  struct Column {
    Kind kind;
    std::vector<std::int64_t> numbers;
    std::vector<std::string_view> texts;
    std::vector<std::int16_t> definitions;
    std::vector<std::int16_t> repetitions;

    void add(std::int64_t number);
    void add(std::string_view text);
    void add(std::span<const std::int64_t> list);
  };

  void end_row();
  void write_row_group();
  void guarded(const auto& action) const;

  std::string name_;
  std::vector<Column> columns_;
  std::unique_ptr<parquet::ParquetFileWriter> writer_;
};

}  // namespace yardage
