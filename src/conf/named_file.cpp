#include "conf/named_file.h"

#include <format>
#include <system_error>
#include <vector>

#include "base/error.h"
#include "base/input_file.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxFileBytes = 64 << 20;

}  // namespace

fs::path find_named_file(const Properties& properties, std::string_view key) {
  std::string text = properties.get_trimmed(key, "");
  if (text.starts_with("file://")) text.erase(0, 7);
  const fs::path named = text;
  const std::string place = properties.place(key);
  const fs::path source = place.substr(0, place.rfind(':'));
  std::error_code ignored;
  std::vector<fs::path> candidates = {named};
  if (fs::is_regular_file(source, ignored)) {
    candidates = {source.parent_path() / named, named, source.parent_path() / named.filename()};
  }
  for (const fs::path& path : candidates) {
    if (fs::exists(path, ignored)) return path;
  }
  throw InputError(place, std::format("{} names {}, which does not exist", key, named.string()),
                   std::format("Copy it beside the site's other files, or pass -D {}=PATH", key));
}

NamedFile read_named_file(const Properties& properties, std::string_view key) {
  NamedFile file{.path = find_named_file(properties, key)};
  file.text = read_file(file.path, kMaxFileBytes);
  if (file.text.contains('\0')) throw InputError(file.path.string(), "is not plain text", "Save it as UTF-8");
  if (file.text.starts_with("\xEF\xBB\xBF")) file.text.erase(0, 3);
  return file;
}

}  // namespace yardage
