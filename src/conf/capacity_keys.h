#pragma once

#include <span>
#include <string>
#include <string_view>

#include "conf/capacity_settings.h"
#include "conf/properties.h"
#include "model/notes.h"

namespace yardage {

// "yarn.scheduler.capacity.SETTING" and "yarn.scheduler.capacity.PATH.SETTING".
std::string capacity_key(std::string_view setting);
std::string capacity_key(std::string_view path, std::string_view setting);

// Whether Hadoop would make children for this queue as applications arrive.
bool creates_children(const Properties& properties, std::string_view path);

// Warns of each Capacity key that the run will not obey: one that is not modelled, misspelt, or for no queue.
void warn_of_ignored_capacity_keys(const Properties& properties, std::span<const QueueSettings> queues, Notes& notes);

}  // namespace yardage
