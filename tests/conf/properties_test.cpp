#include "conf/properties.h"

#include "conf/given.h"
#include "support/files.h"

namespace yardage {
namespace {

using test::properties_of;
using test::refuses;
using ::testing::ElementsAre;

TEST(Properties, VariablesExpandThroughOtherKeysFromTheInsideOut) {
  const Properties properties =
      properties_of({{"size", "${size.${site}}0"}, {"site", "east"}, {"size.east", "${base}"}, {"base", "12"}});
  EXPECT_EQ(properties.get("size"), "120");
}

TEST(Properties, ExpansionStopsAtTheFirstUnsetVariable) {
  EXPECT_EQ(properties_of({{"a", "${b} ${unset} ${b}"}, {"b", "1"}}).get("a"), "1 ${unset} ${b}");
}

TEST(Properties, TextThatOnlyResemblesAVariableIsPassedOver) {
  EXPECT_EQ(properties_of({{"a", "${} ${b c} $b ${b} ${b"}, {"b", "1"}}).get("a"), "${} ${b c} $b 1 ${b");
}

TEST(Properties, AValueThatRefersToItselfStaysAsWritten) {
  EXPECT_EQ(properties_of({{"a", "${b}/${a}"}, {"b", "1"}}).get("a"), "${b}/${a}");
}

TEST(Properties, NineteenExpansionsPassAndTwentyAreRefusedAsInHadoop) {
  Properties properties = properties_of({{"k0", "end"}});
  for (int link = 1; link <= 20; ++link) {
    properties.set(std::format("k{}", link), std::format("${{k{}}}", link - 1), "site.xml:7");
  }
  EXPECT_EQ(properties.get("k19"), "end");
  EXPECT_THAT([&] { properties.get("k20"); }, refuses("site.xml:7", "k20", "refer to each other"));
}

TEST(Properties, EnvironmentVariablesHaveTheShellsTwoKindsOfDefault) {
  setenv("YARDAGE_TEST_SET", "5", 1);
  setenv("YARDAGE_TEST_EMPTY", "", 1);
  const auto expanded = [](std::string_view value) { return properties_of({{"a", value}}).get("a"); };
  EXPECT_EQ(expanded("${env.YARDAGE_TEST_SET}${env.YARDAGE_TEST_SET:-7}${env.YARDAGE_TEST_SET-7}"), "555");
  EXPECT_EQ(expanded("${env.YARDAGE_TEST_EMPTY:-7}|${env.YARDAGE_TEST_EMPTY-7}"), "7|");
  EXPECT_EQ(expanded("${env.YARDAGE_TEST_UNSET:--1}|${env.YARDAGE_TEST_UNSET-7}"), "-1|7");
  EXPECT_EQ(expanded("${env.YARDAGE_TEST_UNSET}"), "${env.YARDAGE_TEST_UNSET}");
}

TEST(Properties, AVariableMayNameOneOfHadoopsDefaults) {
  EXPECT_EQ(properties_of({{"a", "${yarn.scheduler.maximum-allocation-mb}"}}).get_int("a", 0), 8192);
}

TEST(Properties, NumbersAreReadAsJavaReadsThem) {
  const auto of = [](std::string_view value) { return properties_of({{"a", value}}); };
  EXPECT_EQ(of("\n  +42\t").get_int("a", 0), 42);
  EXPECT_EQ(of("010").get_int("a", 0), 10);
  EXPECT_EQ(of("-0X1f").get_int("a", 0), -31);
  EXPECT_EQ(of("3000000000").get_long("a", 0), 3'000'000'000);
  EXPECT_EQ(of(".1f").get_float("a", 0), 0.1F);
  EXPECT_EQ(of("1E2").get_float("a", 0), 100);
  EXPECT_EQ(of("1").get_int("unset", 9), 9);
}

TEST(Properties, ABadNumberIsRefusedWithItsPlace) {
  for (const char* value : {"", "4g", "1,024", "1.0", "3000000000", "+-1", "0x"}) {
    EXPECT_THAT([&] { properties_of({{"a", value}}).get_int("a", 0); }, refuses("site.xml:7", "a is", "whole number"));
  }
  for (const char* value : {"", "0,5", "50%", "NaN", "1e99"}) {
    EXPECT_THAT([&] { properties_of({{"a", value}}).get_float("a", 0); }, refuses("site.xml:7", "such as 0.5"));
  }
  EXPECT_THAT([] { properties_of({{"a", "${size}"}}).get_int("a", 0); }, refuses("Give ${size} a value"));
}

TEST(Properties, ABooleanIgnoresCaseAndAnyOtherWordIsTheDefault) {
  const Properties properties = properties_of({{"on", " TRUE "}, {"off", "False"}, {"other", "yes"}});
  EXPECT_TRUE(properties.get_bool("on", false));
  EXPECT_FALSE(properties.get_bool("off", true));
  EXPECT_FALSE(properties.get_bool("other", false));
  EXPECT_TRUE(properties.get_bool("other", true));
}

TEST(Properties, ListsSplitAtCommasAndLineBreaks) {
  EXPECT_THAT(properties_of({{"a", " x ,\n y\n\n z,,w,"}}).get_list("a"), ElementsAre("x", "y", "z", "", "w"));
  EXPECT_THAT(properties_of({{"a", " "}}).get_list("a"), ElementsAre());
}

TEST(Properties, AFinalValueHoldsAgainstFilesButNotAgainstSet) {
  Properties properties;
  EXPECT_TRUE(properties.load("a", "1", true, "first.xml"));
  EXPECT_FALSE(properties.load("a", "2", false, "second.xml"));
  EXPECT_EQ(properties.get("a"), "1");
  properties.set("a", "3", "-D");
  EXPECT_EQ(properties.get("a"), "3");
  EXPECT_EQ(properties.place("a"), "-D");
}

TEST(Properties, TheDeprecatedSlowStartKeySetsTheCurrentOne) {
  EXPECT_EQ(properties_of({{"mapred.reduce.slowstart.completed.maps", "0.8"}})
                .get("mapreduce.job.reduce.slowstart.completedmaps"),
            "0.8");
}

}  // namespace
}  // namespace yardage
