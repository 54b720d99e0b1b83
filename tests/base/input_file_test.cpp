#include "base/input_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <memory>

#include "base/random.h"
#include "support/files.h"

namespace yardage {
namespace {

using namespace std::string_view_literals;
using test::refuses;

constexpr std::size_t kAmple = 1 << 24;

std::string sample_text(std::size_t size) {
  Random random(1);
  std::string text;
  while (text.size() < size) text += static_cast<char>(random.between('a', 'p'));
  return text;
}

std::string compressed(std::string_view text, const std::string& filter) {
  std::string bytes(text.size() + 1024, '\0');
  std::size_t used = 0;
  archive* writer = archive_write_new();
  archive_write_add_filter_by_name(writer, filter.c_str());
  archive_write_set_format_raw(writer);
  archive_write_set_bytes_in_last_block(writer, 1);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &used);
  archive_entry* entry = archive_entry_new();
  archive_entry_set_filetype(entry, AE_IFREG);
  archive_write_header(writer, entry);
  archive_write_data(writer, text.data(), text.size());
  archive_entry_free(entry);
  archive_write_free(writer);
  return bytes.substr(0, used);
}

// Reads bytes that fit in a pipe, as from a shell's <(...).
std::string read_through_pipe(std::string_view bytes) {
  std::array<int, 2> ends{};
  EXPECT_EQ(pipe(ends.data()), 0);
  const std::unique_ptr<FILE, int (*)(FILE*)> outlet(fdopen(ends[0], "r"), fclose);
  EXPECT_EQ(write(ends[1], bytes.data(), bytes.size()), std::ssize(bytes));
  close(ends[1]);
  return read_file("/dev/fd/" + std::to_string(ends[0]), kAmple);
}

TEST(InputFile, ReadsAPipeOfAnyLength) {
  for (const std::size_t size : {0, 1, 8, 9, 3000}) EXPECT_EQ(read_through_pipe(sample_text(size)), sample_text(size));
}

TEST(InputFile, FillsEachBufferUntilAPlainFileEnds) {
  const test::TempFolder folder;
  InputFile file(folder.write("plain", "0123456789"));
  std::array<char, 4> buffer{};
  EXPECT_FALSE(file.compressed());
  EXPECT_EQ(std::string_view(buffer.data(), file.read(buffer)), "0123");
  EXPECT_DOUBLE_EQ(file.fraction_read(), 0.4);
  EXPECT_EQ(std::string_view(buffer.data(), file.read(buffer)), "4567");
  EXPECT_EQ(std::string_view(buffer.data(), file.read(buffer)), "89");
  EXPECT_EQ(file.read(buffer), 0);
  EXPECT_EQ(file.fraction_read(), 1);
}

TEST(InputFile, ReadsAnEmptyFileAsNoBytes) {
  const test::TempFolder folder;
  EXPECT_EQ(read_file(folder.write("empty", ""), kAmple), "");
}

TEST(InputFile, RefusesAGzipFileWhoseChecksumIsWrong) {
  const test::TempFolder folder;
  std::string bytes = compressed(sample_text(1000), "gzip");
  bytes[bytes.size() - 8] ^= 1;
  EXPECT_THAT([&] { read_file(folder.write("bad.gz", bytes), kAmple); }, refuses("bad.gz", "damaged"));
  EXPECT_THAT([&] { read_through_pipe(bytes); }, refuses("damaged"));
}

TEST(InputFile, RefusesTextAfterAGzipFileButNotPadding) {
  const test::TempFolder folder;
  const std::string bytes = compressed("first\n", "gzip");
  EXPECT_EQ(read_file(folder.write("padded.gz", bytes + std::string(512, '\0')), kAmple), "first\n");
  EXPECT_THAT([&] { read_file(folder.write("mixed.gz", bytes + "second\n"), kAmple); }, refuses("mixed.gz", "damaged"));
}

// What lz4-java 1.8.0 writes for 64 times "a" and "end\n": a packed block, a raw one and the closing one.
constexpr std::string_view kLz4JavaStream =
    "LZ4Block\x20\x0b\0\0\0\x40\0\0\0\x23\xf0\xf6\x0f\x1f\x61\x01\0\x27\x50\x61\x61\x61\x61\x61"
    "LZ4Block\x10\x04\0\0\0\x04\0\0\0\x86\x25\x76\x0e\x65nd\n"
    "LZ4Block\x10\0\0\0\0\0\0\0\0\0\0\0\0"sv;

TEST(InputFile, ReadsWhatLz4JavaWrites) {
  const test::TempFolder folder;
  EXPECT_EQ(read_file(folder.write("log.lz4", kLz4JavaStream), kAmple), std::string(64, 'a') + "end\n");
}

TEST(InputFile, RefusesADamagedLz4JavaBlockEvenOfALogThatMayBeCut) {
  const test::TempFolder folder;
  // Of each block a method or a size, and then text or the checksum.
  for (const auto& [place, byte] : {std::pair(8, '\x30'), {10, 1}, {22, 'b'}, {42, 1}, {53, 'E'}, {70, 1}, {74, 1}}) {
    std::string bytes(kLz4JavaStream);
    bytes[place] = byte;
    InputFile file(folder.write("bad.lz4", bytes), InputFile::Cut::kIsItsEnd);
    std::array<char, 100> buffer{};
    EXPECT_THAT([&] { file.read(buffer); }, refuses("bad.lz4", "damaged")) << place;
  }
}

TEST(InputFile, NamesAMissingFileOrAFolder) {
  const test::TempFolder folder;
  EXPECT_THAT([&] { InputFile(folder.path() / "gone.json"); }, refuses("gone.json", "No such file"));
  EXPECT_THAT([&] { InputFile{folder.path()}; }, refuses("is a folder"));
}

TEST(ReadFile, LimitsTheSizeAfterDecompression) {
  const test::TempFolder folder;
  const auto path = folder.write("spaces", compressed(std::string(200'000, ' '), "gzip"));
  EXPECT_EQ(read_file(path, 200'000).size(), 200'000);
  EXPECT_THAT([&] { read_file(path, 199'999); }, refuses("spaces", "limit of 199999 bytes"));
}

class CompressedFile : public ::testing::TestWithParam<std::string> {
 protected:
  test::TempFolder folder;
};

TEST_P(CompressedFile, IsRecognisedWhateverItsName) {
  const std::string text = sample_text(300'000);
  const auto path = folder.write("trace.json", compressed(text, GetParam()));
  EXPECT_TRUE(InputFile(path).compressed());
  EXPECT_EQ(read_file(path, kAmple), text);
}

TEST_P(CompressedFile, MayComeThroughAPipe) {
  EXPECT_EQ(read_through_pipe(compressed(sample_text(3000), GetParam())), sample_text(3000));
}

TEST_P(CompressedFile, MayBeSeveralJoinedEndToEnd) {
  const auto path = folder.write("joined", compressed("first ", GetParam()) + compressed("second", GetParam()));
  EXPECT_EQ(read_file(path, kAmple), "first second");
}

TEST_P(CompressedFile, IsRefusedIfCutShort) {
  const std::string bytes = compressed(sample_text(300'000), GetParam());
  for (const std::size_t kept : {std::size_t{40}, bytes.size() / 2, bytes.size() - 9, bytes.size() - 1}) {
    const auto path = folder.write("cut", bytes.substr(0, kept));
    EXPECT_THAT([&] { read_file(path, kAmple); }, refuses("cut", "cut short")) << kept;
  }
}

INSTANTIATE_TEST_SUITE_P(EachKind, CompressedFile, ::testing::Values("gzip", "bzip2", "xz", "zstd", "lz4"),
                         [](const auto& kind) { return kind.param; });

}  // namespace
}  // namespace yardage
