#pragma once

#include <span>
#include <string>
#include <string_view>

#include "conf/capacity/settings.h"
#include "conf/properties.h"
#include "model/notes.h"

namespace yardage {

// "yarn.scheduler.capacity.SETTING" and "yarn.scheduler.capacity.PATH.SETTING".
std::string capacity_key(std::string_view setting);
std::string capacity_key(std::string_view path, std::string_view setting);

// A queue's setting for one label, or its plain setting if the label is empty.
std::string label_key(std::string_view path, std::string_view label, std::string_view setting);

// Warns of each Capacity key that the run will not obey: one that is not modelled, misspelt, or for no queue.
void warn_of_ignored_capacity_keys(const Properties& properties, std::span<const QueueSettings> queues, Notes& notes);

}  // namespace yardage
