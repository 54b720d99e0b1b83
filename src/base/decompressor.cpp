#include "base/decompressor.h"

#include <liblzf/lzf.h>
#include <lz4.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>
#include <algorithm>
#include <bit>
#include <cstdint>
#include <new>
#include <string>
#include <utility>

// Arrow ships xxHash as a header, so no further library is linked.
#define XXH_INLINE_ALL
#include <arrow/vendored/xxhash.h>

namespace yardage {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::string_view kZstdMagic = "\x28\xb5\x2f\xfd";
constexpr std::string_view kLz4Magic = "LZ4Block";
constexpr std::string_view kSnappyMagic = "\x82SNAPPY\0"sv;
constexpr std::string_view kLzfMagic = "ZV";
constexpr std::size_t kMaxBlockBytes = 64 << 20;  // lz4-java's largest is half of this.

// zlib's gzread would end without a word at whatever follows a member and is not another.
class Gzip final : public Decompressor {
 public:
  explicit Gzip(ReadBytes read) : read_(std::move(read)) {
    constexpr int kGzipOnly = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() override { inflateEnd(&stream_); }

  std::string_view next() override {
    stream_.next_out = reinterpret_cast<Bytef*>(plain_.get());
    stream_.avail_out = kBytes;
    while (stream_.avail_out == kBytes && end == End::kWhole) {
      if (stream_.avail_in == 0) {
        stream_.next_in = reinterpret_cast<Bytef*>(packed_.get());
        stream_.avail_in = static_cast<uInt>(read_({packed_.get(), kBytes}));
      }
      if (!in_member_ && stream_.avail_in == 0) break;
      // Some writers pad the file to a whole block with zeros.
      if (!in_member_ && *stream_.next_in == 0) {
        ++stream_.next_in;
        --stream_.avail_in;
        continue;
      }
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_MEM_ERROR) throw std::bad_alloc();
      in_member_ = status != Z_STREAM_END;
      if (!in_member_) inflateReset(&stream_);
      if (in_member_ && status != Z_OK) end = status == Z_BUF_ERROR ? End::kCutShort : End::kDamaged;
    }
    return {plain_.get(), kBytes - stream_.avail_out};
  }

 private:
  static constexpr uInt kBytes = 1 << 17;

  ReadBytes read_;
  z_stream stream_{};
  std::unique_ptr<char[]> packed_ = std::make_unique_for_overwrite<char[]>(kBytes);
  std::unique_ptr<char[]> plain_ = std::make_unique_for_overwrite<char[]>(kBytes);
  bool in_member_ = false;
};

class Zstd final : public Decompressor {
 public:
  explicit Zstd(ReadBytes read) : read_(std::move(read)) {}

  std::string_view next() override {
    ZSTD_outBuffer out{plain_.get(), kBytes, 0};
    while (out.pos == 0 && end == End::kWhole) {
      if (in_.pos == in_.size) in_ = {packed_.get(), read_({packed_.get(), kBytes}), 0};
      if (in_.size == 0 && !in_frame_) break;
      const std::size_t wanted = ZSTD_decompressStream(stream_.get(), &out, &in_);
      in_frame_ = wanted != 0;
      if (ZSTD_isError(wanted) != 0) end = End::kDamaged;
      if (in_.size == 0 && out.pos == 0 && in_frame_) end = std::max(end, End::kCutShort);
    }
    return {plain_.get(), out.pos};
  }

 private:
  static constexpr std::size_t kBytes = 1 << 17;

  ReadBytes read_;
  std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream_{ZSTD_createDStream(), ZSTD_freeDStream};
  std::unique_ptr<char[]> packed_ = std::make_unique_for_overwrite<char[]>(kBytes);
  std::unique_ptr<char[]> plain_ = std::make_unique_for_overwrite<char[]>(kBytes);
  ZSTD_inBuffer in_{};
  bool in_frame_ = false;
};

// A stream of blocks, each with a header that gives its length.
class Blocks final : public Decompressor {
 public:
  using Unpack = void (Blocks::*)(char first);
  Blocks(ReadBytes read, Unpack unpack) : read_(std::move(read)), unpack_(unpack) {}

  std::string_view next() override {
    plain_.clear();
    try {
      for (char first = 0; plain_.empty() && end == End::kWhole && read_({&first, 1}) == 1;) (this->*unpack_)(first);
    } catch (const Stop& stop) {
      end = stop.why;
      plain_.clear();
    }
    return plain_;
  }

