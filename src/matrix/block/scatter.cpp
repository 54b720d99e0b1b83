#include "matrix/block/scatter.h"

namespace yardage::matrix {

void scatter_block(const Block& block, std::int64_t top, std::int64_t left, const Grid& grid, const Emit& emit) {
  if (block.is_zero()) return;
  const std::int64_t bottom = std::min(top + block.rows(), grid.shape.rows);
  const std::int64_t right = std::min(left + block.cols(), grid.shape.cols);
  const auto small = [](std::int64_t number) { return static_cast<std::int32_t>(number); };
  const auto next_edge = [&](std::int64_t from, std::int64_t end) {
    return std::min((from / grid.side + 1) * grid.side, end);
  };
  for (std::int64_t row = std::max<std::int64_t>(top, 0); row < bottom; row = next_edge(row, bottom)) {
    for (std::int64_t col = std::max<std::int64_t>(left, 0); col < right; col = next_edge(col, right)) {
      const Block piece = block.slice(small(row - top), small(col - left), small(next_edge(row, bottom) - row),
                                      small(next_edge(col, right) - col));
      emit({row / grid.side, col / grid.side},
           {.planes = {piece}, .top = small(row % grid.side), .left = small(col % grid.side)});
    }
  }
}

void CellSorter::flush(const Emit& emit) {
  for (auto& [key, cells] : cells_) emit(key, {.cells = std::move(cells)});
  cells_.clear();
  last_ = nullptr;
}

}  // namespace yardage::matrix
