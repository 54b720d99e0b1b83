#pragma once

#include <functional>
#include <map>

#include "matrix/block/grid.h"
#include "matrix/block/partial.h"

// Moving cells to other blocks.
namespace yardage::matrix {

using Emit = std::function<void(Key key, Partial partial)>;

// Cuts a block whose first cell lies at (top, left) into pieces for Fold::kPlace. What falls outside is dropped.
void scatter_block(const Block& block, std::int64_t top, std::int64_t left, const Grid& grid, const Emit& emit);

// Sorts cells, counted from 0 in the whole matrix, into their blocks.
class CellSorter {
 public:
  explicit CellSorter(std::int32_t side) : side_(side) {}

  void add(std::int64_t row, std::int64_t col, double value) {
    const Key key{row / side_, col / side_};
    if (last_ == nullptr || key != last_key_) last_ = &cells_[last_key_ = key];
    last_->push_back({static_cast<std::int32_t>(row % side_), static_cast<std::int32_t>(col % side_), value});
  }
  void flush(const Emit& emit);

 private:
  std::int32_t side_;
  std::map<Key, std::vector<Cell>> cells_;
  Key last_key_;
  std::vector<Cell>* last_ = nullptr;
};

}  // namespace yardage::matrix
