#include "matrix/files/binary.h"

#include <algorithm>
#include <utility>

#include "base/words.h"
#include "matrix/block/accumulator.h"
#include "matrix/block/scatter.h"
#include "matrix/files/binary_block.h"
#include "matrix/store/store.h"

namespace yardage::matrix {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMagic = "SEQ\x06";
constexpr std::int64_t kSyncBytes = 16;
constexpr std::int64_t kKeyBytes = 16;
constexpr std::int64_t kRecordHeadBytes = 8 + kKeyBytes;
constexpr std::string_view kOwnSync = "\xf1\x9c\x03Yardage\xd4\x7b\xe2\x58\x0a\xc6";
static_assert(kOwnSync.size() == kSyncBytes);

// A record's value, whose key counts from 0.
struct Record {
  Key key;
  std::int64_t offset = 0;
  std::int64_t length = 0;
  std::string_view start;  // As much as a block's head takes.
};

class SequenceFile {
 public:
  explicit SequenceFile(const fs::path& path)
      : name_(path.string()), file_(RawFile::to_read(path)), size_(file_.size()) {
    if (size_ < 4 || take(4) != kMagic)
      refuse("this is not a SequenceFile of version 6", "Check its format, and unpack it if it is compressed");
    const std::string key_class(take_text());
    const std::string value_class(take_text());
    holds_cells_ = value_class.ends_with(".MatrixCell");
    if (!key_class.ends_with(".MatrixIndexes") || (!holds_cells_ && !value_class.ends_with(".MatrixBlock"))) {
      refuse(std::format("it maps {} to {}", key_class, value_class), "Name a matrix that SystemML or SystemDS wrote");
    }
    if (take(2).find_first_not_of('\0') != std::string_view::npos)
      refuse("the file is compressed", "Write it with compression off");
    for (auto pairs = big_endian<std::int32_t>(take(4)); pairs > 0; --pairs) {
      take_text();
      take_text();
    }
    sync_ = take(kSyncBytes);
  }

  bool holds_cells() const { return holds_cells_; }
  std::string place() const { return std::format("{}, byte {}", name_, record_offset_); }
  [[noreturn]] void refuse(std::string_view cause, std::string_view remedy) const {
    throw InputError(place(), cause, remedy);
  }

  std::optional<Record> next() {
    while ((record_offset_ = offset_) < size_) {
      const std::int64_t length = big_endian<std::int32_t>(take(4));
      if (length == -1) {
        if (take(kSyncBytes) != sync_) refuse("a sync marker differs from the header's", "The file is damaged");
        continue;
      }
      const char* key = take(4 + kKeyBytes).data();
      const auto row = big_endian_at<std::int64_t>(key + 4);
      const auto col = big_endian_at<std::int64_t>(key + 12);
      if (big_endian_at<std::int32_t>(key) != kKeyBytes || length < kKeyBytes + 8 || row < 0 || col < 0)
        refuse("this is no record of a matrix", "The file is damaged");
      Record record{{row - 1, col - 1}, offset_, length - kKeyBytes};
      record.start = take(std::min(record.length, BlockHead::kMostBytes));
      offset_ = record.offset + record.length;
      if (offset_ > size_) refuse("the file is cut short", "Copy it again");
      return record;
    }
    return std::nullopt;
  }

 private:
  // Valid until the next call. Large blocks are stepped over, so it reads little ahead.
  std::string_view take(std::int64_t count) {
    constexpr std::int64_t kAheadBytes = 4096;
    if (count > size_ - offset_) refuse("the file is cut short", "Copy it again");
    if (offset_ + count > buffer_offset_ + std::ssize(buffer_)) {
      buffer_ = file_.read(buffer_offset_ = offset_, std::min(std::max(count, kAheadBytes), size_ - offset_));
    }
    return std::string_view(buffer_).substr(std::exchange(offset_, offset_ + count) - buffer_offset_, count);
  }

  // After its length, which is Hadoop's variable-length integer.
  std::string_view take_text() {
    std::int64_t length = static_cast<std::uint8_t>(take(1)[0]);
    if (length > 127) {
      if (length != 0x8f && length != 0x8e) refuse("a text in the header is too long", "The file is damaged");
      const std::string_view digits = take(0x90 - length);
      length = 0;
      for (const char digit : digits) length = length << 8 | static_cast<std::uint8_t>(digit);
    }
    return take(length);
  }

