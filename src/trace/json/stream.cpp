#include "trace/json/stream.h"

#include <algorithm>
#include <array>
#include <format>
#include <future>
#include <memory>
#include <vector>

#include "base/input_file.h"
#include "trace/json/extent.h"

namespace yardage {
namespace {

using Shape = JsonRecord::Shape;

struct Chunk {
  std::unique_ptr<char[]> bytes;
  std::size_t capacity = 0;
  std::vector<JsonRecord> records;
  std::span<char> rest;  // The start of a record that the next chunk completes.
  double fraction_read = 0;
  bool last = false;
};

// Cuts a file into chunks of whole records.
class Cutter {
 public:
  Cutter(const std::filesystem::path& path, std::size_t chunk_bytes)
      : name_(path.string()), file_(path), chunk_bytes_(chunk_bytes) {}

  void fill(Chunk& chunk, std::span<const char> carried) {
    if (carried.size() >= kMaxRecordBytes) {
      throw InputError(std::format("{}:{}", name_, line_),
                       std::format("this record is longer than the limit of {} MB", kMaxRecordBytes >> 20),
                       "Check that its brackets close, or split the job");
    }
    // Doubling keeps the repeated measuring of a long record linear in its length.
    const std::size_t wanted = std::clamp(2 * carried.size(), chunk_bytes_, kMaxRecordBytes);
    if (chunk.capacity < wanted) {
      chunk.bytes.reset();
      chunk.bytes = std::make_unique_for_overwrite<char[]>(wanted + kJsonPaddingBytes);
      chunk.capacity = wanted;
    }
    char* const begin = chunk.bytes.get();
    std::ranges::copy(carried, begin);
    std::size_t size = carried.size() + file_.read({begin + carried.size(), begin + wanted});
    chunk.last = size < wanted;
    if (chunk.last) begin[size++] = '\n';  // Ends a comment on the last line.
    std::fill_n(begin + size, kJsonPaddingBytes, ' ');
    chunk.fraction_read = file_.fraction_read();
    chunk.rest = {begin, size};
    cut(chunk);
  }

 private:
  void cut(Chunk& chunk) {
    chunk.records.clear();
    while (!chunk.rest.empty()) {
      std::size_t taken = chunk.rest.front() == '{' ? take_object(chunk) : take_separator(chunk.rest);
      if (taken == 0 && chunk.rest.front() != '{') taken = take_stray_text(chunk);
      if (taken == 0) return;
      chunk.rest = chunk.rest.subspan(taken);
    }
    if (chunk.last && in_list_) chunk.records.push_back({.shape = Shape::kUnclosedList, .line = line_ - 1});
  }

  // Each of these returns how many bytes it took.
  std::size_t take_object(Chunk& chunk) {
    const JsonExtent extent = measure_object(chunk.rest);
    Shape shape = extent.end == JsonExtent::End::kClosed ? Shape::kObject : Shape::kUnclosed;
    if (extent.end == JsonExtent::End::kOutOfText) {
      if (!chunk.last) return 0;
      shape = Shape::kCutShort;
      in_list_ = false;  // One fault is enough.
    }
    chunk.records.push_back({shape, {chunk.rest.data(), extent.bytes}, line_, extent.depth});
    line_ += extent.newlines;
    return extent.bytes;
  }

  std::size_t take_separator(std::span<char> text) {
    constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
    if (std::string_view(text).starts_with(kByteOrderMark)) return kByteOrderMark.size();
    const char letter = text.front();
    if (letter == '/') return blank_comment(text) > 1 ? 1 : 0;
    if (letter == (in_list_ ? ']' : '[')) {
      in_list_ = !in_list_;
      return 1;
    }
    if (letter == '\n') ++line_;
    return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t' || letter == ',' ? 1 : 0;
  }

  // Up to the next object that begins a line. A separator that the chunk's end has cut in two also waits here.
  std::size_t take_stray_text(Chunk& chunk) {
    std::string_view text(chunk.rest);
    const std::size_t end = text.find("\n{");
    if (!chunk.last && (end == std::string_view::npos || text.starts_with("/*"))) return 0;
    if (end == std::string_view::npos) in_list_ = false;
    text = text.substr(0, end);
    chunk.records.push_back({Shape::kStrayText, text, line_});
    line_ += static_cast<std::uint64_t>(std::ranges::count(text, '\n'));
    return text.size();
  }

  std::string name_;
  InputFile file_;
  std::size_t chunk_bytes_;
  std::uint64_t line_ = 1;
  bool in_list_ = false;
};

}  // namespace

void stream_json(const std::filesystem::path& path, const Progress& progress,
                 const std::function<void(const JsonRecord&)>& visit, std::size_t chunk_bytes) {
  Cutter cutter(path, chunk_bytes);
  std::array<Chunk, 2> chunks;
  cutter.fill(chunks[0], {});
  for (std::size_t turn = 0;; turn ^= 1) {
    const Chunk& chunk = chunks[turn];
    std::future<void> reading_ahead;  // Waits for its thread if a visit throws.
    if (!chunk.last) reading_ahead = std::async(std::launch::async, [&] { cutter.fill(chunks[turn ^ 1], chunk.rest); });
    for (const JsonRecord& record : chunk.records) visit(record);
    progress.update(chunk.fraction_read);
    if (chunk.last) return;
    reading_ahead.get();
  }
}

}  // namespace yardage
