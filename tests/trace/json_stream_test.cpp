#include <algorithm>
#include <utility>

#include "base/random.h"
#include "support/files.h"
#include "trace/json/stream.h"

namespace yardage {
namespace {

using Shape = JsonRecord::Shape;
using ::testing::ElementsAre;

struct Seen {
  Shape shape;
  std::string text;
  std::uint64_t line;

  friend bool operator==(const Seen&, const Seen&) = default;
  friend void PrintTo(const Seen& seen, std::ostream* out) { *out << "line " << seen.line << ": " << seen.text; }
};

std::vector<Seen> records_of(std::string_view text, std::size_t chunk_bytes = 4096) {
  const test::TempFolder folder;
  std::vector<Seen> seen;
  stream_json(
      folder.write("file", text), {},
      [&](const JsonRecord& record) { seen.push_back({record.shape, std::string(record.text), record.line}); },
      chunk_bytes);
  return seen;
}

// Writes random JSON that is full of what could mislead a search for brackets, beside its twin without comments.
class Author {
 public:
  explicit Author(std::uint64_t seed) : random_(seed) {}

  std::pair<std::string, std::vector<Seen>> file() {
    std::vector<Seen> records;
    const bool list = random_.chance(0.5);
    put(list ? "\xef\xbb\xbf[" : "");
    for (std::int64_t left = random_.below(6); left-- > 0;) {
      gap();
      const std::size_t begin = blanked_.size();
      const auto line = static_cast<std::uint64_t>(1 + std::ranges::count(blanked_, '\n'));
      object(3);
      records.push_back({Shape::kObject, blanked_.substr(begin), line});
      put(list && left > 0 ? "," : "");
    }
    gap();
    put(list ? "]" : "");
    return {text_, records};
  }

 private:
  std::string_view any(std::initializer_list<std::string_view> choices) {
    return choices.begin()[random_.below(std::ssize(choices))];
  }
  void put(std::string_view text) {
    text_ += text;
    blanked_ += text;
  }
  void gap() {
    put(any({"", " ", "\n", "\r\n\t"}));
    const std::string_view comment = any({"", "", "", "// it's \"{\\\n", "/* ] \"\n{ */"});
    text_ += comment;
    for (const char letter : comment) blanked_ += letter == '\n' ? '\n' : ' ';
  }
  void string() {
    put("\"");
    for (std::int64_t left = random_.below(12); left-- > 0;) {
      put(any({"\\\\", "\\\"", "{", "]", "//", "/*", "é", "abcdefg"}));
    }
    put("\"");
  }
  void object(int depth) {
    put("{");
    for (std::int64_t left = random_.below(4); left-- > 0;) {
      string();
      put(":[");
      gap();
      depth > 0 && random_.chance(0.5) ? object(depth - 1) : string();
      gap();
      put(left > 0 ? "]," : "]");
    }
    put("}");
  }

  Random random_;
  std::string text_;
  std::string blanked_;
};

TEST(JsonStream, FindsEachRecordAndItsLineWhereverChunksEnd) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const auto [text, records] = Author(seed).file();
    for (const std::size_t chunk_bytes : {1, 7, 64, 100, 4096}) {
      ASSERT_EQ(records_of(text, chunk_bytes), records) << "seed " << seed << ", chunks of " << chunk_bytes;
    }
  }
}

TEST(JsonStream, ResumesAtTheLineAfterOneThatWasCut) {
  EXPECT_THAT(records_of("{\"a\": \"cu\n{\"b\": [1\n{}\n"),
              ElementsAre(Seen{Shape::kUnclosed, "{\"a\": \"cu", 1}, Seen{Shape::kUnclosed, "{\"b\": [1", 2},
                          Seen{Shape::kObject, "{}", 3}));
}

TEST(JsonStream, SetsStrayTextApartFromTheRecordsAroundIt) {
  EXPECT_THAT(records_of("{}}\nlog line\n{} // the end"),
              ElementsAre(Seen{Shape::kObject, "{}", 1}, Seen{Shape::kStrayText, "}\nlog line", 1},
                          Seen{Shape::kObject, "{}", 3}));
}

TEST(JsonStream, StopsWhenAsked) {
  const test::TempFolder folder;
  std::stop_source source;
  int visits = 0;
  const auto visit = [&](const JsonRecord&) {
    ++visits;
    source.request_stop();
  };
  EXPECT_THROW(stream_json(folder.write("file", "{}  {}  {}  "), {.stop = source.get_token()}, visit, 4), Interrupted);
  EXPECT_EQ(visits, 1);
}

}  // namespace
}  // namespace yardage
