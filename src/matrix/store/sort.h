#pragma once

#include <functional>

#include "matrix/store/source.h"
#include "matrix/store/workers.h"

namespace yardage::matrix {

struct Weighted {
  double value = 0;
  double weight = 1;
};

// Visits the rows of a column of values, or of values and weights, in that source's order.
void for_each_weighted(const Source& source, std::int64_t first_block_row, std::int64_t end_block_row,
                       const std::function<void(std::span<const Weighted>)>& visit);

// The same in rising order, with NaN last, in pieces of any length. Runs are sorted on all cores, spilled beyond the
// budget, and merged.
void for_each_sorted(const Source& source, Workers& workers,
                     const std::function<void(std::span<const Weighted>)>& visit);

}  // namespace yardage::matrix
