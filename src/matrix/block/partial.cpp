#include "matrix/block/partial.h"

#include "base/error.h"

namespace yardage::matrix {
namespace {

struct PartialHead {
  double count;
  std::int32_t top;
  std::int32_t left;
  std::int64_t planes;
  std::int64_t cells;
};

struct BlockHead {
  std::int32_t rows;
  std::int32_t cols;
  double fill;
  std::int64_t values;
  std::int64_t sparse;
};

template <typename Item>
void put(std::string& bytes, const Item* items, std::size_t count = 1) {
  if (count > 0) bytes.append(reinterpret_cast<const char*>(items), count * sizeof(Item));
}

template <typename Item>
void take(std::string_view& bytes, Item* items, std::size_t count = 1) {
  check(count <= bytes.size() / sizeof(Item), "the bytes of a partial are whole");
  if (count > 0) bytes.copy(reinterpret_cast<char*>(items), count * sizeof(Item));
  bytes.remove_prefix(count * sizeof(Item));
}

Block take_block(std::string_view& bytes) {
  BlockHead head{};
  take(bytes, &head);
  if (head.values == 0) return {head.rows, head.cols, head.fill};
  Values values(head.values);
  take(bytes, values.data(), head.values);
  if (head.sparse == 0) return {head.rows, head.cols, std::move(values)};
  Pattern pattern{std::vector<std::int32_t>(head.rows + 1), std::vector<std::int32_t>(head.values)};
  take(bytes, pattern.starts.data(), pattern.starts.size());
  take(bytes, pattern.cols.data(), pattern.cols.size());
  return {head.rows, head.cols, std::move(pattern), std::move(values), head.fill};
}

}  // namespace

std::int64_t Partial::bytes() const {
  auto total = static_cast<std::int64_t>(sizeof(Partial) + cells.capacity() * sizeof(Cell));
  for (const Block& plane : planes) total += plane.bytes();
  return total;
}

void append_bytes(const Partial& partial, std::string& bytes) {
  bytes.reserve(bytes.size() + partial.bytes());
  const PartialHead head{partial.count, partial.top, partial.left, std::ssize(partial.planes),
                         std::ssize(partial.cells)};
  put(bytes, &head);
  put(bytes, partial.cells.data(), partial.cells.size());
  for (const Block& block : partial.planes) {
    const BlockHead block_head{block.rows(), block.cols(), block.fill(), std::ssize(block.values()), block.is_sparse()};
    put(bytes, &block_head);
    put(bytes, block.data(), block.values().size());
    if (!block.is_sparse()) continue;
    put(bytes, block.pattern().starts.data(), block.pattern().starts.size());
    put(bytes, block.pattern().cols.data(), block.pattern().cols.size());
  }
}

Partial partial_from_bytes(std::string_view bytes) {
  PartialHead head{};
  take(bytes, &head);
  Partial partial{.cells = std::vector<Cell>(head.cells), .count = head.count, .top = head.top, .left = head.left};
  take(bytes, partial.cells.data(), partial.cells.size());
  while (std::ssize(partial.planes) < head.planes) partial.planes.push_back(take_block(bytes));
  return partial;
}

}  // namespace yardage::matrix
