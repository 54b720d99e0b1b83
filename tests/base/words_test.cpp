#include "base/words.h"

#include <gmock/gmock.h>

#include <array>

namespace yardage {
namespace {

TEST(Words, SplittingKeepsEmptyParts) {
  EXPECT_THAT(split_at("a,,b,", ','), ::testing::ElementsAre("a", "", "b", ""));
  EXPECT_THAT(split_at("", ','), ::testing::ElementsAre(""));
}

TEST(Words, CountsHaveCommasAndPlurals) {
  EXPECT_EQ(count_of(1, "job"), "1 job");
  EXPECT_EQ(count_of(1234567, "job"), "1,234,567 jobs");
  EXPECT_EQ(with_commas(-123456), "-123,456");
}

TEST(Words, ALongListIsCutShort) {
  const std::vector<std::string> items = {"a", "b", "c"};
  EXPECT_EQ(list_some(items), "a, b and c");
  EXPECT_EQ(list_some(items, 2), "a, b and 1 more");
}

TEST(Words, OnlyACloseSpellingIsSuggested) {
  const std::array<std::string_view, 2> known = {"simulate", "inspect"};
  EXPECT_EQ(closest_spelling("simualte", known), "simulate");
  EXPECT_EQ(closest_spelling("serve", known), "");
}

TEST(Words, ControlCharactersAreSpeltOutAndLettersStay) {
  EXPECT_EQ(printable("a\x1b[2J\n\u009b\x7f"), R"(a\x1b[2J\x0a\x9b\x7f)");
  EXPECT_EQ(printable("données £ 数据"), "données £ 数据");
}

}  // namespace
}  // namespace yardage
