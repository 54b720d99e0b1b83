// SLS's node file.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <format>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <spanstream>
#include <string>

#include "base/error.h"
#include "base/input_file.h"
#include "base/words.h"
#include "conf/node_list.h"

namespace yardage {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMaxFileBytes = 256 << 20;
// Enough for the largest cluster with a rack for each node. Checked first, it also bounds the parser's memory.
constexpr std::int64_t kMaxBrackets = 3 * kMaxNodes + 1;
constexpr std::string_view kLayout = R"(Write each rack as {"rack": "rack1", "nodes": [{"node": "host1"}]})";

// SLS takes a number or its digits in quotes.
std::optional<std::int64_t> whole_number(const Json& value) {
  double number = 0;
  if (value.is_number()) {
    number = value.get<double>();
  } else if (value.is_string()) {
    const std::string text(trimmed(value.get_ref<const std::string&>()));
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || *end != '\0') return std::nullopt;
  } else {
    return std::nullopt;
  }
  if (number != std::floor(number)) return std::nullopt;
  return std::llround(std::clamp(number, -1e18, 1e18));
}

// Empty if the field is absent.
std::string name_in(const Json& object, const char* field, const std::string& place) {
  const auto value = object.find(field);
  if (value == object.end() || value->is_null()) return {};
  if (value->is_structured()) throw InputError(place, std::format("\"{}\" is not a name", field), kLayout);
  return value->is_string() ? std::string(trimmed(value->get_ref<const std::string&>())) : value->dump();
}

class NodeFileReader {
 public:
  explicit NodeFileReader(const std::filesystem::path& file) : list_{.place = file.string()} {}

  NodeList read() && {
    const std::string text = read_file(list_.place, kMaxFileBytes);
    if (std::ranges::count_if(text, [](char letter) { return letter == '[' || letter == '{'; }) > kMaxBrackets) {
      throw InputError(list_.place, std::format("holds more than {} objects and arrays", with_commas(kMaxBrackets)),
                       std::format("List at most {}", count_of(kMaxNodes, "node")));
    }
    std::ispanstream stream(text);
    while (!(stream >> std::ws).eof()) {
      const Json value = next_value(stream, text);
      if (!value.is_array()) {
        add_rack(value);
        continue;
      }
      for (const Json& rack : value) add_rack(rack);
    }
    if (list_.nodes.empty()) throw InputError(list_.place, "lists no nodes", kLayout);
    add_warnings();
    return std::move(list_);
  }

 private:
  Json next_value(std::istream& stream, std::string_view text) const {
    const std::size_t start = stream.tellg();
    try {
      Json value;
      stream >> value;
      return value;
    } catch (const Json::exception& error) {
      const auto* syntax = dynamic_cast<const Json::parse_error*>(&error);
      const std::size_t at = start + (syntax != nullptr ? syntax->byte - 1 : 0);
      const std::string place = std::format("{}:{}", list_.place, 1 + std::ranges::count(text.substr(0, at), '\n'));
      if (at >= text.size()) throw InputError(place, "ends in the middle of a rack", "Copy the whole file again");
      if (text.contains('\0')) throw InputError(place, "is not UTF-8 text", "Save it as UTF-8");
      throw InputError(place, "is not valid JSON", "Look there for a comment, a stray comma or a word with no quotes");
    }
  }

  void add_rack(const Json& rack) {
    const std::string place = std::format("{}: rack {}", list_.place, ++racks_);
    const auto nodes = rack.find("nodes");
    if (nodes == rack.end() || !nodes->is_array()) throw InputError(place, "has no \"nodes\" array", kLayout);
    std::string name = name_in(rack, "rack", place);
    if (!name.starts_with('/')) name = name.empty() ? std::string(kDefaultRack) : "/" + name;
    std::size_t number = 0;
    for (const Json& node : *nodes) add_node(node, name, std::format("{}, node {}", place, ++number));
  }

  void add_node(const Json& node, const std::string& rack, const std::string& place) {
    const std::string host = name_in(node, "node", place);
    if (host.empty()) throw InputError(place, "has no \"node\" name", kLayout);
    list_.add(host, rack);
    for (const auto& [field, value] : node.items()) {
      if (field == "node" || value.is_null()) continue;
      if (field == "labels") {
        const bool listed = value.is_array() && value.size() == 1 && value.front().is_string();
        if (!value.empty())
          list_.set_label(listed ? value.front().get<std::string>() : name_in(node, "labels", place), place);
      } else if (const auto amount = whole_number(value)) {
        list_.set_amount(field, *amount, place);
      } else if (field.contains('/') || std::ranges::contains(list_.resource_names, field)) {
        throw InputError(place, std::format("\"{}\" is not a whole number", field), "Write the number with no unit");
      } else {
        unknown_fields_.insert(field);
      }
    }
    const auto [earlier, is_new] = hosts_.emplace(host, list_.nodes.size() - 1);
    if (is_new) return;
    if (list_.nodes[earlier->second] != list_.nodes.back()) {
      throw InputError(place, std::format("{} is listed before, with another rack, size or label", host),
                       "Give each node a name of its own");
    }
    list_.nodes.pop_back();
    ++repeated_;
  }

  void add_warnings() {
    const auto warn = [&](std::string_view what) {
      list_.notes.warnings.push_back(std::format("{}: {}.", list_.place, what));
    };
    if (repeated_ > 0) warn(std::format("left out {}", count_of(repeated_, "repeated node")));
    if (!unknown_fields_.empty()) {
      warn("ignored fields that are not whole numbers: " +
           list_some(std::vector(unknown_fields_.begin(), unknown_fields_.end())));
    }
  }

  NodeList list_;
  std::map<std::string, std::size_t> hosts_;
  std::set<std::string> unknown_fields_;
  std::int64_t racks_ = 0;
  std::int64_t repeated_ = 0;
};

}  // namespace

NodeList read_sls_nodes(const std::filesystem::path& file) { return NodeFileReader(file).read(); }

}  // namespace yardage
