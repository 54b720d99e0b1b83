#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace yardage {

// Fills as much of a buffer as the file has left.
using ReadBytes = std::function<std::size_t(std::span<char>)>;

// Unpacks a stream that may still be growing: all that can be decoded is given before a cut is reported.
class Decompressor {
 public:
  enum class End : std::uint8_t { kWhole, kCutShort, kDamaged };

  virtual ~Decompressor() = default;
  // The next bytes, valid until the next call. Empty at the end, and `end` then says of what kind that is.
  virtual std::string_view next() = 0;

  End end = End::kWhole;
};

inline constexpr std::size_t kCompressionMagicBytes = 8;
// For a file that begins with `magic`, if it is in gzip or in one of spark.io.compression.codec's forms: zstd, or the
// blocks of lz4-java, snappy-java or compress-lzf. Otherwise null.
std::unique_ptr<Decompressor> make_decompressor(std::string_view magic, ReadBytes read);

}  // namespace yardage
