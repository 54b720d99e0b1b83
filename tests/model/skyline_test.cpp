#include "model/skyline.h"

#include <gtest/gtest.h>

#include "base/random.h"

namespace yardage {
namespace {

TEST(Skyline, AddingBlocksOneByOneOrAtOnceGivesThePlainSum) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    std::vector<Skyline::Block> blocks;
    std::vector<Load> plain(40);
    Skyline stepwise;
    for (std::int64_t count = random.below(12); count > 0; --count) {
      const Skyline::Block& block =
          blocks.emplace_back(random.below(40), random.below(40), Load::of(random.between(-1, 2), random.below(2)));
      stepwise.add(block);
      for (TimeMs time_ms = block.start_ms; time_ms < block.end_ms; ++time_ms) plain[time_ms] += block.load;
    }
    ASSERT_EQ(stepwise, Skyline(blocks)) << seed;
    std::size_t changes = 0;
    for (TimeMs time_ms = 0; time_ms < 40; ++time_ms) {
      ASSERT_EQ(stepwise.at(time_ms), plain[time_ms]) << seed;
      changes += plain[time_ms] != (time_ms == 0 ? Load{} : plain[time_ms - 1]) ? 1 : 0;
    }
    ASSERT_EQ(stepwise.steps().size(), changes) << seed;
  }
}

}  // namespace
}  // namespace yardage
