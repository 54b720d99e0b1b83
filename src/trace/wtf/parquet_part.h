#pragma once

#include <ankerl/unordered_dense.h>

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "trace/workflow/task_table.h"

namespace parquet {
class ParquetFileReader;
}

namespace yardage {

// One Parquet file, whose columns are appended to plain vectors whatever their number type.
// Throws InputError if the file is damaged or a column is not of the shape asked for.
class ParquetPart {
 public:
  using Names = ankerl::unordered_dense::set<std::string>;

  explicit ParquetPart(const std::filesystem::path& path);
  ~ParquetPart();

  std::size_t rows() const;
  // The first column with one of these names, whether the file spells it as "user_id" or as "userId".
  std::optional<int> find(std::initializer_list<std::string_view> names) const;

  // Timestamps come as milliseconds. Text, where `names` is given, comes as its place there. Returns the first row that
  // is null, if any.
  std::optional<std::size_t> append(int column, std::vector<std::int64_t>& values, Names* names = nullptr) const;
  std::optional<std::size_t> append(int column, std::vector<double>& values) const;
  // For a column of lists: `ends` gets the size of `values` after each row. Null lists and elements add nothing.
  void append_lists(int column, std::vector<std::int64_t>& values, std::vector<std::uint32_t>& ends,
                    Names* names = nullptr) const;

 private:
  void for_each_batch(int column, bool list, Names* names, const auto& visit) const;
  template <typename T>
  std::optional<std::size_t> append_numbers(int column, std::vector<T>& values, Names* names) const;
  [[noreturn]] void refuse_as_damaged(std::string_view detail) const;

  std::string name_;
  std::unique_ptr<parquet::ParquetFileReader> reader_;
};

}  // namespace yardage
