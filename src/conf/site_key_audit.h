#pragma once

#include <string>
#include <string_view>

#include "conf/properties.h"
#include "model/notes.h"

namespace yardage {

// " Did you mean KEY?" for the modelled key outside the schedulers' own prefixes that is nearest, or nothing.
std::string suggest_site_key(std::string_view key);

// Warns of keys that are a slip for one that is modelled, and of switches that are neither true nor false.
void warn_of_slips(const Properties& all, Notes& notes);

// Warns of each -D that only another scheduler would read. Files often hold the settings of both.
void warn_of_other_schedulers_keys(const Properties& all, Notes& notes);

// Throws InputError if a scenario's notes say that the key is ignored, as one is that is misspelt or names no queue.
void require_read(const Notes& notes, const std::string& key);

}  // namespace yardage
