#include "base/input_file.h"

#include <archive.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <format>
#include <system_error>

#include "base/decompressor.h"
#include "base/error.h"

namespace yardage {
namespace {

constexpr std::size_t kBlockBytes = 1 << 16;
// Logs shrink by a hundred times at the most, and gzip can do no better than a thousand.
constexpr std::int64_t kMostExpansion = 2000;
constexpr std::int64_t kUncheckedBytes = 1 << 30;

std::string system_cause() { return std::generic_category().message(errno); }

}  // namespace

struct InputFile::State {
  std::string name;
  int descriptor = -1;
  std::int64_t size = 0;    // 0 for a pipe.
  std::int64_t offset = 0;  // Of a file that libarchive does not read.
  Cut cut = Cut::kIsDamage;
  bool ended = false;
  std::int64_t produced = 0;
  // Null for a plain file, which is read straight into the caller's buffer.
  std::unique_ptr<archive, decltype(&archive_read_free)> decoder{nullptr, archive_read_free};

  // Takes over for gzip, whose checksum libarchive does not verify, and for what Spark writes. libarchive knows only
  // zstd of those, and drops the last block of a cut stream.
  std::unique_ptr<Decompressor> decompressor;
  std::string_view decoded;

  ~State() {
    decoder.reset();
    if (descriptor >= 0) close(descriptor);
  }

  [[noreturn]] void refuse_as_damaged() const {
    const char* detail = decoder ? archive_error_string(decoder.get()) : nullptr;
    throw InputError(name,
                     std::format("the compressed data is cut short or damaged{}",
                                 detail != nullptr ? std::format(" ({})", detail) : ""),
                     "Copy or compress the file again");
  }

  void open_decoder() {
    decoder.reset(archive_read_new());
    for (const auto support :
         {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
          archive_read_support_filter_zstd, archive_read_support_filter_lz4, archive_read_support_format_raw,
          archive_read_support_format_empty}) {
      check(support(decoder.get()) == ARCHIVE_OK, "libarchive has each decoder built in");
    }
    if (archive_read_open_fd(decoder.get(), descriptor, kBlockBytes) != ARCHIVE_OK) refuse_as_damaged();
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(decoder.get(), &entry);
    if (status != ARCHIVE_OK && status != ARCHIVE_EOF) refuse_as_damaged();
    ended = status == ARCHIVE_EOF;
  }

  std::int64_t consumed() const { return decoder ? archive_filter_bytes(decoder.get(), -1) : offset; }

  std::size_t read_plain(std::span<char> buffer) {
    const auto count = TEMP_FAILURE_RETRY(pread(descriptor, buffer.data(), buffer.size(), offset));
    if (count < 0) throw InputError(name, "reading failed: " + system_cause(), "Check the disk that holds it");
    offset += count;
    return static_cast<std::size_t>(count);
  }

  void open_regular() {
    std::array<char, kCompressionMagicBytes> bytes{};
    const std::string_view magic(bytes.data(), read_plain(bytes));
    offset = 0;
    decompressor = make_decompressor(magic, [this](std::span<char> buffer) { return read_plain(buffer); });
    if (decompressor) return;
    open_decoder();
    if (archive_filter_code(decoder.get(), 0) == ARCHIVE_FILTER_NONE) decoder.reset();
  }

  std::size_t read_some(std::span<char> buffer) {
    if (decompressor) {
      if (decoded.empty()) decoded = decompressor->next();
      const bool may_end = decompressor->end == Decompressor::End::kWhole ||
                           (decompressor->end == Decompressor::End::kCutShort && cut == Cut::kIsItsEnd);
      if (decoded.empty() && !may_end) refuse_as_damaged();
      const std::size_t count = decoded.copy(buffer.data(), buffer.size());
      decoded.remove_prefix(count);
      return count;
    }
    if (decoder) {
      const auto count = archive_read_data(decoder.get(), buffer.data(), buffer.size());
      if (count < 0) refuse_as_damaged();
      return static_cast<std::size_t>(count);
    }
    return read_plain(buffer);
  }
};

InputFile::InputFile(const std::filesystem::path& path, Cut cut) : state_(std::make_unique<State>()) {
  state_->name = path.string();
  state_->cut = cut;
  state_->descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat status{};
  if (state_->descriptor < 0 || fstat(state_->descriptor, &status) != 0) {
    throw InputError(state_->name, "cannot be opened: " + system_cause(), "Check the path and its permissions");
  }
  if (S_ISDIR(status.st_mode)) throw InputError(state_->name, "this is a folder", "Name a file");
  if (S_ISREG(status.st_mode)) {
    state_->size = status.st_size;
    state_->open_regular();
  } else {
    state_->open_decoder();
  }
}

InputFile::~InputFile() = default;

std::size_t InputFile::read(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size() && !state_->ended) {
    const std::size_t count = state_->read_some(buffer.subspan(filled));
    state_->ended = count == 0;
    filled += count;
  }
  state_->produced += static_cast<std::int64_t>(filled);
  if (state_->produced > kUncheckedBytes && state_->produced / kMostExpansion > state_->consumed()) {
    throw InputError(state_->name, std::format("it passes 1 GB at over {} times its compressed size", kMostExpansion),
                     "Check that this is the file you meant, and decompress it first");
  }
  return filled;
}

bool InputFile::compressed() const {
  return state_->decompressor ||
         (state_->decoder && archive_filter_code(state_->decoder.get(), 0) != ARCHIVE_FILTER_NONE);
}

double InputFile::fraction_read() const {
  if (state_->ended) return 1;
  if (state_->size == 0) return 0;

  return std::min(1.0, static_cast<double>(state_->consumed()) / static_cast<double>(state_->size));
}

std::string read_file(const std::filesystem::path& path, std::size_t limit_bytes) {
  InputFile file(path);
  std::string content;
  for (std::size_t count = kBlockBytes; count == kBlockBytes;) {
    const std::size_t filled = content.size();
    content.resize(filled + kBlockBytes);
    count = file.read(std::span(content).subspan(filled));
    content.resize(filled + count);
    if (content.size() > limit_bytes) {
      throw InputError(path.string(), std::format("it holds more than the limit of {} bytes", limit_bytes),
                       "Check that this is the file you meant");
    }
  }
  return content;
}

}  // namespace yardage
