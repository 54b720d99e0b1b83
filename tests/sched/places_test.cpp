#include "sched/places.h"

#include <gtest/gtest.h>

#include <map>

#include "base/random.h"

namespace yardage {
namespace {

TEST(Places, AnswerAsAPlainMapDoesWhateverTheirNumberAndSpread) {
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Random random(seed);
    const std::int64_t spread = std::int64_t{1} << random.between(2, 14);
    Places places;
    std::map<PlaceId, std::int32_t> plain;
    for (std::int64_t step = 1; step <= 300; ++step) {
      // Higher places keep coming, so the filter goes back and forth between exact and shared.
      const auto place = static_cast<PlaceId>(random.below(spread * step / 300 + 1));
      const auto named = plain.lower_bound(place);
      if (named == plain.end() || named->second == 0 || random.chance(0.5)) {
        places.change(std::vector<PlaceChange>{{place, 1}});
        ++plain[place];
      } else if (random.chance(0.5)) {
        places.change(std::vector<PlaceChange>{{named->first, -1}});
        --named->second;
      } else {
        places.consume(named->first);
        if (--named->second == 0) plain.erase(named);
      }
      ASSERT_EQ(places.size(), plain.size());
      for (const auto& [known, count] : plain) {
        ASSERT_EQ(places.wants(known), count > 0) << "seed " << seed;
        ASSERT_TRUE(plain.contains(known + 64) || !places.wants(known + 64)) << "seed " << seed;
      }
    }
  }
}

}  // namespace
}  // namespace yardage
