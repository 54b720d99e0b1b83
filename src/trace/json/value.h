#pragma once

#include <simdjson.h>

#include <cstdint>
#include <cstring>
#include <string_view>

namespace yardage {

// A value that simdjson has not parsed yet. Each can be read once, in the order of the text, and throws BadRecord if it
// is not of the kind asked for.
class JsonValue {
 public:
  JsonValue(simdjson::ondemand::value value, std::string_view key) : value_(value), key_(key) {}

  // As written, escapes included. An element has the key of its list.
  std::string_view key() const { return key_; }
  // With the length a constant, this compiles to a few word comparisons.
  template <std::size_t Size>
  [[gnu::always_inline]] bool is(const char (&key)[Size]) const {
    return key_.size() == Size - 1 && std::memcmp(key_.begin(), key, Size - 1) == 0;
  }
  const char* position() { return value_.raw_json_token().data(); }

  // Also from a string or a form such as 1e3, since people and Hadoop's tools write those.
  [[gnu::always_inline]] std::int64_t whole(std::int64_t least, std::int64_t most) {
    std::int64_t number = 0;
    if (!is_quoted_digits(number) && value_.get_int64().get(number) != simdjson::SUCCESS) number = spelt_whole();
    if (number < least || number > most) refuse_range(least, most);
    return number;
  }
  double real(std::int64_t most);
  bool is_number();
  bool is_true() { return *position() == 't'; }

  // A string's content, or a number as it is written.
  [[gnu::always_inline]] std::string_view text() {
    const std::string_view token = value_.raw_json_token();
    // Most strings have no escapes and need no copy.
    if (token.size() >= 2 && token.front() == '"' && token.back() == '"' && !token.contains('\\')) {
      return token.substr(1, token.size() - 2);
    }
    return unescaped_text();
  }

  // Null fields and elements count as absent.
  void for_each_field(auto&& visit) {
    simdjson::ondemand::object fields;
    if (value_.get_object().get(fields) != simdjson::SUCCESS) refuse("an object in { }");
    for (simdjson::ondemand::field field : fields) {
      JsonValue value(field.value(), field.escaped_key());
      if (!value.is_null()) visit(value);
    }
  }
  void for_each_element(auto&& visit) {
    simdjson::ondemand::array elements;
    if (value_.get_array().get(elements) != simdjson::SUCCESS) refuse("a list in [ ]");
    for (auto element : elements) {
      JsonValue value(element.value(), key_);
      if (!value.is_null()) visit(value);
    }
  }

  // `wanted` is such as "a whole number".
  [[noreturn]] void refuse(std::string_view wanted);

 private:
  bool is_null() { return *position() == 'n' && value_.is_null().value(); }
  // As Hadoop's tools write every number.
  [[gnu::always_inline]] bool is_quoted_digits(std::int64_t& number) {
    constexpr std::ptrdiff_t kMostDigits = 18;
    const char* const quote = position();
    if (*quote != '"') return false;
    const char* next = quote + 1;
    for (; *next >= '0' && *next <= '9' && next - quote <= kMostDigits; ++next) number = number * 10 + (*next - '0');
    return *next == '"' && next != quote + 1;
  }
  std::int64_t spelt_whole();
  std::string_view unescaped_text();
  [[noreturn]] void refuse_range(std::int64_t least, std::int64_t most);

  simdjson::ondemand::value value_;
  std::string_view key_;
};

}  // namespace yardage
