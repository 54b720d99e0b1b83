#include "base/staged_output.h"

#include <sys/stat.h>

#include "base/input_file.h"
#include "support/files.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;
using test::refuses;
using ::testing::UnorderedElementsAre;

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  return names;
}

void publish_folder_with(const fs::path& target, const std::string& name) {
  StagedOutput output(target);
  fs::create_directory(output.path());
  std::ofstream(output.path() / name) << "text";
  output.publish();
}

TEST(StagedOutput, AFileAppearsOnlyWhenPublished) {
  const test::TempFolder folder;
  const fs::path target = folder.path() / "new/parents/file";
  StagedOutput output(target);
  std::ofstream(output.path()) << "text";
  EXPECT_FALSE(fs::exists(target));
  output.publish();
  EXPECT_EQ(read_file(target, 100), "text");
}

TEST(StagedOutput, WithoutPublishingTheEarlierFileStaysAndNothingIsLeft) {
  const test::TempFolder folder;
  const fs::path target = folder.write("file", "earlier");
  {
    const StagedOutput output(target);
    std::ofstream(output.path()) << "later";
  }
  EXPECT_EQ(read_file(target, 100), "earlier");
  EXPECT_THAT(names_in(folder.path()), UnorderedElementsAre("file"));
}

TEST(StagedOutput, AFolderIsReplacedWholeEvenIfNamedWithATrailingSlash) {
  const test::TempFolder folder;
  publish_folder_with(folder.path() / "run/", "earlier");
  publish_folder_with(folder.path() / "run/", "later");
  EXPECT_THAT(names_in(folder.path() / "run"), UnorderedElementsAre("later"));
  EXPECT_THAT(names_in(folder.path()), UnorderedElementsAre("run"));
}

TEST(StagedOutput, ALinkToTheTargetStaysALink) {
  const test::TempFolder folder;
  folder.write("real/earlier", "");
  fs::create_directory_symlink("real", folder.path() / "link");
  publish_folder_with(folder.path() / "link", "later");
  EXPECT_TRUE(fs::is_symlink(folder.path() / "link"));
  EXPECT_THAT(names_in(folder.path() / "real"), UnorderedElementsAre("later"));
}

TEST(StagedOutput, AFileNeverReplacesAFolder) {
  const test::TempFolder folder;
  const fs::path kept = folder.write("mine/notes", "text");
  StagedOutput output(folder.path() / "mine");
  std::ofstream(output.path()) << "text";
  EXPECT_THAT([&] { output.publish(); }, refuses("mine", "cannot be written"));
  EXPECT_TRUE(fs::exists(kept));
}

TEST(StagedOutput, RefusesAPipeAndAPlaceUnderAFile) {
  const test::TempFolder folder;
  ASSERT_EQ(mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
  EXPECT_THAT([&] { const StagedOutput output(folder.path() / "pipe"); }, refuses("is a device or a pipe"));
  EXPECT_THAT([&] { const StagedOutput output(folder.write("file", "") / "run"); }, refuses("cannot be written"));
}

}  // namespace
}  // namespace yardage
