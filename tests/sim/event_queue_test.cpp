#include "sim/event_queue.h"

#include <gtest/gtest.h>

#include <set>

#include "base/random.h"

namespace yardage {
namespace {

TEST(EventQueue, GivesEventsInTheOrderOfASortedSet) {
  Random random(1);
  EventQueue queue;
  std::multiset<Event> plain;
  TimeMs now_ms = 0;
  for (int step = 0; step < 200'000; ++step) {
    if (plain.empty() || random.chance(0.45)) {
      const TimeMs ahead_ms = random.below(TimeMs{1} << random.below(26));
      const Event event(now_ms + ahead_ms, static_cast<Event::Kind>(random.between(1, 6)), random.below(3),
                        random.below(3));
      queue.push(event);
      plain.insert(event);
      continue;
    }
    const Event first = queue.top();
    ASSERT_LE(first, *plain.begin());
    now_ms = std::max(now_ms, first.time_ms());
    if (first.kind() == Event::Kind::kRefill) {
      queue.refill();
    } else {
      ASSERT_EQ(first, plain.extract(plain.begin()).value());
      queue.pop();
    }
    ASSERT_EQ(queue.empty(), plain.empty());
  }
}

}  // namespace
}  // namespace yardage
