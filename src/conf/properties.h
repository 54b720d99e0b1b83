#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace yardage {

// The key trimmed, or the one that replaced it if Hadoop has deprecated it.
std::string_view current_key_name(std::string_view key);

// Hadoop's Configuration: keys and values, each with the place that set it.
class Properties {
 public:
  // Sets a value whatever was there, as -D does. `place` is such as "yarn-site.xml:12" or "-D".
  void set(std::string_view key, std::string_view value, std::string_view place);
  // Sets a value as a file does: not if an earlier one made the key final, and then it returns false. With no value,
  // the key keeps the one that it has, and can still be made final.
  bool load(std::string_view key, const std::optional<std::string>& value, bool final, std::string_view place);

  bool contains(std::string_view key) const;
  // The value with ${variables} expanded, and not trimmed.
  std::optional<std::string> get(std::string_view key) const;
  // These trim and parse as Hadoop does, and throw InputError with the key's place where Hadoop would throw.
  std::string get_trimmed(std::string_view key, std::string_view fallback) const;
  std::int32_t get_int(std::string_view key, std::int32_t fallback) const;
  std::int64_t get_long(std::string_view key, std::int64_t fallback) const;
  // Also throws for a value outside the bounds.
  std::int64_t get_between(std::string_view key, std::int64_t fallback, std::int64_t least, std::int64_t most) const;
  float get_float(std::string_view key, float fallback) const;
  bool get_bool(std::string_view key, bool fallback) const;
  // Comma-separated, each part trimmed.
  std::vector<std::string> get_list(std::string_view key) const;

  // Where the key was set, for an InputError; the key itself if it was not.
  std::string place(std::string_view key) const;
  // Whether any value holds ${key}.
  bool is_referred_to(std::string_view key) const;
  // In order.
  std::vector<std::string> keys_with_prefix(std::string_view prefix) const;
  // The NAME of each key of the form PREFIX NAME SUFFIX.
  std::vector<std::string> names_between(std::string_view prefix, std::string_view suffix) const;

 private:
  struct Entry {
    std::string value;
    std::string place;
  };
  std::optional<std::string> variable(std::string_view name) const;

  std::map<std::string, Entry, std::less<>> entries_;
  std::set<std::string, std::less<>> final_keys_;
};

}  // namespace yardage
