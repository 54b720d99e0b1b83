#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace yardage::matrix {

// A file that threads read and write at offsets. Every failure is an InputError that names it.
class RawFile {
 public:
  static RawFile to_read(const std::filesystem::path& path);
  // `name` is what the user calls it.
  static RawFile to_write(const std::filesystem::path& path, std::string name);
  // In $TMPDIR and with no name, so that it goes however the process ends.
  static RawFile to_spill();

  RawFile(RawFile&& other) noexcept;
  RawFile& operator=(RawFile&&) = delete;
  ~RawFile();

  std::int64_t size() const;
  void read(std::int64_t offset, void* into, std::int64_t count) const;
  std::string read(std::int64_t offset, std::int64_t count) const;
  void write(std::int64_t offset, std::string_view bytes) const;
  void resize(std::int64_t size) const;

 private:
  RawFile(int descriptor, std::string name, bool lasts);
  [[noreturn]] void cannot_write() const;

  int descriptor_;
  std::string name_;
  bool lasts_;  // It will be flushed to disk.
};

}  // namespace yardage::matrix
