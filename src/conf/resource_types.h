#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "conf/properties.h"
#include "model/resources.h"

namespace yardage {

// Memory, vcores and then the types of yarn.resource-types in the order declared. Refuses what Hadoop would.
ResourceNames read_resource_names(const Properties& properties);
bool is_valid_resource_name(std::string_view name);

// For memory and vcores, a key under yarn.resource-types wins over the one under yarn.scheduler. A type with no
// configured maximum gets kMaxAmount.
Resources read_minimum_allocation(const Properties& properties, const ResourceNames& names);
Resources read_maximum_allocation(const Properties& properties, const ResourceNames& names);
// Refuses limits with which Hadoop would not start, or could grant nothing. `least` bounds memory and vcores.
void check_allocation_limits(const Properties& properties, const ResourceNames& names, std::int64_t least);

// A count of `unit`, such as Gi, in Mi. Empty if Hadoop does not know the unit.
std::optional<std::int64_t> in_mebi_units(std::int64_t count, std::string_view unit);

// The value of `key`, such as "4Gi", in the unit that `type` is declared with.
std::int64_t read_amount(const Properties& properties, std::string_view key, std::string_view type);

}  // namespace yardage
