#include "matrix/store/raw_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <cerrno>
#include <cstdlib>
#include <format>
#include <system_error>
#include <utility>

#include "base/error.h"

namespace yardage::matrix {
namespace {

std::string last_error() { return std::generic_category().message(errno); }

}  // namespace

RawFile::RawFile(int descriptor, std::string name, bool lasts)
    : descriptor_(descriptor), name_(std::move(name)), lasts_(lasts) {}

RawFile::RawFile(RawFile&& other) noexcept
    : RawFile(std::exchange(other.descriptor_, -1), std::move(other.name_), other.lasts_) {}

RawFile::~RawFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

RawFile RawFile::to_read(const std::filesystem::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    throw InputError(path.string(), "cannot be read: " + last_error(), "Check the path and its permissions");
  return {descriptor, path.string(), false};
}

RawFile RawFile::to_write(const std::filesystem::path& path, std::string name) {
  RawFile file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), std::move(name), true);
  if (file.descriptor_ < 0) file.cannot_write();
  return file;
}

RawFile RawFile::to_spill() {
  const char* named = std::getenv("TMPDIR");
  const std::string folder = named != nullptr && *named != '\0' ? named : "/tmp";
  std::string path = folder + "/yardage-spill-XXXXXX";
  RawFile file(-1, "the spill file in " + folder, false);
  file.descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (file.descriptor_ < 0) file.cannot_write();
  unlink(path.c_str());
  return file;
}

void RawFile::cannot_write() const {
  throw InputError(name_, std::format("cannot be written ({})", last_error()),
                   lasts_ ? "Choose a place that you may write to and that has room"
                          : "Point $TMPDIR at a disk with room, or raise --memory");
}

std::int64_t RawFile::size() const {
  struct stat status{};
  check(fstat(descriptor_, &status) == 0, "an open file has a size");
  return status.st_size;
}

void RawFile::read(std::int64_t offset, void* into, std::int64_t count) const {
  for (std::int64_t done = 0; done < count;) {
    const ssize_t got = pread(descriptor_, static_cast<char*>(into) + done, count - done, offset + done);
    if (got < 0) throw InputError(name_, "cannot be read: " + last_error(), "Check the file and its disk");
    if (got == 0) throw InputError(std::format("{}, byte {}", name_, offset), "the file is cut short", "Copy it again");
    done += got;
  }
}

std::string RawFile::read(std::int64_t offset, std::int64_t count) const {
  std::string bytes;
  bytes.resize_and_overwrite(count, [count](char* /*data*/, std::size_t /*size*/) { return count; });
  read(offset, bytes.data(), count);
  return bytes;
}

void RawFile::write(std::int64_t offset, std::string_view bytes) const {
  for (std::int64_t done = 0; done < std::ssize(bytes);) {
    const ssize_t put = pwrite(descriptor_, bytes.data() + done, bytes.size() - done, offset + done);
    if (put < 0) cannot_write();
    done += put;
  }
  // The disk then works while the job does, and the final flush has little left. It is only a hint.
  constexpr std::size_t kWorthFlushing = 256 << 10;
  if (lasts_ && bytes.size() >= kWorthFlushing)
    sync_file_range(descriptor_, offset, std::ssize(bytes), SYNC_FILE_RANGE_WRITE);
}

void RawFile::resize(std::int64_t size) const {
  if (ftruncate(descriptor_, size) != 0) cannot_write();
}

}  // namespace yardage::matrix