  std::string name_;
  RawFile file_;
  std::int64_t size_;
  std::int64_t offset_ = 0;
  std::int64_t record_offset_ = 0;
  std::string buffer_;
  std::int64_t buffer_offset_ = 0;
  std::string sync_;
  bool holds_cells_ = false;
};

void require_nonzeros(const MatrixFile& file, std::int64_t stored) {
  if (stored >= file.meta.nnz.value_or(0)) return;
  throw InputError(file.path.string(),
                   std::format("it stores {}, but is said to have {} non-zeros", count_of(stored, "cell"),
                               with_commas(*file.meta.nnz)),
                   "Check that no part is missing or cut short");
}

// Reads blocks where they lie, after one walk over the records' heads.
class BlockFiles : public Source {
 public:
  struct Entry {
    Key key;
    std::size_t part = 0;
    std::int64_t offset = 0;
    BlockHead head;
  };

  BlockFiles(const MatrixFile& file, const Grid& grid, Workers& workers) : parts_(file.parts), grid_(grid) {
    const Shape block{*file.meta.rows_in_block, *file.meta.cols_in_block};
    std::vector<std::vector<Entry>> found(parts_.size());
    workers.run(StageRole::kRead, std::ssize(parts_), [&](const Task& task) {
      SequenceFile part(parts_[task.number]);
      while (const std::optional<Record> record = part.next()) {
        task.poll();
        const auto [row, col] = record->key;
        const BlockHead head = read_block_head(record->start, record->length, part.place());
        if (std::min(head.rows, head.cols) == 0 && grid.size() == 0) continue;
        const auto extent = [](std::int64_t index, std::int64_t side, std::int64_t whole) {
          return index < 0 || index > whole / side ? 0 : std::min(side, whole - index * side);
        };
        if (head.rows == 0 || head.cols == 0 ||
            Shape{head.rows, head.cols} !=
                Shape{extent(row, block.rows, grid.shape.rows), extent(col, block.cols, grid.shape.cols)}) {
          part.refuse(std::format("block ({}, {}) of {} x {} has no place in a matrix of {} in blocks of {}", row + 1,
                                  col + 1, head.rows, head.cols, grid.shape.text(), block.text()),
                      "Check the sizes in " + meta_path(file.path).string());
        }
        if (head.stored > 0)
          found[task.number].push_back({record->key, static_cast<std::size_t>(task.number), record->offset, head});
      }
    });
    for (const std::vector<Entry>& entries : found) entries_.insert(entries_.end(), entries.begin(), entries.end());
    std::ranges::stable_sort(entries_, {}, &Entry::key);
    for (const Entry& entry : entries_) stored_ += entry.head.stored;
    require_nonzeros(file, stored_);
  }

  Grid grid() const override { return grid_; }
  std::int64_t bytes() const override { return 8 * stored_; }
  bool reads_a_file() const override { return true; }
  std::span<const Entry> entries() const { return entries_; }

  // SystemML leaves partial results under one key, for a later job to add up.
  Block get(Key key) const override {
    const auto entries = std::ranges::equal_range(entries_, key, {}, &Entry::key);
    if (entries.empty()) return {grid_.height(key), grid_.width(key)};
    Accumulator sum({Fold::kSum}, entries[0].head.rows, entries[0].head.cols);
    for (const Entry& entry : entries) sum.add(Partial::of(read(entry)));
    return std::move(sum).finish();
  }

  Block read(const Entry& entry) const {
    const RawFile file = RawFile::to_read(parts_[entry.part]);
    const BlockHead& head = entry.head;
    const std::int64_t body = entry.offset + head.head_bytes();
    if (head.kind != BlockHead::kDense) {
      return read_sparse_body(head, file.read(body, head.body_bytes()),
                              std::format("{}, byte {}", parts_[entry.part].string(), entry.offset - kRecordHeadBytes));
    }
    const Values values(head.stored);
    file.read(body, values.data(), head.body_bytes());
    swap_bytes(values.span());
    return {head.rows, head.cols, values};
  }

