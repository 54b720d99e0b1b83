#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "conf/fair/fair_settings.h"
#include "sched/scheduler.h"

namespace yardage::fair {

struct QueueFacts {
  bool leaf = false;
  bool listed = false;  // In the allocation file.
};
// Both are false for a queue that does not exist.
using LookUp = std::function<QueueFacts(std::string_view path)>;

// The path of the leaf that the first rule to apply names. It need not exist yet.
OrRefusal<std::string> choose_queue(const FairSettings& settings, const Applicant& applicant, const LookUp& look_up);

// Whether an ACL, such as "ann,bob staff", lets the user in.
bool admits(std::string_view acl, std::string_view user, const Groups& groups);

}  // namespace yardage::fair
