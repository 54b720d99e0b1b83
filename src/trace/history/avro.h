#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace yardage {

// Decodes bare Avro records by their writer's schema. Avro's C++ library has no usable package, and little is needed.
class AvroSchema {
 public:
  // Takes the name and value of each field that is a number, a truth value, a string or an enumeration.
  struct Visitor {
    virtual ~Visitor() = default;
    virtual void number(std::string_view name, std::int64_t value) = 0;
    virtual void text(std::string_view name, std::string_view value) = 0;
  };

  // Throws BadRecord if the text is not a schema.
  explicit AvroSchema(std::string_view json);

  // Visits the first record of `bytes` and the records directly in it, and returns its length: 0 if it is cut short.
  // Throws BadRecord if it does not follow the schema.
  std::size_t decode(std::string_view bytes, Visitor& visitor) const;

 private:
  enum class Kind : std::uint8_t { kFixed, kBoolean, kWhole, kString, kEnum, kRecord, kUnion, kArray, kMap };
  struct Type {
    Kind kind = Kind::kFixed;
    std::size_t bytes = 0;           // Of what is passed over.
    std::vector<std::string> names;  // Of fields or symbols.
    std::vector<std::size_t> parts;  // Places in `types_`.
  };
  class Decoder;

  // `space` is the namespace of the nearest named type around it.
  std::size_t add(const nlohmann::json& schema, std::string space, int depth);
  std::size_t place_of(const std::string& name, const std::string& space) const;

  std::vector<Type> types_;
  std::map<std::string, std::size_t, std::less<>> by_name_;  // With its namespace.
  std::size_t root_ = 0;
};

}  // namespace yardage
