#pragma once

#include <algorithm>
#include <cstdint>
#include <format>
#include <string>

namespace yardage::matrix {

// A block's place in a matrix, counted from 0.
struct Key {
  std::int64_t row = 0;
  std::int64_t col = 0;

  friend auto operator<=>(const Key&, const Key&) = default;
};

struct Shape {
  std::int64_t rows = 0;
  std::int64_t cols = 0;

  Shape transposed() const { return {cols, rows}; }
  double cells() const { return static_cast<double>(rows) * static_cast<double>(cols); }
  std::string text() const { return std::format("{} x {}", rows, cols); }
  friend bool operator==(const Shape&, const Shape&) = default;
};

inline constexpr std::int32_t kUsualBlockSize = 1000;
inline constexpr std::int32_t kMaxBlockSize = 10'000;
inline constexpr std::int64_t kMaxBlocks = 100'000'000;
inline constexpr std::int64_t kMaxExtent = kMaxBlocks * kMaxBlockSize;

// How a matrix is cut into square blocks. Those on the bottom and right edges are smaller.
struct Grid {
  Shape shape;
  std::int32_t side = kUsualBlockSize;

  std::int64_t rows() const { return (shape.rows + side - 1) / side; }
  std::int64_t cols() const { return (shape.cols + side - 1) / side; }
  std::int64_t size() const { return rows() * cols(); }
  bool has_keys_of(const Grid& other) const { return rows() == other.rows() && cols() == other.cols(); }

  // Keys are numbered row by row.
  Key key(std::int64_t number) const { return {number / cols(), number % cols()}; }
  std::int64_t top(Key key) const { return key.row * side; }
  std::int64_t left(Key key) const { return key.col * side; }
  std::int32_t height(Key key) const { return clipped(shape.rows - top(key)); }
  std::int32_t width(Key key) const { return clipped(shape.cols - left(key)); }
  std::int64_t dense_block_bytes() const { return std::int64_t{8} * height({}) * width({}); }

  // Throws InputError if there are too many blocks.
  void require_within_limits(std::string_view place) const;

 private:
  std::int32_t clipped(std::int64_t extent) const {
    return static_cast<std::int32_t>(std::min<std::int64_t>(extent, side));
  }
};

}  // namespace yardage::matrix
