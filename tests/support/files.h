#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

#include "base/error.h"

namespace yardage::test {

// A folder that lasts as long as this object.
class TempFolder {
 public:
  TempFolder() {
    std::string name = std::filesystem::temp_directory_path() / "yardage-test-XXXXXX";
    check(mkdtemp(name.data()) != nullptr, "a temporary folder can be made");
    path_ = name;
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

  std::filesystem::path write(const std::filesystem::path& name, std::string_view text) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << text;
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

// Public traces and configurations: $YARDAGE_DATA, or ../shared/data beside the checkout, where ctest runs tests.
inline std::filesystem::path shared_data() {
  const char* folder = std::getenv("YARDAGE_DATA");
  return folder != nullptr ? folder : "../shared/data";
}

#define SKIP_WITHOUT_SHARED_DATA()                              \
  if (!std::filesystem::exists(::yardage::test::shared_data())) \
  GTEST_SKIP() << "no public data at " << ::yardage::test::shared_data()

// EXPECT_THAT([&] { ... }, refuses("jobs.json", "line 3")): throws an InputError that holds all of the parts.
template <typename... Parts>
auto refuses(const Parts&... parts) {
  return ::testing::ThrowsMessage<InputError>(::testing::AllOf(::testing::HasSubstr(parts)...));
}

}  // namespace yardage::test
