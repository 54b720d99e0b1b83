#include "trace/json/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/words.h"

namespace yardage {
namespace {

using Json = nlohmann::json;

// Keeps the first error and none of the content.
class FaultFinder : public Json::json_sax_t {
 public:
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool start_object(std::size_t) override { return true; }
  bool key(string_t&) override { return true; }
  bool end_object() override { return true; }
  bool start_array(std::size_t) override { return true; }
  bool end_array() override { return true; }

  bool parse_error(std::size_t bytes_read, const std::string&, const Json::exception& error) override {
    // The library's sentence starts with a place within the record and ends with a quotation of any length.
    std::string_view detail = error.what();
    const std::size_t dash = detail.find(" - ");
    detail.remove_prefix(dash != std::string_view::npos ? dash + 3 : detail.find("] ") + 2);
    fault = {bytes_read - 1, printable(detail.substr(0, std::min<std::size_t>(detail.find("; last read"), 120)))};
    return false;
  }

  std::optional<SyntaxFault> fault;
};

}  // namespace

std::optional<SyntaxFault> find_syntax_fault(std::string_view text) {
  FaultFinder finder;
  Json::sax_parse(text, &finder, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return finder.fault;
}

std::string json_string(std::string_view text) {
  return Json(text).dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::optional<double> parse_number(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

}  // namespace yardage
