#include "base/text_file.h"

#include <fstream>

#include "base/error.h"

namespace yardage {

StagedText::StagedText(const std::filesystem::path& target, std::string_view text) : staged_(target) {
  if (std::filesystem::is_directory(target)) throw InputError(target.string(), "is a folder", "Name a file");
  std::ofstream file(staged_.path(), std::ios::binary);
  file << text;
  file.close();
  if (!file) throw InputError(target.string(), "cannot be written", "Check that the disk has room");
}

}  // namespace yardage
