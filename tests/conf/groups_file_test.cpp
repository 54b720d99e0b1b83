#include "conf/groups_file.h"

#include "support/files.h"

namespace yardage {
namespace {

using test::refuses;

Groups::Table read(const std::string& text) { return read_groups_file({"groups.txt", text}).table; }

TEST(GroupsFile, GivesTheSameGroupsHoweverItIsWritten) {
  const Groups::Table expected = {{"ann", {"etl", "staff"}}, {"bob", {"adhoc"}}};
  for (const char* text : {
           "ann : etl staff\nbob : adhoc\n",
           "ann: [etl, staff]\r\n\r\n# A comment\r\nbob: [adhoc]",
           "ann=etl,staff;bob=adhoc",
           "etl:x:1:ann\nstaff:x:2:ann\nadhoc:x:3:bob\nempty:x:4:\n+:::\n",
           "ann,etl,staff\rbob,adhoc,\r",
           "ann\tetl staff\nbob\tadhoc",
           "ann   etl  staff\nbob adhoc",
           "ann\u00a0,etl\u00a0staff\nbob,adhoc",
           "ann|etl|staff\nbob|adhoc",
           "Our users;\n;\nUser;Groups\nann;etl staff\n;\nbob;adhoc",
           "user,uid,groups\n\"ann\",1001,\"etl, staff\"\nbob,,adhoc",
           "group,user\netl,ann\nstaff,ann\nadhoc,bob",
       }) {
    EXPECT_EQ(read(text), expected) << text;
  }
}

TEST(GroupsFile, KeepsTheSpacesOfANameThatHasACellToItself) {
  const Groups::Table expected = {{"ann", {"domain users", "etl"}}};
  EXPECT_EQ(read("ann,domain users,etl"), expected);
  EXPECT_EQ(read("user,group\nann,domain users\nann,etl"), expected);
}

TEST(GroupsFile, RefusesWhatIsNoListOfUsers) {
  EXPECT_THAT([] { read(R"({"ann": ["etl"]})"); }, refuses("groups.txt", "JSON"));
  EXPECT_THAT([] { read("\nann:x:1001:1001::/home/ann:/bin/sh"); }, refuses("groups.txt:2", "colon"));
  EXPECT_THAT([] { read("user,groups\n"); }, refuses("no user's groups"));
}

}  // namespace
}  // namespace yardage
