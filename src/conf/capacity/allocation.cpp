#include "conf/capacity/allocation.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <format>
#include <string>

#include "base/error.h"
#include "base/words.h"
#include "conf/capacity/keys.h"

namespace yardage {
namespace {

void check_within_cluster(const Properties& properties, const YarnSettings& yarn, const std::string& key,
                          std::size_t type, std::int64_t amount) {
  if (amount <= yarn.maximum_allocation[type]) return;
  throw InputError(properties.place(key),
                   std::format("{} allows {} {}, but the cluster's maximum allocation is {}", key, amount,
                               yarn.resource_names[type], yarn.maximum_allocation[type]),
                   "Lower it, or raise the maximum in yarn-site.xml or resource-types.xml");
}

std::string_view full_type_name(std::string_view name) {
  return name == "memory" ? "memory-mb" : name == "gpu" ? "yarn.io/gpu" : name == "fpga" ? "yarn.io/fpga" : name;
}

// One pair of a list such as "memory-mb=4G,vcores=2".
void read_pair(const Properties& properties, const YarnSettings& yarn, const std::string& key, std::string_view pair,
               Resources& maximum) {
  const std::string_view name = pair.substr(0, pair.find('='));
  const std::string_view value = pair.substr(std::min(name.size() + 1, pair.size()));
  std::int64_t amount = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), amount);
  std::string unit = lower_case(value.substr(static_cast<std::size_t>(end - value.data())));
  if (unit.starts_with(' ')) unit.erase(0, 1);
  if (error != std::errc() || value.starts_with('-') || !(unit.empty() || unit == "m" || unit == "g")) {
    throw InputError(properties.place(key),
                     std::format("{} holds \"{}\", which is not a name and an amount", key, pair),
                     "Write such as memory-mb=4096,vcores=2, with M, G or no unit");
  }
  const auto known = std::ranges::find(yarn.resource_names, full_type_name(name));
  if (known == yarn.resource_names.end()) {
    throw InputError(properties.place(key), std::format("{} names \"{}\", which is not a resource type", key, name),
                     std::format("Use {}", list_some(yarn.resource_names, kMaxResourceTypes)));
  }
  const auto type = static_cast<std::size_t>(known - yarn.resource_names.begin());
  // Units count for memory only, and under its short name a bare number is in bytes.
  if (name == "memory" && unit.empty()) amount >>= 20;
  amount = std::min(amount, kMaxAmount);
  maximum[type] = type == kMemory && unit == "g" ? amount * 1024 : amount;
}

Resources read_list(const Properties& properties, const YarnSettings& yarn, const std::string& key, Notes& notes) {
  std::string list = properties.get_trimmed(key, "");
  while (list.ends_with(',')) list.pop_back();
  Resources maximum;
  for (const std::string_view pair : split_at(list, ',')) read_pair(properties, yarn, key, trimmed(pair), maximum);
  for (std::size_t type = 0; type < yarn.resource_names.size(); ++type) {
    check_within_cluster(properties, yarn, key, type, maximum[type]);
  }
  if (maximum.memory_mb() == 0 || maximum.vcores() == 0) {
    notes.warnings.push_back(
        std::format("{}: Hadoop reads {} as {}, so hardly any request is valid there. Give both memory-mb and vcores.",
                    properties.place(key), key, describe(maximum, yarn.resource_names)));
  }
  return maximum;
}

}  // namespace

Resources read_queue_maximum_allocation(const Properties& properties, const YarnSettings& yarn, std::string_view path,
                                        const Resources& inherited, Notes& notes) {
  const std::string list_key = capacity_key(path, "maximum-allocation");
  if (!properties.get(list_key).value_or("").empty()) return read_list(properties, yarn, list_key, notes);
  Resources maximum = inherited;
  for (const std::size_t type : {kMemory, kVcores}) {
    const std::string key = list_key + (type == kMemory ? "-mb" : "-vcores");
    const std::int32_t amount = properties.get_int(key, -1);
    if (amount == -1) continue;
    check_within_cluster(properties, yarn, key, type, amount);
    maximum[type] = amount;
  }
  return maximum;
}

}  // namespace yardage
