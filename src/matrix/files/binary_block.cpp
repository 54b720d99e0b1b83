#include "matrix/files/binary_block.h"

#include <format>
#include <utility>

#include "base/error.h"
#include "matrix/block/vectorised.h"

namespace yardage::matrix {
namespace {

constexpr std::string_view kDamaged = "The file is damaged, or its records are compressed";

std::int64_t ultra_sparse_cell_bytes(std::int32_t cols) { return cols == 1 ? 12 : 16; }

}  // namespace

std::int64_t BlockHead::body_bytes() const {
  if (kind == kUltraSparse) return stored * ultra_sparse_cell_bytes(cols);
  return kind == kSparse ? std::int64_t{4} * rows + 12 * stored : 8 * stored;
}

BlockHead read_block_head(std::string_view start, std::int64_t length, std::string_view place) {
  std::string bytes(start);
  bytes.resize(BlockHead::kMostBytes);
  const auto kind = static_cast<std::uint8_t>(bytes[8]);
  if (kind > BlockHead::kDense) {
    throw InputError(place, std::format("a block is of kind {}, which is not supported", kind),
                     "Write it without deduplication or compression");
  }
  BlockHead head{big_endian_at<std::int32_t>(bytes.data()), big_endian_at<std::int32_t>(&bytes[4]),
                 BlockHead::Kind(kind)};
  const std::int64_t cells = std::int64_t{head.rows} * head.cols;
  head.stored = kind == BlockHead::kEmpty   ? 0
                : kind == BlockHead::kDense ? cells
                                            : big_endian_at<std::int32_t>(&bytes[9]);
  if (head.rows < 0 || head.cols < 0 || head.stored < 0 || head.stored > std::min(cells, length) ||
      head.head_bytes() + head.body_bytes() != length) {
    throw InputError(place,
                     std::format("a block of {} x {} with {} cells does not take the record's {} bytes", head.rows,
                                 head.cols, head.stored, length),
                     kDamaged);
  }
  return head;
}

Block read_sparse_body(const BlockHead& head, std::string_view body, std::string_view place) {
  const auto require = [&](bool holds) {
    if (!holds) throw InputError(place, "a cell lies outside its block, or cells are out of order", kDamaged);
  };
  const char* next = body.data();
  const auto take_integer = [&] { return big_endian_at<std::int32_t>(std::exchange(next, next + 4)); };
  const auto take_double = [&] { return big_endian_at<double>(std::exchange(next, next + 8)); };
  if (head.kind != BlockHead::kSparse) {
    std::vector<Cell> cells(head.stored);
    for (Cell& cell : cells) {
      cell = {take_integer(), head.cols == 1 ? 0 : take_integer(), take_double()};
      require(cell.row >= 0 && cell.row < head.rows && cell.col >= 0 && cell.col < head.cols);
    }
    return Block::from_cells(head.rows, head.cols, cells);
  }
  Pattern pattern{std::vector<std::int32_t>(head.rows + 1), std::vector<std::int32_t>(head.stored)};
  const Values values(head.stored);
  std::int32_t at = 0;
  for (std::int32_t row = 0; row < head.rows; pattern.starts[++row] = at) {
    const std::int32_t count = take_integer();
    require(count >= 0 && count <= head.stored - at);
    for (std::int32_t col = -1, end = at + count; at < end; ++at) {
      const std::int32_t before = std::exchange(col, take_integer());
      require(col > before && col < head.cols);
      pattern.cols[at] = col;
      values[at] = take_double();
    }
  }
  require(at == head.stored);
  return {head.rows, head.cols, std::move(pattern), values};
}

YARDAGE_VECTORISED void swap_bytes(std::span<double> values) {
  for (double& value : values) value = std::bit_cast<double>(std::byteswap(std::bit_cast<std::uint64_t>(value)));
}

void append_block(const Block& block, std::string& bytes) {
  const std::int64_t nonzeros = block.nonzeros();
  BlockHead head{block.rows(), block.cols(),
                 nonzeros == 0             ? BlockHead::kEmpty
                 : nonzeros < block.rows() ? BlockHead::kUltraSparse
                                           : BlockHead::kSparse,
                 nonzeros};
  if (nonzeros > 0 && (5 * nonzeros >= 2 * block.cells() || 4 + head.body_bytes() >= 8 * block.cells()))
    head.kind = BlockHead::kDense;
  append_big_endian(bytes, head.rows);
  append_big_endian(bytes, head.cols);
  bytes += static_cast<char>(head.kind);
  if (head.kind == BlockHead::kEmpty) return;
  if (head.kind == BlockHead::kDense) {
    const Values values = block.dense_copy();
    swap_bytes(values.span());
    bytes.append(reinterpret_cast<const char*>(values.data()), 8 * values.size());
    return;
  }
  append_big_endian(bytes, static_cast<std::int32_t>(nonzeros));
  const Block sparse = block.without_zeros();
  const auto& [starts, cols] = sparse.pattern();
  const bool by_rows = head.kind == BlockHead::kSparse;
  bytes.reserve(bytes.size() + head.body_bytes());
  for (std::int32_t row = 0; row < head.rows; ++row) {
    if (by_rows) append_big_endian(bytes, starts[row + 1] - starts[row]);
    for (std::int32_t at = starts[row]; at < starts[row + 1]; ++at) {
      if (!by_rows) append_big_endian(bytes, row);
      if (by_rows || head.cols > 1) append_big_endian(bytes, cols[at]);
      append_big_endian(bytes, sparse.data()[at]);
    }
  }
}

}  // namespace yardage::matrix
