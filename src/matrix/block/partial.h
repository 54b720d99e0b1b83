#pragma once

#include <string>
#include <string_view>

#include "matrix/block/block.h"

namespace yardage::matrix {

// How the partials of one key become its block, and what their planes hold.
enum class Fold : std::uint8_t {
  kPlace,  // Pieces that do not overlap. The rest is zero.
  kSum,    // The sum, and perhaps its correction.
  kMean,   // The same, divided at the end.
  kProduct,
  kMin,
  kMax,
  kVariance,  // The mean, its correction, and the sum of squared distances from it.
  kIndexMin,  // The extreme, and its column counted from 1.
  kIndexMax,
};

struct Folding {
  Fold fold = Fold::kPlace;
  double count = 1;  // Of the cells behind each mean.
};

// What one task knows of a block. This is what is combined, shuffled and spilled.
struct Partial {
  std::vector<Block> planes;
  std::vector<Cell> cells;  // Instead of planes, for kPlace and kSum.
  double count = 0;         // Of the cells behind each variance.
  std::int32_t top = 0;     // Of a piece for kPlace.
  std::int32_t left = 0;

  static Partial of(Block block) { return {{std::move(block)}}; }
  bool adds_nothing() const { return cells.empty() && (planes.empty() || (planes.size() == 1 && planes[0].is_zero())); }
  std::int64_t bytes() const;
};

// The byte form, for a spill file or another process of the same build. A whole block is a partial of one plane.
void append_bytes(const Partial& partial, std::string& bytes);
Partial partial_from_bytes(std::string_view bytes);

}  // namespace yardage::matrix
