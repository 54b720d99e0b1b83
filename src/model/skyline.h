#pragma once

#include <span>
#include <vector>

#include "base/time.h"
#include "model/resources.h"

namespace yardage {

// Memory and vcores, which are all that Hadoop plans.
using Load = Amounts<2>;

// A load over time. It is zero before its first step and from its last on, and no step repeats the one before.
class Skyline {
 public:
  struct Step {
    TimeMs time_ms = 0;
    Load load;

    friend bool operator==(const Step&, const Step&) = default;
  };
  struct Block {
    TimeMs start_ms = 0;
    TimeMs end_ms = 0;
    Load load;

    friend bool operator==(const Block&, const Block&) = default;
  };

  Skyline() = default;
  // The sum of blocks in any order.
  explicit Skyline(std::span<const Block> blocks);

  std::span<const Step> steps() const { return steps_; }
  bool empty() const { return steps_.empty(); }
  TimeMs start_ms() const { return empty() ? 0 : steps_.front().time_ms; }
  TimeMs end_ms() const { return empty() ? 0 : steps_.back().time_ms; }

  Load at(TimeMs time_ms) const;
  // The first step after this time, or kNever.
  TimeMs next_step_ms(TimeMs time_ms) const;
  // They tile the span, with those of no load.
  std::vector<Block> blocks(TimeMs start_ms, TimeMs end_ms) const;
  std::vector<Block> blocks() const { return blocks(start_ms(), end_ms()); }
  // Of each resource by itself.
  Load peak() const;
  double resource_seconds(std::size_t type) const;

  // Takes time in proportion to the steps from the block's start on.
  void add(const Block& block);

  friend bool operator==(const Skyline&, const Skyline&) = default;

 private:
  std::size_t first_after(TimeMs time_ms) const;
  std::size_t split_at(TimeMs time_ms);

  std::vector<Step> steps_;
};

}  // namespace yardage
