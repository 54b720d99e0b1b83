#include "base/staged_output.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <format>
#include <string>
#include <system_error>

#include "base/error.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_errno() { throw std::system_error(errno, std::generic_category()); }

[[noreturn]] void refuse(const fs::path& target, const std::system_error& error) {
  throw InputError(target.string(), std::format("cannot be written ({})", error.code().message()),
                   "Choose a place that you may write to and that has room");
}

void flush(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw_errno();
  const int error = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  // Some file systems cannot flush a folder, and say so with EINVAL.
  if (error != 0 && error != EINVAL) throw std::system_error(error, std::generic_category());
}

// rename() replaces only an empty folder. Either way, the old one ends up beside or at `staged`.
void replace_folder(const fs::path& staged, const fs::path& target) {
  if (renameat2(AT_FDCWD, staged.c_str(), AT_FDCWD, target.c_str(), RENAME_EXCHANGE) == 0) return;
  if (errno != EINVAL && errno != ENOSYS) throw_errno();
  // NFS and others have no exchange, so for a moment the target is absent. It is never partial.
  const fs::path earlier = fs::path(staged) += ".earlier";
  fs::rename(target, earlier);
  std::error_code error;
  fs::rename(staged, target, error);
  if (error) {
    fs::rename(earlier, target);
    throw std::system_error(error);
  }
}

}  // namespace

StagedOutput::StagedOutput(const fs::path& target) {
  try {
    // Following links keeps them, and puts the staged copy on the target's own file system.
    target_ = fs::weakly_canonical(fs::absolute(target));
    if (!target_.has_filename()) target_ = target_.parent_path();
    if (fs::is_other(target_)) {
      throw InputError(target.string(), "is a device or a pipe", "Name an ordinary file or folder");
    }
    fs::create_directories(target_.parent_path());
    std::string hidden = target_.parent_path() / ".yardage-unfinished-XXXXXX";
    if (mkdtemp(hidden.data()) == nullptr) throw_errno();
    staged_ = hidden / target_.filename();
  } catch (const std::system_error& error) {
    refuse(target, error);
  }
}

StagedOutput::~StagedOutput() {
  std::error_code ignored;
  fs::remove_all(staged_.parent_path(), ignored);
}

void StagedOutput::publish(Replaces replaces) {
  try {
    const bool folder = fs::is_directory(staged_);
    if (folder) {
      for (const fs::directory_entry& entry : fs::recursive_directory_iterator(staged_)) flush(entry.path());
    }
    // What was private stays so.
    if (const fs::file_status earlier = fs::status(target_); earlier.type() == fs::status(staged_).type()) {
      std::error_code unsupported;
      fs::permissions(staged_, earlier.permissions() | fs::perms::owner_read | fs::perms::owner_write, unsupported);
    }
    flush(staged_);
    const bool over_folder = fs::is_directory(target_);
    if (replaces == Replaces::kFileOrFolder ? over_folder || (folder && fs::exists(target_)) : folder && over_folder) {
      replace_folder(staged_, target_);
    } else {
      fs::rename(staged_, target_);
    }
    flush(target_.parent_path());
  } catch (const std::system_error& error) {
    refuse(target_, error);
  }
}

}  // namespace yardage
