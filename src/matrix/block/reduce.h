#pragma once

#include "matrix/block/partial.h"

namespace yardage::matrix {

// What an aggregate keeps apart.
enum class Each : std::uint8_t { kAll, kRow, kColumn };

// The partial aggregate of one block: 1 x 1, a column with a cell for each row, or a row with one for each column.
// `left` is the block's first column in its matrix, for the row indexes.
Partial reduce(const Block& block, Fold fold, Each each, std::int64_t left = 0);
Partial sum_of_squares(const Block& block, Each each);

}  // namespace yardage::matrix