  // The magic, a method, then the packed size, the plain size and a checksum of the plain bytes, least byte first.
  void lz4(char first) {
    constexpr std::uint32_t kRaw = 1;
    constexpr std::uint32_t kPacked = 2;
    constexpr std::uint32_t kSeed = 0x9747b28c;
    constexpr std::uint32_t kChecksumBits = 0x0fffffff;  // lz4-java keeps 28 of the 32.
    require(first == kLz4Magic[0] && take(kLz4Magic.size() - 1) == kLz4Magic.substr(1));
    const std::uint32_t method = number(1) >> 4;
    const std::size_t packed_bytes = std::byteswap(number(4));
    make_room(std::byteswap(number(4)));
    const std::uint32_t checksum = std::byteswap(number(4));
    const auto size = static_cast<int>(plain_.size());
    // A damaged size must not pass for a stream that is cut short.
    require(method == kRaw ? packed_bytes == plain_.size()
                           : method == kPacked && std::cmp_less_equal(packed_bytes, LZ4_compressBound(size)));
    take(packed_bytes);
    if (method == kRaw) {
      plain_ = packed_;
    } else {
      require(LZ4_decompress_safe(packed_.data(), plain_.data(), static_cast<int>(packed_bytes), size) == size);
    }
    // The empty block that closes a stream has no hash.
    require(checksum == (plain_.empty() ? 0 : XXH32(plain_.data(), plain_.size(), kSeed) & kChecksumBits));
  }

  // A header of 16 bytes, which may come again, and blocks that each follow their size.
  void snappy(char first) {
    if (first == kSnappyMagic[0]) return require(take(15).starts_with(kSnappyMagic.substr(1)));
    take(std::size_t{static_cast<unsigned char>(first)} << 24 | number(3));
    std::size_t size = 0;
    require(snappy::GetUncompressedLength(packed_.data(), packed_.size(), &size));
    make_room(size);
    require(snappy::RawUncompress(packed_.data(), packed_.size(), plain_.data()));
  }

  // The magic, whether the block is packed, its size and, if it is packed, its plain size.
  void lzf(char first) {
    require(first == kLzfMagic[0] && take(1)[0] == kLzfMagic[1]);
    const bool raw = take(1)[0] == 0;
    const std::uint32_t packed_bytes = number(2);
    if (raw) {
      plain_ = take(packed_bytes);
      return;
    }
    const std::uint32_t size = number(2);
    make_room(size);
    take(packed_bytes);
    require(packed_bytes > 0 && lzf_decompress(packed_.data(), packed_bytes, plain_.data(), size) == size);
  }

 private:
  struct Stop : std::exception {
    explicit Stop(End kind) : why(kind) {}
    End why;
  };

  static void require(bool holds) {
    if (!holds) throw Stop(End::kDamaged);
  }
  void make_room(std::size_t size) {
    require(size <= kMaxBlockBytes);
    plain_.resize(size);
  }
  std::string_view take(std::size_t size) {
    require(size <= kMaxBlockBytes);
    packed_.resize(size);
    if (read_(packed_) < size) throw Stop(End::kCutShort);
    return packed_;
  }
  // Greatest byte first.
  std::uint32_t number(std::size_t size) {
    std::uint32_t value = 0;
    for (const char byte : take(size)) value = value << 8 | static_cast<unsigned char>(byte);
    return value;
  }

  ReadBytes read_;
  Unpack unpack_;
  std::string packed_;
  std::string plain_;
};

}  // namespace

std::unique_ptr<Decompressor> make_decompressor(std::string_view magic, ReadBytes read) {
  if (magic.starts_with(kGzipMagic)) return std::make_unique<Gzip>(std::move(read));
  if (magic.starts_with(kZstdMagic)) return std::make_unique<Zstd>(std::move(read));
  if (magic.starts_with(kLz4Magic)) return std::make_unique<Blocks>(std::move(read), &Blocks::lz4);
  if (magic.starts_with(kSnappyMagic)) return std::make_unique<Blocks>(std::move(read), &Blocks::snappy);
  if (magic.starts_with("ZV\0"sv) || magic.starts_with("ZV\1")) {
    return std::make_unique<Blocks>(std::move(read), &Blocks::lzf);
  }
  return nullptr;
}

}  // namespace yardage
