#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "matrix/block/grid.h"

namespace yardage::matrix {

// What is said about a matrix file, by its .mtd or by the user. The keys are the .mtd's own, with a few more.
struct Meta {
  std::optional<std::string> format;
  std::optional<std::int64_t> rows;
  std::optional<std::int64_t> cols;
  std::optional<std::int64_t> rows_in_block;
  std::optional<std::int64_t> cols_in_block;
  std::optional<std::int64_t> nnz;
  std::optional<bool> header;
  std::optional<std::string> sep;
  std::optional<bool> fill;
  std::optional<double> empty_value;  // "default"
  std::optional<char> decimal;
  std::optional<std::int64_t> parts;  // To write a folder of that many.

  // Throws InputError at `place` for an unknown key or a bad value.
  void set(std::string_view key, std::string_view value, std::string_view place);
  std::optional<Shape> shape() const { return rows && cols ? std::optional(Shape{*rows, *cols}) : std::nullopt; }
};

// One key and value for Meta::set.
struct MetaSetting {
  std::string key;
  std::string value;
  std::string place;
};

// A matrix file as a user names it.
struct FileName {
  std::filesystem::path path;
  std::vector<MetaSetting> settings;
};

std::filesystem::path meta_path(const std::filesystem::path& matrix);
// Empty if there is no such file.
Meta read_meta(const std::filesystem::path& matrix);
std::string meta_text(const Meta& meta);

}  // namespace yardage::matrix
