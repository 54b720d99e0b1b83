#pragma once

#include <format>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "conf/properties.h"

namespace yardage::test {

using Settings = std::initializer_list<std::pair<std::string_view, std::string_view>>;

inline Properties properties_of(Settings settings) {
  Properties properties;
  for (const auto& [key, value] : settings) properties.set(key, value, "site.xml:7");
  return properties;
}

inline std::string site_xml(Settings settings) {
  std::string text = "<configuration>\n";
  for (const auto& [key, value] : settings) {
    text += std::format("<property><name>{}</name><value>{}</value></property>\n", key, value);
  }
  return text + "</configuration>\n";
}

}  // namespace yardage::test
