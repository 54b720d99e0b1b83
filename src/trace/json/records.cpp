#include "trace/json/records.h"

#include <algorithm>

#include "base/words.h"
#include "trace/json/extent.h"
#include "trace/json/stream.h"
#include "trace/json/text.h"
#include "trace/json/value.h"

namespace yardage {
namespace {

using Shape = JsonRecord::Shape;
static_assert(kJsonPaddingBytes >= simdjson::SIMDJSON_PADDING);

std::uint64_t line_at(const JsonRecord& record, std::size_t offset) {
  return record.line + static_cast<std::uint64_t>(std::ranges::count(record.text.substr(0, offset), '\n'));
}

// Searches the text, since the record may be malformed and its id may follow its fault.
std::string_view find_id(std::string_view text, std::string_view id_key) {
  const std::size_t key = text.find(std::format("\"{}\"", id_key));
  if (key == std::string_view::npos) return {};
  text = trimmed(text.substr(key + id_key.size() + 2));
  if (!text.starts_with(':')) return {};
  text = trimmed(text.substr(1));
  return text.starts_with('"') ? text.substr(1, text.find('"', 1) - 1)
                               : text.substr(0, text.find_first_of(",{[} \r\n"));
}

// Why a record cannot be parsed; nothing if it is well-formed.
std::optional<BadRecord> find_damage(const JsonRecord& record) {
  if (record.shape == Shape::kUnclosedList) {
    return BadRecord("the file ends before its list of jobs does", "If it is cut short, copy it again; else add the ]");
  }
  const std::string_view text = trimmed(record.text);
  const std::uint64_t last_line = line_at(record, text.size());
  // Says how much goes with the record if it is skipped.
  const std::string extent = last_line > record.line ? std::format(" on lines {} to {}", record.line, last_line) : "";
  if (record.shape == Shape::kStrayText) {
    return BadRecord(
        std::format("the text '{}'{} is not a JSON object", excerpt(trimmed(text.substr(0, text.find('\n')))), extent),
        "Remove it, or check the brackets before it");
  }
  if (record.depth > kMaxJsonDepth) {
    return BadRecord(std::format("the record is nested deeper than the limit of {} levels", kMaxJsonDepth),
                     "Check that its brackets close");
  }
  const std::optional<SyntaxFault> fault = find_syntax_fault(text);
  if (!fault) return std::nullopt;
  const char* position = text.data() + std::min(fault->offset, text.size());
  if (fault->offset < text.size()) {
    return BadRecord(std::format("the record{} is not valid JSON: {}", extent, fault->detail), "Correct it", position);
  }
  if (record.shape == Shape::kCutShort) {
    return BadRecord(std::format("the file is truncated: it ends inside the record{}", extent),
                     "Copy it again, or leave the record out with --skip-invalid", position);
  }
  return BadRecord(std::format("the record{} is not closed before the next begins", extent),
                   "Complete it, or leave it out with --skip-invalid", position);
}

InputError describe(const Reading& reading, const JsonRecord& record, std::string_view id_key,
                    const BadRecord& complaint) {
  // Malformed text can make a field seem to be of the wrong kind, so damage comes first.
  const BadRecord fault = find_damage(record).value_or(complaint);
  const auto offset = static_cast<std::size_t>(fault.position != nullptr ? fault.position - record.text.data() : 0);
  std::string place = std::format("{}:{}", reading.path.string(), line_at(record, offset));
  const std::string_view id = record.shape == Shape::kStrayText ? "" : find_id(record.text, id_key);
  if (!id.empty()) place += ", job " + excerpt(id);
  return {place, fault.what(), fault.remedy};
}

}  // namespace

void read_json_records(Reading& reading, std::string_view id_key, const std::function<void(JsonValue&)>& read) {
  simdjson::ondemand::parser parser;
  stream_json(reading.path, reading.options.progress, [&](const JsonRecord& record) {
    const auto reject = [&](const BadRecord& complaint) {
      reading.reject([&] { return describe(reading, record, id_key, complaint); });
    };
    const auto reject_as_malformed = [&] { reject({"the record is not valid JSON", "Correct it"}); };
    if (record.shape != Shape::kObject || record.depth > kMaxJsonDepth) return reject_as_malformed();
    try {
      simdjson::ondemand::document document =
          parser.iterate(record.text.data(), record.text.size(), record.text.size() + kJsonPaddingBytes);
      JsonValue root(document.get_value(), "record");
      read(root);
    } catch (const BadRecord& complaint) {
      reject(complaint);
    } catch (const simdjson::simdjson_error&) {
      reject_as_malformed();
    }
  });
}

}  // namespace yardage
