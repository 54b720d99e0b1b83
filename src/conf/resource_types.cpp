#include "conf/resource_types.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <format>
#include <optional>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/words.h"
#include "conf/keys.h"

namespace yardage {
namespace {

constexpr std::string_view kUnitList = "Use one of p, n, u, m, k, M, G, T, P, Ki, Mi, Gi, Ti and Pi, or none";

// How many of the smallest unit, p, make one of `unit`.
std::optional<__int128_t> unit_size(std::string_view unit) {
  constexpr auto kDecimal = std::to_array<std::string_view>({"p", "n", "u", "m", "", "k", "M", "G", "T", "P"});
  constexpr auto kBinary = std::to_array<std::string_view>({"Ki", "Mi", "Gi", "Ti", "Pi"});
  __int128_t size = 1;
  for (const std::string_view name : kDecimal) {
    if (name == unit) return size;
    size *= 1000;
  }
  size = 1'000'000'000'000;
  for (const std::string_view name : kBinary) {
    size *= 1024;
    if (name == unit) return size;
  }
  return std::nullopt;
}

std::string type_key(std::string_view type, std::string_view setting) {
  return std::format("{}.{}.{}", key::kResourceTypes, type, setting);
}

void check_type(const Properties& properties, const std::string& name) {
  const std::string units_key = type_key(name, "units");
  const std::string unit = properties.get(units_key).value_or("");
  if (!unit_size(unit)) {
    throw InputError(properties.place(units_key), std::format("{} is \"{}\", which is not a unit", units_key, unit),
                     kUnitList);
  }
  if (!unit.empty() && (name == "yarn.io/gpu" || name == "yarn.io/fpga")) {
    throw InputError(properties.place(units_key), std::format("Hadoop allows no unit for {}", name),
                     std::format("Remove {}", units_key));
  }
  const std::string kind_key = type_key(name, "type");
  if (properties.get(kind_key).value_or("COUNTABLE") != "COUNTABLE") {
    throw InputError(properties.place(kind_key), std::format("{} can only be COUNTABLE", kind_key), "Remove it");
  }
}

struct Limit {
  std::string key;
  std::int64_t amount = 0;
};

enum class Bound : std::uint8_t { kMinimum, kMaximum };

Limit scheduler_limit(const Properties& properties, std::size_t type, Bound bound) {
  const auto read = [&](std::string_view key, std::int32_t fallback) {
    return Limit{std::string(key), properties.get_int(key, fallback)};
  };
  if (bound == Bound::kMinimum) return type == kMemory ? read(key::kMinimumMemory, 1024) : read(key::kMinimumVcores, 1);
  return type == kMemory ? read(key::kMaximumMemory, 8192) : read(key::kMaximumVcores, 4);
}

Limit limit(const Properties& properties, const ResourceNames& names, std::size_t type, Bound bound) {
  const std::string key = type_key(names[type], bound == Bound::kMinimum ? "minimum-allocation" : "maximum-allocation");
  const std::int64_t unset = type <= kVcores ? -1 : bound == Bound::kMinimum ? 0 : kMaxAmount;
  const std::int64_t amount = properties.get_long(key, unset);
  if (type <= kVcores && amount == unset) return scheduler_limit(properties, type, bound);
  return {key, std::min(amount, kMaxAmount)};
}

Resources read_limits(const Properties& properties, const ResourceNames& names, Bound bound) {
  Resources limits;
  for (std::size_t type = 0; type < names.size(); ++type) limits[type] = limit(properties, names, type, bound).amount;
  return limits;
}

void check_range(const Properties& properties, const Limit& minimum, const Limit& maximum, std::int64_t least) {
  if (minimum.amount < least) {
    throw InputError(properties.place(minimum.key), std::format("{} is {}", minimum.key, minimum.amount),
                     std::format("Make it at least {}", least));
  }
  if (minimum.amount > maximum.amount) {
    throw InputError(
        properties.place(properties.contains(maximum.key) ? maximum.key : minimum.key),
        std::format("{} is {}, which is more than {}, {}", minimum.key, minimum.amount, maximum.key, maximum.amount),
        "Raise the maximum or lower the minimum");
  }
}

}  // namespace

bool is_valid_resource_name(std::string_view name) {
  const auto letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const auto made_of = [&](std::string_view word, std::string_view marks) {
    return !word.empty() &&
           std::ranges::all_of(word, [&](char c) { return letter(c) || (c >= '0' && c <= '9') || marks.contains(c); });
  };
  if (const std::size_t slash = name.find('/'); slash != std::string_view::npos) {
    for (const std::string_view label : split_at(name.substr(0, slash), '.')) {
      if (!made_of(label, "-") || label.starts_with('-') || label.ends_with('-')) return false;
    }
    name.remove_prefix(slash + 1);
  }
  return made_of(name, "._-") && letter(name.front());
}

ResourceNames read_resource_names(const Properties& properties) {
  ResourceNames names = basic_resource_names();
  const std::string place = properties.place(key::kResourceTypes);
  for (const std::string& name : properties.get_list(key::kResourceTypes)) {
    if (name == "memory" || std::ranges::contains(names, name)) {
      throw InputError(place, std::format("{} declares {}, which is already a resource", key::kResourceTypes, name),
                       "List each extra type once, and leave out memory and vcores");
    }
    if (!is_valid_resource_name(name)) {
      throw InputError(place, std::format("\"{}\" is not a valid resource name", name),
                       "Use a name such as licences or yarn.io/gpu");
    }
    if (names.size() == kMaxResourceTypes) {
      throw InputError(place, std::format("there are more than {} extra resource types", kMaxResourceTypes - 2),
                       std::format("Set {} to those that jobs ask for", key::kResourceTypes));
    }
    check_type(properties, name);
    names.push_back(name);
  }
  return names;
}

Resources read_minimum_allocation(const Properties& properties, const ResourceNames& names) {
  return read_limits(properties, names, Bound::kMinimum);
}

Resources read_maximum_allocation(const Properties& properties, const ResourceNames& names) {
  return read_limits(properties, names, Bound::kMaximum);
}

void check_allocation_limits(const Properties& properties, const ResourceNames& names, std::int64_t least) {
  for (std::size_t type = 0; type < names.size(); ++type) {
    // Hadoop checks the scheduler's own keys even where others override them.
    if (type <= kVcores) {
      check_range(properties, scheduler_limit(properties, type, Bound::kMinimum),
                  scheduler_limit(properties, type, Bound::kMaximum), least);
    }
    check_range(properties, limit(properties, names, type, Bound::kMinimum),
                limit(properties, names, type, Bound::kMaximum), type <= kVcores ? least : 0);
  }
}

std::optional<std::int64_t> in_mebi_units(std::int64_t count, std::string_view unit) {
  return unit_size(unit).transform([&](__int128_t size) {
    const __int128_t mebi = *unit_size("Mi");
    return size >= mebi && count > kMaxAmount / (size / mebi) ? kMaxAmount
                                                              : static_cast<std::int64_t>(count * size / mebi);
  });
}

std::int64_t read_amount(const Properties& properties, std::string_view key, std::string_view type) {
  const std::string value = properties.get_trimmed(key, "0");
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  const auto to = unit_size(type == "memory-mb" ? "Mi" : properties.get(type_key(type, "units")).value_or(""));
  const bool bare_increment = *end == '\0' && key.ends_with("increment-allocation");
  const auto from = bare_increment ? to : unit_size(trimmed(end));
  if (error != std::errc() || number < 0 || !from || !to) {
    throw InputError(properties.place(key), std::format("{} is \"{}\", which is not a count and a unit", key, value),
                     kUnitList);
  }
  __int128_t scaled = 0;
  if (__builtin_mul_overflow(number, *from, &scaled) || scaled / *to > kMaxAmount) {
    throw InputError(properties.place(key), std::format("{} is past the limit of {} units", key, kMaxAmount),
                     std::format("Set {} to a larger unit", type_key(type, "units")));
  }
  return static_cast<std::int64_t>(scaled / *to);
}

}  // namespace yardage
