#include "trace/history/avro.h"

#include <nlohmann/json.hpp>

#include "trace/reading.h"

namespace yardage {
namespace {

constexpr int kMaxDepth = 64;
constexpr int kVisitedRecords = 2;
constexpr std::int64_t kMaxLength = 32 << 20;

[[noreturn]] void refuse(const std::string& cause) { throw BadRecord(cause, "Copy the file again"); }

struct CutShort : std::exception {};

std::string full_name(const std::string& name, const std::string& space) {
  return name.contains('.') || space.empty() ? name : space + '.' + name;
}

}  // namespace

AvroSchema::AvroSchema(std::string_view json) {
  for (const auto& [name, kind, bytes] : {std::tuple("null", Kind::kFixed, 0),
                                          {"float", Kind::kFixed, 4},
                                          {"double", Kind::kFixed, 8},
                                          {"boolean", Kind::kBoolean, 0},
                                          {"int", Kind::kWhole, 0},
                                          {"long", Kind::kWhole, 0},
                                          {"string", Kind::kString, 0},
                                          {"bytes", Kind::kString, 0}}) {
    by_name_[name] = types_.size();
    types_.push_back({kind, static_cast<std::size_t>(bytes)});
  }
  try {
    root_ = add(nlohmann::json::parse(json), "", 0);
  } catch (const nlohmann::json::exception&) {
    refuse("its second line is not an Avro schema");
  }
}

std::size_t AvroSchema::place_of(const std::string& name, const std::string& space) const {
  auto known = by_name_.find(full_name(name, space));
  if (known == by_name_.end()) known = by_name_.find(name);  // Primitive types have no namespace.
  if (known == by_name_.end()) refuse("its schema names a type that it lacks");
  return known->second;
}

std::size_t AvroSchema::add(const nlohmann::json& schema, std::string space, int depth) {
  if (depth > kMaxDepth) refuse("its schema is nested too deep");
  if (schema.is_string()) return place_of(schema, space);
  const std::string kind = schema.is_array()               ? "union"
                           : schema.at("type").is_string() ? schema.at("type").get<std::string>()
                                                           : "";
  const bool named = kind == "record" || kind == "enum" || kind == "fixed";
  if (!named && !schema.is_array() && kind != "array" && kind != "map") return add(schema.at("type"), space, depth + 1);
  // It takes its place before its parts do, since a record's fields may name the record.
  const std::size_t place = types_.size();
  types_.emplace_back();
  if (named) {
    if (const auto own = schema.find("namespace"); own != schema.end() && !own->is_null()) space = *own;
    const std::string name = full_name(schema.at("name"), space);
    if (!by_name_.try_emplace(name, place).second) refuse("its schema defines a name twice");
    space = name.contains('.') ? name.substr(0, name.rfind('.')) : "";
  }
  Type type;
  if (schema.is_array()) {
    type.kind = Kind::kUnion;
    for (const nlohmann::json& branch : schema) type.parts.push_back(add(branch, space, depth + 1));
  } else if (kind == "record") {
    type.kind = Kind::kRecord;
    for (const nlohmann::json& field : schema.at("fields")) {
      type.names.push_back(field.at("name"));
      type.parts.push_back(add(field.at("type"), space, depth + 1));
    }
  } else if (kind == "enum") {
    type = {.kind = Kind::kEnum, .names = schema.at("symbols")};
  } else if (kind == "fixed") {
    if (!schema.at("size").is_number_unsigned()) refuse("its schema has a size that is no count of bytes");
    type.bytes = schema.at("size");
  } else {
    type = {.kind = kind == "map" ? Kind::kMap : Kind::kArray,
            .parts = {add(schema.at(kind == "map" ? "values" : "items"), space, depth + 1)}};
  }
  types_[place] = std::move(type);
  return place;
}

class AvroSchema::Decoder {
 public:
  Decoder(const AvroSchema& schema, std::string_view bytes, Visitor& visitor)
      : left(bytes), types_(schema.types_), visitor_(visitor), steps_left_(kMaxDepth * (bytes.size() + kMaxDepth)) {}

  // `records` counts those around the value. `name` is empty for a value that is not visited.
  void value(std::size_t place, std::string_view name, int records, int depth) {
    // Values of no length could otherwise be repeated without end.
    if (depth > kMaxDepth || steps_left_-- == 0) refuse("an event is nested or repeated beyond any real one");
    const Type& type = types_[place];
    switch (type.kind) {
      case Kind::kFixed:
        take(type.bytes);
        return;
      case Kind::kBoolean:
        return report(name, truth());
      case Kind::kWhole:
        return report(name, whole());
      case Kind::kString:
        return report(name, take(below(kMaxLength)));
      case Kind::kEnum:
        return report(name, type.names[below(std::ssize(type.names))]);
      case Kind::kUnion:
        return value(type.parts[below(std::ssize(type.parts))], name, records, depth + 1);
      case Kind::kRecord:
        for (std::size_t field = 0; field < type.parts.size(); ++field) {
          value(type.parts[field], records < kVisitedRecords ? std::string_view(type.names[field]) : "", records + 1,
                depth + 1);
        }
        return;
      case Kind::kArray:
      case Kind::kMap:
        return blocks(type, depth);
    }
  }

  std::string_view left;

 private:
  void report(std::string_view name, std::int64_t number) {
    if (!name.empty()) visitor_.number(name, number);
  }
  void report(std::string_view name, std::string_view text) {
    if (!name.empty()) visitor_.text(name, text);
  }

  // A negative count is followed by the block's size.
  void blocks(const Type& type, int depth) {
    for (std::int64_t count = whole(); count != 0; count = whole()) {
      if (count < 0) take(below(kMaxLength));
      for (; count > 0; --count) {
        if (type.kind == Kind::kMap) take(below(kMaxLength));
        value(type.parts.front(), "", kVisitedRecords, depth + 1);
      }
    }
  }

  std::string_view take(std::size_t count) {
    if (count > left.size()) throw CutShort();
    left.remove_prefix(count);
    return {left.data() - count, count};
  }
  std::int64_t truth() {
    const auto byte = static_cast<std::uint8_t>(take(1).front());
    if (byte > 1) refuse("an event does not follow the file's schema");
    return byte;
  }
  std::int64_t whole() {
    std::uint64_t bits = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = static_cast<std::uint8_t>(take(1).front());
      bits |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return static_cast<std::int64_t>((bits >> 1) ^ -(bits & 1));
    }
    refuse("a number of an event has no end");
  }
  std::size_t below(std::int64_t limit) {
    const std::int64_t number = whole();
    if (number < 0 || number >= limit) refuse("an event does not follow the file's schema");
    return static_cast<std::size_t>(number);
  }

  const std::vector<Type>& types_;
  Visitor& visitor_;
  std::size_t steps_left_;
};

std::size_t AvroSchema::decode(std::string_view bytes, Visitor& visitor) const {
  Decoder decoder(*this, bytes, visitor);
  try {
    decoder.value(root_, "", 0, 0);
  } catch (const CutShort&) {
    return 0;
  }
  return bytes.size() - decoder.left.size();
}

}  // namespace yardage
