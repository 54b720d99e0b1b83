#pragma once

#include "matrix/block/block.h"
#include "matrix/block/functions.h"

namespace yardage::matrix {

// Whether a result has to keep -0 and +0 apart. If not, more results can be sparse.
enum class Zeros : std::uint8_t { kSigned, kAlike };

Block transform(const UnaryFunction& function, const Block& block);

// An operand of one row or one column is stretched over the other.
Block combine(const BinaryFunction& function, const Block& left, const Block& right, Zeros zeros = Zeros::kSigned);
Block stretch(const Block& block, std::int32_t rows, std::int32_t cols);

// The values of `block` in the places that `sparse` stores.
Values gather(const Block& block, const Block& sparse);

}  // namespace yardage::matrix
