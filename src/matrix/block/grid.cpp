#include "matrix/block/grid.h"

#include "base/error.h"
#include "base/words.h"

namespace yardage::matrix {

void Grid::require_within_limits(std::string_view place) const {
  if (std::max(shape.rows, shape.cols) <= kMaxExtent && (cols() == 0 || rows() <= kMaxBlocks / cols())) return;
  throw InputError(
      place,
      std::format("a matrix of {} passes the limit of {} blocks of {}", shape.text(), with_commas(kMaxBlocks), side),
      "Check the size, or raise --block-size");
}

}  // namespace yardage::matrix