 private:
  std::vector<fs::path> parts_;
  Grid grid_;
  std::vector<Entry> entries_;
  std::int64_t stored_ = 0;
};

std::shared_ptr<const Source> read_cell_records(const Reading& reading, const Grid& grid) {
  constexpr std::int64_t kCellsAtOnce = 1 << 16;
  const auto store = std::make_shared<Store>(reading.workers.budget(), grid, Folding{Fold::kSum});
  std::atomic<std::int64_t> total = 0;
  reading.workers.run(StageRole::kRead, std::ssize(reading.file.parts), [&](const Task& task) {
    SequenceFile part(reading.file.parts[task.number]);
    CellSorter sorter(grid.side);
    std::int64_t count = 0;
    const auto put = [&](Key key, Partial cells) { store->put(key, std::move(cells), {task.number, count}); };
    while (const std::optional<Record> record = part.next()) {
      const auto [row, col] = record->key;
      if (row == -1 && col == -1) continue;
      if (record->length != 8 || std::min(row, col) < 0 || row >= grid.shape.rows || col >= grid.shape.cols) {
        part.refuse(std::format("({}, {}) is no cell of a matrix of {}", row + 1, col + 1, grid.shape.text()),
                    "Check the shape");
      }
      sorter.add(row, col, big_endian<double>(record->start));
      if (++count % kCellsAtOnce != 0) continue;
      task.poll();
      sorter.flush(put);
    }
    sorter.flush(put);
    total += count;
  });
  require_nonzeros(reading.file, total);
  return store;
}

Layout lay_out(const Source& source, Meta& meta, std::string_view project) {
  meta.rows_in_block = meta.cols_in_block = source.grid().side;
  Layout layout = by_blocks(source, [](Key key, const Block& block, std::string& bytes) {
    if (bytes.empty()) bytes.append(4, '\xff').append(kOwnSync);
    const std::size_t start = bytes.size();
    append_big_endian(bytes, 0);
    append_big_endian<std::int32_t>(bytes, kKeyBytes);
    append_big_endian(bytes, key.row + 1);
    append_big_endian(bytes, key.col + 1);
    append_block(block, bytes);
    const std::uint32_t length = std::byteswap(static_cast<std::uint32_t>(bytes.size() - start - 8));
    std::memcpy(&bytes[start], &length, sizeof length);
  });
  layout.head = kMagic;
  for (const std::string_view type : {"MatrixIndexes", "MatrixBlock"}) {
    const std::string name = std::format("org.apache.{}.runtime.matrix.data.{}", project, type);
    layout.head.append(1, static_cast<char>(name.size())).append(name);
  }
  layout.head.append(6, '\0').append(kOwnSync);
  layout.head_in_every_part = true;
  return layout;
}

}  // namespace

void read_binary_header(MatrixFile& file) {
  const bool cells = SequenceFile(file.parts.front()).holds_cells();
  file.stated_shape();
  file.meta.rows_in_block = cells ? std::nullopt : std::optional(file.meta.rows_in_block.value_or(kUsualBlockSize));
  file.meta.cols_in_block =
      cells ? std::nullopt : std::optional(file.meta.cols_in_block.value_or(*file.meta.rows_in_block));
}

std::shared_ptr<const Source> read_binary(const Reading& reading) {
  const Meta& meta = reading.file.meta;
  const Grid grid{reading.file.stated_shape(), reading.block_size};
  if (!meta.rows_in_block) return read_cell_records(reading, grid);
  const auto files = std::make_shared<BlockFiles>(reading.file, grid, reading.workers);
  if (meta.rows_in_block == grid.side && meta.cols_in_block == grid.side) return files;
  const auto store = std::make_shared<Store>(reading.workers.budget(), grid);
  const std::span<const BlockFiles::Entry> entries = files->entries();
  reading.workers.run(StageRole::kRead, reading.workers.threads(), [&](Task& task) {
    for (std::size_t place = task.number; place < entries.size(); place += reading.workers.threads()) {
      const Key key = entries[place].key;
      if (place > 0 && entries[place - 1].key == key) continue;
      task.poll();
      const Block block = files->get(key);
      task.holds(2 * block.bytes());
      scatter_block(block, key.row * *meta.rows_in_block, key.col * *meta.cols_in_block, grid,
                    [&](Key to, Partial piece) { store->put(to, std::move(piece)); });
    }
  });
  return store;
}

Layout lay_out_for_systemml(const Source& source, Meta& meta, Workers& /*workers*/) {
  return lay_out(source, meta, "sysml");
}
Layout lay_out_for_systemds(const Source& source, Meta& meta, Workers& /*workers*/) {
  return lay_out(source, meta, "sysds");
}

}  // namespace yardage::matrix
