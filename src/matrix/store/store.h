#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "matrix/block/partial.h"
#include "matrix/store/budget.h"
#include "matrix/store/raw_file.h"
#include "matrix/store/source.h"

namespace yardage::matrix {

// Where a partial came from. Partials are folded in this order, so results do not depend on which thread was first.
struct Origin {
  std::int64_t task = 0;
  std::int64_t number = 0;

  friend auto operator<=>(const Origin&, const Origin&) = default;
};

// The shuffle of one matrix. It takes partials from any thread, holds them within the budget and spills the rest, and
// then gives the folded blocks. All puts come before any get.
class Store : public Source {
 public:
  Store(Budget& budget, const Grid& grid, const Folding& folding = {})
      : budget_(budget), grid_(grid), folding_(folding) {}
  ~Store() override { budget_.release(held_bytes_); }

  void put(Key key, Partial partial, Origin origin = {});
  bool has(Key key) const { return entries_.contains(key); }
  // For a matrix whose shape is found on the way.
  void set_shape(const Shape& shape) { grid_.shape = shape; }
  // The last row and column in which a partial had a cell.
  Shape extent_of_cells() const { return extent_; }

  Grid grid() const override { return grid_; }
  Block get(Key key) const override;
  std::int64_t bytes() const override { return held_bytes_ + spilled_bytes_; }

 private:
  // Spilled partials form a chain on disk, so the memory for a key does not grow with their number.
  struct Entry {
    std::vector<std::pair<Origin, Partial>> held;
    std::int64_t last_spilled = -1;
  };

  void spill(Key key, const Partial& partial, Origin origin);

  Budget& budget_;
  Grid grid_;
  Folding folding_;
  std::mutex mutex_;
  std::map<Key, Entry> entries_;
  std::optional<RawFile> file_;
  Shape extent_;
  std::int64_t held_bytes_ = 0;
  std::int64_t spilled_bytes_ = 0;
};

}  // namespace yardage::matrix
