#pragma once

#include <optional>
#include <string>

#include "conf/applicant.h"
#include "conf/capacity/catalog.h"

// Applies the mapping rules to the queues as they are now.
namespace yardage {

// The full path that the rules choose, which may have yet to be created. Empty if no rule applies.
OrRefusal<std::optional<std::string>> map_to_queue(const Catalog& catalog, const Applicant& applicant);

// Throws InputError for a rule whose target could never take a job, since Hadoop then refuses to start.
void check_mapping_rules(const Catalog& catalog);

}  // namespace yardage
