#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "conf/fair/placement_rules.h"
#include "conf/fair/resource_text.h"
#include "conf/groups.h"
#include "conf/queue_limits.h"
#include "model/notes.h"

namespace yardage {

struct YarnSettings;

enum class FairPolicy : std::uint8_t { kFair, kFifo, kDominant };

// Hadoop creates no queue whose parent's policy does not allow its own.
inline bool allows_child(FairPolicy parent, FairPolicy child) {
  return parent == FairPolicy::kDominant || (parent == FairPolicy::kFair && child != FairPolicy::kDominant);
}

// One queue of an allocation file, with the file's defaults and inheritance applied.
struct FairQueueSettings {
  bool leaf = true;
  bool reservable = false;  // A plan, whose first child is for the jobs with no reservation.
  FairPolicy policy = FairPolicy::kFair;
  float weight = 1;
  Resources minimum;
  FairAmount maximum;
  std::optional<FairAmount> child_maximum;  // For children that are not in the file.
  Resources largest_container = Resources::filled(kUnbounded);
  std::int32_t max_running_apps = kNoAppLimit;
  float master_share = 0.5F;     // -1 for no limit.
  std::string submitters = " ";  // As Hadoop writes an ACL. Those of the queues above count too.
  std::string administrators = " ";

  bool preemptable = true;
  TimeMs min_share_timeout_ms = kNever;
  TimeMs fair_share_timeout_ms = kNever;
  float fair_share_threshold = 0.5F;
};

struct FairPreemption {
  float utilization_threshold = 0.8F;
  TimeMs wait_before_kill_ms = 15 * kSecondMs;
  TimeMs recheck_ms = 0;  // How long after a search for victims an application is next looked at.
  bool takes_masters = true;
  std::map<std::string, bool, std::less<>> takes_masters_of_queue;
};

struct FairSettings {
  std::map<std::string, FairQueueSettings, std::less<>> queues;  // By path, the root included.
  std::vector<std::string> listed;  // Their paths, in the order in which their elements end.
  FairQueueSettings defaults;
  bool has_allocation_file = false;  // Only then does Hadoop delete the empty queues that placement made.
  std::vector<FairRule> rules;
  Groups groups;
  std::int32_t max_running_apps_per_user = kNoAppLimit;
  std::map<std::string, std::int32_t, std::less<>> max_running_apps_of_user;

  Resources increment = Resources::of(1024, 1);
  TimeMs update_interval_ms = 500;
  bool assign_multiple = false;
  bool dynamic_max_assign = true;
  std::int32_t max_assign = -1;
  bool size_based_weight = false;
  float node_locality_threshold = -1;
  float rack_locality_threshold = -1;
  float reservation_threshold = 2;  // In increments.
  float reservable_nodes = 0.05F;
  std::optional<FairPreemption> preemption;

  // What a queue that is not in the file starts from.
  FairQueueSettings unlisted_under(const FairQueueSettings& parent) const;
};

// Throws InputError where Hadoop would refuse to start.
FairSettings read_fair_settings(const Properties& properties, const YarnSettings& yarn, Notes& notes);

}  // namespace yardage
