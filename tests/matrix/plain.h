#pragma once

#include <cmath>

#include "base/random.h"
#include "matrix/block/scatter.h"
#include "matrix/store/store.h"
#include "support/files.h"

// A matrix with no blocks, as the twin of the engine.
namespace yardage::matrix {

struct Plain {
  Shape shape;
  std::vector<double> cells = std::vector<double>(shape.rows * shape.cols);

  // A single row or column stands for all.
  double operator()(std::int64_t row, std::int64_t col) const {
    return cells[row % shape.rows * shape.cols + col % shape.cols];
  }
};

template <typename Cell>
Plain plain_of(const Shape& shape, const Cell& cell) {
  Plain plain{shape};
  for (std::int64_t at = 0; at < std::ssize(plain.cells); ++at)
    plain.cells[at] = cell(at / shape.cols, at % shape.cols);
  return plain;
}

inline Plain plain_of(const Source& source) {
  const Grid grid = source.grid();
  Plain plain{grid.shape};
  for (std::int64_t number = 0; number < grid.size(); ++number) {
    const Key key = grid.key(number);
    source.get(key).dense().for_each_stored([&](std::int32_t row, std::int32_t col, double value) {
      plain.cells[(grid.top(key) + row) * grid.shape.cols + grid.left(key) + col] = value;
    });
  }
  return plain;
}

// Small whole numbers, so that most results are exact, and now and then a NaN or an infinity.
inline Plain random_plain(Random& random, const Shape& shape, double share_set, double share_special = 0) {
  return plain_of(shape, [&](std::int64_t /*row*/, std::int64_t /*col*/) {
    if (random.chance(share_special)) return random.chance(0.5) ? std::nan("") : HUGE_VAL;
    return random.chance(share_set) ? static_cast<double>(random.between(-4, 4)) : 0.0;
  });
}

// Each block is dense or sparse by its own key.
inline Block block_of(const Plain& plain, const Grid& grid, Key key) {
  const Plain part = plain_of({grid.height(key), grid.width(key)}, [&](std::int64_t row, std::int64_t col) {
    return plain(grid.top(key) + row, grid.left(key) + col);
  });
  const Block dense(grid.height(key), grid.width(key), Values(part.cells));
  return Random(key.row * 1000 + key.col + grid.side).chance(0.5) ? dense : dense.without_zeros();
}

inline ::testing::AssertionResult is_close(const Plain& found, const Plain& expected) {
  if (found.shape != expected.shape)
    return ::testing::AssertionFailure() << found.shape.text() << ", not " << expected.shape.text();
  for (std::size_t at = 0; at < found.cells.size(); ++at) {
    const double one = found.cells[at];
    const double other = expected.cells[at];
    if (one == other || (std::isnan(one) && std::isnan(other)) ||
        (std::isfinite(other) && std::abs(one - other) <= 1e-9 * (1 + std::abs(other))))
      continue;
    return ::testing::AssertionFailure() << "cell " << at << " is " << one << ", not " << other;
  }
  return ::testing::AssertionSuccess();
}

}  // namespace yardage::matrix
