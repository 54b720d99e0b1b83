#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "matrix/block/block.h"

// The bytes of SystemML's MatrixBlock.
namespace yardage::matrix {

template <typename Number>
using BitsOf = std::conditional_t<sizeof(Number) == 8, std::uint64_t, std::uint32_t>;

template <typename Number>
Number big_endian_at(const char* bytes) {
  BitsOf<Number> bits = 0;
  std::memcpy(&bits, bytes, sizeof bits);
  return std::bit_cast<Number>(std::byteswap(bits));
}

template <typename Number>
Number big_endian(std::string_view bytes) {
  return big_endian_at<Number>(&bytes.front());
}

template <typename Number>
void append_big_endian(std::string& bytes, Number number) {
  const BitsOf<Number> bits = std::byteswap(std::bit_cast<BitsOf<Number>>(number));
  bytes.append(reinterpret_cast<const char*>(&bits), sizeof bits);
}

// The first bytes of a MatrixBlock, which say what follows.
struct BlockHead {
  enum Kind : std::uint8_t { kEmpty, kUltraSparse, kSparse, kDense };
  static constexpr std::int64_t kMostBytes = 13;

  std::int32_t rows = 0;
  std::int32_t cols = 0;
  Kind kind = kEmpty;
  std::int64_t stored = 0;  // Cells.

  std::int64_t head_bytes() const { return kind == kEmpty || kind == kDense ? 9 : kMostBytes; }
  std::int64_t body_bytes() const;
};

// Both throw InputError at `place`. `length` is that of the whole value.
BlockHead read_block_head(std::string_view start, std::int64_t length, std::string_view place);
Block read_sparse_body(const BlockHead& head, std::string_view body, std::string_view place);
// To or from big-endian.
void swap_bytes(std::span<double> values);

// In the smallest kind, by SystemML's rule.
void append_block(const Block& block, std::string& bytes);

}  // namespace yardage::matrix
