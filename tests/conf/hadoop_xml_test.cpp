#include "conf/hadoop_xml.h"

#include "conf/given.h"
#include "support/files.h"

namespace yardage {
namespace {

using test::refuses;
using test::site_xml;
using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class HadoopXml : public ::testing::Test {
 protected:
  Properties read_paths(const std::vector<std::filesystem::path>& paths) {
    return read_site_files(paths, notes).properties;
  }
  Properties read_text(std::string_view text) { return read_paths({folder.write("site.xml", text)}); }
  Properties read(std::string_view body) {
    return read_text(
        std::format(R"(<configuration xmlns:xi="http://www.w3.org/2001/XInclude">{}</configuration>)", body));
  }

  test::TempFolder folder;
  Notes notes;
};

TEST_F(HadoopXml, NamesAreTrimmedValuesAreNotAndEachKeepsItsLine) {
  const Properties properties = read("\n\n<property><name>\n a </name><value> 1 </value></property>");
  EXPECT_EQ(properties.get("a"), " 1 ");
  EXPECT_EQ(properties.place("a"), (folder.path() / "site.xml:3").string());
}

TEST_F(HadoopXml, AValueJoinsItsTextAroundCommentsAndCdata) {
  EXPECT_EQ(read("<property><name>a</name><value>1<!-- c -->&amp;<![CDATA[<2>]]></value></property>").get("a"),
            "1&<2>");
}

TEST_F(HadoopXml, TheLastValueWinsUnlessAnEarlierOneIsFinal) {
  const Properties properties = read(R"(
    <property name="a" value="1"/> <property name="a" value="2"/>
    <property name="b" value="1" final="true"/> <property name="b" value="2"/>
    <property><name>yardage.c</name><value>1</value><final>true</final></property>
    <property name="yardage.c" value="2"/>
    <property><name>d</name><value>1</value><final> true </final></property> <property name="d" value="2"/>)");
  EXPECT_EQ(properties.get("a"), "2");
  EXPECT_EQ(properties.get("b"), "1");
  EXPECT_EQ(properties.get("yardage.c"), "1");
  EXPECT_EQ(properties.get("d"), "2");  // Hadoop does not trim <final>.
  EXPECT_THAT(notes.warnings, ElementsAre(AllOf(HasSubstr("site.xml:5: yardage.c"), HasSubstr("final"))));
}

TEST_F(HadoopXml, AnEmptyValueSetsNothingButABlankOneDoes) {
  const Properties properties = read(R"(
    <property name="a" value="1"/> <property><name>a</name><value/></property>
    <property><name>acl</name><value> </value></property>
    <property><name>locked</name><final>true</final></property> <property name="locked" value="1"/>)");
  EXPECT_EQ(properties.get("a"), "1");
  EXPECT_EQ(properties.get("acl"), " ");
  EXPECT_FALSE(properties.contains("locked"));
}

TEST_F(HadoopXml, NestedElementsActAsTheyDoInHadoopsStreamingParser) {
  const Properties properties = read(R"(
    <property><name>a</name><value>1</value><value-attributes><type>int</type></value-attributes></property>
    <property><name>yardage.lost</name><value>2</value>
      <depends-on><property><type>yarn-site</type><name>a</name></property></depends-on></property>
    <property><name>b</name><value>3</value><entries><entry><value>4</value></entry></entries></property>
    <configuration><property name="c" value="5"/></configuration>)");
  EXPECT_EQ(properties.get("a"), "1");
  EXPECT_FALSE(properties.contains("yardage.lost"));
  EXPECT_EQ(properties.get("b"), "4");
  EXPECT_EQ(properties.get("c"), "5");
  EXPECT_THAT(notes.warnings, ElementsAre(HasSubstr("yardage.lost is not read")));
}

TEST_F(HadoopXml, AnIncludeTakesEffectInItsPlaceAndLooksBesideTheFirstFile) {
  folder.write("parts/outer.xml", R"(<configuration><xi:include href="parts/inner.xml"/></configuration>)");
  folder.write("parts/inner.xml", site_xml({{"a", "inner"}, {"b", "inner"}}));
  const Properties properties =
      read(R"(<property name="a" value="top"/><xi:include href="parts/outer.xml"/><property name="b" value="top"/>)");
  EXPECT_EQ(properties.get("a"), "inner");
  EXPECT_EQ(properties.get("b"), "top");
}

TEST_F(HadoopXml, AFallbackCountsOnlyWhenItsFileIsMissing) {
  const std::string there = folder.write("there.xml", R"(<property name="a" value="file"/>)");
  const Properties properties = read(std::format(R"(
    <xi:include href="file://{}"><xi:fallback><property name="a" value="fallback"/></xi:fallback></xi:include>
    <xi:include href="gone.xml"><xi:fallback><property name="b" value="fallback"/></xi:fallback></xi:include>)",
                                                 there));
  EXPECT_EQ(properties.get("a"), "file");
  EXPECT_EQ(properties.get("b"), "fallback");
}

TEST_F(HadoopXml, RefusesIncludesThatAreMissingRemoteOrCircular) {
  folder.write("other.xml", R"(<configuration><xi:include href="./site.xml"/></configuration>)");
  EXPECT_THAT([&] { read(R"(<xi:include href="gone.xml"/>)"); }, refuses("site.xml:1", "gone.xml", "does not exist"));
  EXPECT_THAT([&] { read(R"(<xi:include href="http://example.invalid/a.xml"/>)"); }, refuses("only local files"));
  EXPECT_THAT([&] { read(R"(<xi:include href="other.xml"/>)"); }, refuses("other.xml:1", "cycle"));
}

TEST_F(HadoopXml, RefusesIncludesThatMultiplyAndElementsThatNestTooDeep) {
  folder.write("40.xml", "<configuration/>");
  for (int level = 0; level < 40; ++level) {
    folder.write(std::format("{}.xml", level),
                 std::format(R"(<a><include href="{0}.xml"/><include href="{0}.xml"/></a>)", level + 1));
  }
  EXPECT_THAT([&] { read(R"(<xi:include href="0.xml"/>)"); }, refuses("limit of 200 includes"));
  std::string opening;
  std::string closing;
  for (int level = 0; level < 100'000; ++level) {
    opening += "<a>";
    closing += "</a>";
  }
  EXPECT_THAT([&] { read(opening + closing); }, refuses("more than 100 deep"));
}

TEST_F(HadoopXml, RefusesWhatIsNotAWholeSiteFileWithoutQuotingIt) {
  EXPECT_THAT([&] { read_text("<configuration>\n<property>\n<value>hunter2"); },
              ::testing::ThrowsMessage<InputError>(
                  AllOf(HasSubstr("site.xml:3"), HasSubstr("cut short"), ::testing::Not(HasSubstr("hunter2")))));
  EXPECT_THAT([&] { read_text(""); }, refuses("site.xml", "is empty"));
  EXPECT_THAT([&] { read_text("<configuration/>\n<property/>"); }, refuses("site.xml:2", "after the end"));
  EXPECT_THAT([&] { read_text("<project/>"); }, refuses("no Hadoop properties"));
  EXPECT_THAT([&] { read_text(R"(<!DOCTYPE c [<!ENTITY n "1">]><configuration/>)"); }, refuses("entities"));
}

TEST_F(HadoopXml, ReadsFilesSavedOnWindows) {
  const std::string text = "<configuration>\r\n<property name='a' value='1'/>\r\n</configuration>";
  std::string utf16 = "\xff\xfe";
  for (const char letter : text) utf16 += {letter, '\0'};
  EXPECT_EQ(read_text("\xef\xbb\xbf" + text).get("a"), "1");
  EXPECT_EQ(read_text(utf16).get("a"), "1");
}

TEST_F(HadoopXml, AFolderIsReadInHadoopsOrderAndOtherFilesInItAreNot) {
  folder.write("capacity-scheduler.xml", site_xml({{"a", "capacity"}}));
  folder.write("core-site.xml", site_xml({{"a", "core"}, {"b", "core"}, {"c", "core"}, {"d", "core"}}));
  folder.write("sls-runner.xml", site_xml({{"b", "sls"}}));
  folder.write("yarn-site.xml", site_xml({{"a", "yarn"}, {"b", "yarn"}, {"c", "yarn"}}));
  folder.write("hdfs-site.xml", "not read");
  const Properties properties = read_paths({folder.path(), folder.write("mine.xml", site_xml({{"d", "mine"}}))});
  EXPECT_EQ(properties.get("a"), "capacity");
  EXPECT_EQ(properties.get("b"), "sls");
  EXPECT_EQ(properties.get("c"), "yarn");
  EXPECT_EQ(properties.get("d"), "mine");
}

TEST_F(HadoopXml, RefusesAFolderWithNoSiteFileOrABrokenLinkToOne) {
  EXPECT_THAT([&] { read_paths({folder.path()}); }, refuses("holds none of", "yarn-site.xml"));
  folder.write("core-site.xml", site_xml({}));
  std::filesystem::create_symlink("gone.xml", folder.path() / "yarn-site.xml");
  EXPECT_THAT([&] { read_paths({folder.path()}); }, refuses("yarn-site.xml"));
}

// The figures are those of the data's README.
TEST_F(HadoopXml, RealSitesGiveTheirKnownValues) {
  SKIP_WITHOUT_SHARED_DATA();
  const Properties submarine = read_paths({test::shared_data() / "conf/submarine"});
  EXPECT_EQ(submarine.get_int("yarn.nodemanager.resource.memory-mb", 0), 204800);
  EXPECT_EQ(submarine.get("yarn.resource-types"), "yarn.io/gpu");
  EXPECT_EQ(read_paths({test::shared_data() / "conf/linkedin"}).keys_with_prefix("").size(), 22);
  EXPECT_EQ(
      read_paths({test::shared_data() / "conf/cloudera"}).get("yarn.scheduler.capacity.maximum-am-resource-percent"),
      "0.33");
}

}  // namespace
}  // namespace yardage
