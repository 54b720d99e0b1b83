#include "matrix/files/npy.h"

#include <re2/re2.h>
#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "base/numbers.h"
#include "base/words.h"

namespace yardage::matrix {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::int64_t kMaxHeaderBytes = 1 << 16;

using Widen = void (*)(const char* bytes, bool swapped, std::span<double> out);

template <typename Number>
void widen(const char* bytes, bool swapped, std::span<double> out) {
  for (double& value : out) {
    std::array<char, sizeof(Number)> raw{};
    std::memcpy(raw.data(), bytes, raw.size());
    bytes += raw.size();
    if (swapped) std::ranges::reverse(raw);
    value = static_cast<double>(std::bit_cast<Number>(raw));
  }
}

struct Header {
  Shape shape;
  bool by_column = false;
  bool swapped = false;
  std::int64_t item_bytes = 0;
  Widen widen = nullptr;
  std::int64_t data_offset = 0;
};

Header header_of(const MatrixFile& matrix) {
  const std::string place = matrix.path.string();
  if (matrix.parts.size() > 1) throw InputError(place, "a .npy matrix is one file", "Name that file");
  const RawFile file = RawFile::to_read(matrix.parts.front());
  const std::string start = file.read(0, 12);
  if (!start.starts_with("\x93NUMPY"))
    throw InputError(place, "this is compressed, or no .npy file", "Unpack it, or check the file");
  const std::int64_t length_bytes = start[6] == 1 ? 2 : 4;
  std::int64_t length = 0;
  std::memcpy(&length, &start[8], length_bytes);
  const std::string text = file.read(8 + length_bytes, std::min(length, kMaxHeaderBytes));
  static const std::map<std::string, Widen> types = {
      {"f8", widen<double>},        {"f4", widen<float>},         {"f2", widen<_Float16>},
      {"b1", widen<std::uint8_t>},  {"i8", widen<std::int64_t>},  {"i4", widen<std::int32_t>},
      {"i2", widen<std::int16_t>},  {"i1", widen<std::int8_t>},   {"u8", widen<std::uint64_t>},
      {"u4", widen<std::uint32_t>}, {"u2", widen<std::uint16_t>}, {"u1", widen<std::uint8_t>}};
  std::string order;
  std::string type;
  if (!RE2::PartialMatch(text, R"('descr'\s*:\s*'([<>|=])(\w+)')", &order, &type) || !types.contains(type)) {
    throw InputError(place, "the header names no plain type of real numbers", "Save the array after .astype(float)");
  }
  std::string rows;
  std::string cols;
  if (!RE2::PartialMatch(text, R"('shape'\s*:\s*\(\s*(\d{0,18})L?\s*(?:,\s*(\d{0,18})L?[\s,]*)?\))", &rows, &cols)) {
    throw InputError(place, "the header gives no shape of up to two dimensions", "Reshape the array first");
  }
  const Header header{{parse_number<std::int64_t>(rows).value_or(1), parse_number<std::int64_t>(cols).value_or(1)},
                      RE2::PartialMatch(text, R"('fortran_order'\s*:\s*True)"),
                      order == ">",
                      type[1] - '0',
                      types.at(type),
                      8 + length_bytes + length};
  const std::int64_t held = file.size() - header.data_offset;
  if (header.shape.cells() * static_cast<double>(header.item_bytes) != static_cast<double>(held)) {
    throw InputError(place,
                     std::format("the header says {} of {} bytes each, but {} bytes follow", header.shape.text(),
                                 header.item_bytes, with_commas(held)),
                     "Check that the file is whole");
  }
  return header;
}

class NpySource : public Source {
 public:
  NpySource(const MatrixFile& file, std::int32_t side)
      : file_(RawFile::to_read(file.parts.front())), header_(header_of(file)), side_(side) {}

  Grid grid() const override { return {header_.shape, side_}; }
  std::int64_t bytes() const override { return 8 * header_.shape.rows * header_.shape.cols; }
  bool reads_a_file() const override { return true; }

  Block get(Key key) const override {
    return header_.by_column ? read({header_.shape.transposed(), side_}, {key.col, key.row}).transposed()
                             : read(grid(), key);
  }

 private:
  Block read(const Grid& stored, Key key) const {
    const std::int32_t rows = stored.height(key);
    const std::int32_t cols = stored.width(key);
    const Values values(std::int64_t{rows} * cols);
    const std::int64_t stretch = stored.cols() == 1 ? values.size() : cols;
    for (std::int64_t first = 0; first < values.size(); first += stretch) {
      const std::int64_t offset =
          header_.data_offset +
          ((stored.top(key) + first / cols) * stored.shape.cols + stored.left(key)) * header_.item_bytes;
      if (header_.widen == widen<double> && !header_.swapped) {
        file_.read(offset, &values[first], 8 * stretch);
      } else {
        header_.widen(file_.read(offset, stretch * header_.item_bytes).data(), header_.swapped,
                      values.span().subspan(first, stretch));
      }
    }
    return {rows, cols, values};
  }

  RawFile file_;
  Header header_;
  std::int32_t side_;
};

}  // namespace

void read_npy_header(MatrixFile& file) {
  file.meta = {};
  file.found_shape(header_of(file).shape);
}

std::shared_ptr<const Source> read_npy(const Reading& reading) {
  return std::make_shared<NpySource>(reading.file, reading.block_size);
}

std::function<void(Key, const Block&)> npy_writer(RawFile file, const Grid& grid) {
  constexpr std::int64_t kStart = 128;
  const std::string fields =
      std::format("{{'descr': '<f8', 'fortran_order': False, 'shape': ({}, {}), }}", grid.shape.rows, grid.shape.cols);
  file.write(0, std::string("\x93NUMPY\x01\x00\x76\x00", 10) + std::format("{:<117}\n", fields));
  file.resize(kStart + 8 * grid.shape.rows * grid.shape.cols);
  return [grid, shared = std::make_shared<RawFile>(std::move(file))](Key key, const Block& block) {
    if (block.is_zero()) return;
    const Block dense = block.dense();
    const std::int64_t stretch = grid.cols() == 1 ? dense.cells() : dense.cols();
    for (std::int64_t first = 0; first < dense.cells(); first += stretch) {
      shared->write(kStart + 8 * ((grid.top(key) + first / dense.cols()) * grid.shape.cols + grid.left(key)),
                    {reinterpret_cast<const char*>(dense.data() + first), static_cast<std::size_t>(8 * stretch)});
    }
  };
}

}  // namespace yardage::matrix
