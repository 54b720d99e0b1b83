// Expected values are what OpenJDK 17 prints.

#include "sched/java_hash.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace yardage {
namespace {

using ::testing::ElementsAre;

std::vector<int> order_of(const JavaHashSet<int>& set) {
  std::vector<int> order;
  set.for_each([&](int value) { order.push_back(value); });
  return order;
}

TEST(JavaHash, GoesByUtf16Units) {
  EXPECT_EQ(java_hash("node17"), 3254795176U);
  EXPECT_EQ(java_hash("jürgen"), 3270915696U);
  EXPECT_EQ(java_hash("用户"), 954895U);
  EXPECT_EQ(java_hash("a😀"), 1866116U);
}

TEST(JavaHashSet, KeepsJavasOrderAsItGrowsAndEmpties) {
  const auto hash = [](int user) { return java_hash("user" + std::to_string(user)); };
  JavaHashSet<int> users;
  for (int user = 0; user < 12 * 7; user += 7) users.insert(hash(user), user);
  EXPECT_THAT(order_of(users), ElementsAre(77, 21, 42, 0, 63, 14, 35, 56, 7, 28, 49, 70));

  for (int user = 12 * 7; user < 30 * 7; user += 7) users.insert(hash(user), user);
  EXPECT_EQ(users.first(), 77);
  for (int user = 0; user < 25 * 7; user += 7) users.erase(hash(user), user);
  users.insert(hash(0), 0);
  EXPECT_THAT(order_of(users), ElementsAre(196, 175, 0, 203, 182, 189));
  EXPECT_EQ(users.first(), 196);
}

TEST(JavaHashSet, GrowsEarlyWhenOneBucketHasNineEntries) {
  JavaHashSet<int> numbers;
  for (int number = 0; number < 9 * 16; number += 16) numbers.insert(number, number);
  EXPECT_THAT(order_of(numbers), ElementsAre(0, 32, 64, 96, 128, 16, 48, 80, 112));
}

}  // namespace
}  // namespace yardage
