#include "conf/assemble.h"

#include <algorithm>
#include <format>
#include <set>
#include <utility>

#include "base/words.h"
#include "conf/assumed_cluster.h"
#include "conf/assumed_plans.h"
#include "conf/assumed_queues.h"
#include "conf/capacity/settings.h"
#include "conf/events.h"
#include "conf/fair/allocation_file.h"
#include "conf/fair/keys.h"
#include "conf/groups.h"
#include "conf/hadoop_xml.h"
#include "conf/history_site.h"
#include "conf/keys.h"
#include "conf/named_file.h"
#include "conf/resource_types.h"
#include "conf/scheduler_keys.h"
#include "conf/site_key_audit.h"

namespace yardage {
namespace {

constexpr std::string_view kDominantCalculator = "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator";

// What in a workload needs more than memory to be counted.
struct Needs {
  bool cores_only = false;      // Some tasks state cores and no memory.
  bool default_memory = false;  // Some rely on the default container's memory, as those of SLS and Rumen do.
  std::vector<std::string> extra_types;

  bool any() const { return cores_only || !extra_types.empty(); }
  std::string in_words() const {
    return extra_types.empty() ? "gives cores but no memory" : "asks for " + list_some(extra_types);
  }
};

Needs needs_of(const Workload& workload) {
  Needs needs;
  bool states_cores = false;
  bool states_memory = false;
  for (const Stage& stage : workload.stages) {
    const Request& request = workload.requests[stage.request];
    if (request.size.memory_mb() == kUnstated) (request.divisible ? needs.cores_only : needs.default_memory) = true;
    states_cores |= request.size.vcores() != kUnstated;
    states_memory |= request.size.memory_mb() != kUnstated;
  }
  needs.cores_only |= states_cores && !states_memory;
  for (std::size_t type = kVcores + 1; type < workload.resource_names.size(); ++type) {
    if (std::ranges::any_of(workload.requests, [&](const Request& request) { return request.size[type] > 0; })) {
      needs.extra_types.push_back(workload.resource_names[type]);
    }
  }
  return needs;
}

void assume_resource_types(std::vector<std::string> types, const std::optional<NodeList>& nodes, Properties& properties,
                           Notes& notes) {
  for (std::size_t type = kVcores + 1; nodes && type < nodes->resource_names.size(); ++type) {
    if (!std::ranges::contains(types, nodes->resource_names[type])) types.push_back(nodes->resource_names[type]);
  }
  std::string list;
  for (const std::string& type : types) list += (list.empty() ? "" : ",") + type;
  if (!types.empty() && assume(properties, key::kResourceTypes, list)) {
    notes.assumptions.push_back(std::format("With no --conf, {} is {}.", key::kResourceTypes, list));
  }
}

// Hadoop will not start with an extra resource type and the default calculator, even if no job asks for that type.
void assume_calculator(const Needs& needs, Properties& properties, Notes& notes) {
  const bool extra_types = read_resource_names(properties).size() > kVcores + 1;
  if (!(needs.any() || extra_types) || !assume(properties, key::kCalculator, kDominantCalculator)) return;
  notes.assumptions.push_back(
      std::format("{}, so the DominantResourceCalculator is used.",
                  needs.any() ? "The trace " + needs.in_words() : "There are extra resource types"));
}

// With memory out of the way, cores alone decide.
void assume_token_memory(Properties& properties, Notes& notes) {
  std::vector<std::string> keys;
  for (const std::string_view key : {key::kMinimumMemory, key::kContainerMemory, key::kMasterMemory}) {
    if (assume(properties, key, "1")) keys.emplace_back(key);
  }
  if (read_scheduler_kind(properties) == SchedulerKind::kFair && assume(properties, key::kIncrementMemory, "1"))
    keys.emplace_back(key::kIncrementMemory);
  if (keys.empty()) return;
  notes.assumptions.push_back(
      std::format("So that memory never holds back a task that states none, 1 MB is taken for {}.", list_some(keys)));
}

void assume_maximum_allocation(const Cluster& cluster, Properties& properties, Notes& notes) {
  // Hadoop refuses a maximum below the minimum. Nodes that small are reported by the run, job by job.
  Resources largest = read_minimum_allocation(properties, basic_resource_names());
  for (const Node& node : cluster.nodes) largest = max_each(largest, node.size);
  std::vector<std::string> amounts;
  if (assume(properties, key::kMaximumMemory, std::to_string(largest.memory_mb()))) {
    amounts.push_back(std::format("{} MB", largest.memory_mb()));
  }
  if (assume(properties, key::kMaximumVcores, std::to_string(largest.vcores()))) {
    amounts.push_back(count_of(largest.vcores(), "vcore"));
  }
  if (amounts.empty()) return;
  notes.assumptions.push_back(
      std::format("With no --conf, the maximum allocation is the largest node: {}.", list_some(amounts)));
}

void enable_labels(Cluster& cluster, Properties& properties, Notes& notes) {
  constexpr std::string_view kKey = "yarn.node-labels.enabled";
  const auto labelled = std::ranges::count_if(cluster.nodes, [](const Node& node) { return !node.label.empty(); });
  if (labelled == 0) return;
  const bool capacity = read_scheduler_kind(properties) == SchedulerKind::kCapacity;
  if (capacity && assume(properties, kKey, "true")) {
    notes.assumptions.push_back(std::format("Nodes have labels, so {} is true.", kKey));
  }
  if (capacity && properties.get_bool(kKey, false)) return;
  notes.warnings.push_back(
      std::format("The labels of {} are left out, since {}.", count_of(labelled, "node"),
                  capacity ? std::format("{} is false", kKey) : "only the Capacity Scheduler has labels"));
  for (Node& node : cluster.nodes) node = {node.host, node.rack, node.size};
}

// Hadoop's default is the Capacity Scheduler, but nobody gives an allocation file alone and means that.
void assume_fair_scheduler(GivenSettings& given) {
  const bool implied = given.allocations_named || (given.allocations_in_folder && !given.files_have_queues);
  if (implied && assume(given.properties, key::kSchedulerClass, scheduler_class("fair"))) {
    given.notes.assumptions.emplace_back(
        "No setting names a scheduler, so the allocation file's Fair Scheduler is used.");
  }
  if (given.allocations_named && read_scheduler_kind(given.properties) != SchedulerKind::kFair) {
    given.notes.warnings.push_back(
        std::format("{} has no effect without --scheduler fair.", given.allocations_named->string()));
  }
}

// Only now is the scheduler known. An option with the whole key wins, as a --vary must over a -D.
void complete_short_keys(Properties& properties) {
  for (const std::string& typed : properties.keys_with_prefix("")) {
    if (!is_short_key(typed) || !is_option(properties.place(typed))) continue;
    const std::string key = full_key(typed, read_scheduler_kind(properties));
    if (!is_option(properties.place(key))) properties.set(key, *properties.get(typed), properties.place(typed));
  }
}

void load_allocations(GivenSettings& given, const Needs& needs) {
  constexpr std::string_view kFileKey = "yarn.scheduler.fair.allocation.file";
  Properties& properties = given.properties;
  std::optional<std::filesystem::path> file = given.allocations_named;
  if (!file) {
    const std::filesystem::path named = properties.get_trimmed(kFileKey, kAllocationFileName);
    const bool usual =
        named == kAllocationFileName ||
        (named.filename() == kAllocationFileName && given.allocations_in_folder && properties.place(kFileKey) != "-D");
    file = usual ? given.allocations_in_folder : find_named_file(properties, kFileKey);
  }
  if (file) return load_allocation_file(*file, properties, given.notes);

  if (!given.has_files) assume(properties, "yarn.scheduler.fair.user-as-default-queue", "false");
  if (properties.contains(fair_key("root", "queues"))) return;
  const bool dominant =
      !given.has_files && needs.any() && assume(properties, fair_key("defaultQueueSchedulingPolicy"), "drf");
  given.notes.assumptions.push_back(
      std::format("There is no allocation file, so queues are created as jobs name them, with equal weights{}.",
                  dominant ? " and the policy drf" : ""));
}

void warn_if_not_counted(const Needs& needs, const Scenario& scenario, Notes& notes) {
  if (!needs.any() || counts_every_resource(scenario.properties)) return;
  const std::string ignores = std::format("counts memory alone and ignores {}, so nodes may be overfilled",
                                          needs.extra_types.empty() ? "cores" : "cores and every other resource");
  notes.warnings.push_back(
      scenario.scheduler == SchedulerKind::kFifo
          ? std::format("The trace {}, but the FIFO scheduler {}. Try --scheduler capacity.", needs.in_words(), ignores)
          : std::format("The trace {}, but the configured resource calculator {}. Try -D {}={}.", needs.in_words(),
                        ignores, key::kCalculator, kDominantCalculator));
}

void warn_of_users_without_groups(const Workload& workload, const Scenario& scenario, Notes& notes) {
  const auto needs_groups = [](const MappingRule& rule) {
    return rule.subject == MappingRule::Subject::kGroup || rule.target.contains("_group");
  };
  if (!scenario.capacity || std::ranges::none_of(scenario.capacity->mapping_rules, needs_groups)) return;
  std::set<std::string> users;
  for (const Job& job : workload.jobs) {
    if (scenario.capacity->groups.of(workload.names[job.user]).empty()) users.insert(workload.names[job.user]);
  }
  if (users.empty()) return;
  notes.warnings.push_back(std::format(
      "Queue mappings go by groups, and none are known for {}. List them in a file, and name it with -D {}=FILE.",
      list_some(std::vector(users.begin(), users.end())), kGroupsFileKey));
}

void warn_if_memory_binds(const Needs& needs, const Scenario& scenario, Notes& notes) {
  if (!needs.cores_only || !counts_every_resource(scenario.properties)) return;
  const std::int64_t memory_mb =
      std::max(scenario.yarn.minimum_allocation.memory_mb(), scenario.simulation.default_container.memory_mb());
  const auto binds = [&](const Node& node) { return node.size.memory_mb() / memory_mb < node.size.vcores(); };
  if (std::ranges::none_of(scenario.cluster.nodes, binds)) return;
  notes.warnings.push_back(std::format(
      "Tasks that state no memory get {} MB, so some nodes run out of memory before cores. Lower {} and {}.", memory_mb,
      key::kMinimumMemory, key::kContainerMemory));
}

}  // namespace

GivenSettings read_settings(const std::vector<std::filesystem::path>& conf, const std::vector<Override>& overrides,
                            const OtherSettings& other) {
  GivenSettings given{.has_files = !conf.empty()};
  SiteFiles site = read_site_files(conf, given.notes, other);
  given.properties = std::move(site.properties);
  given.allocations_named = site.allocations_named;
  given.allocations_in_folder = site.allocations_in_folder;
  given.files_have_queues = given.properties.contains(key::kRootQueues);
  given.has_site_file = std::ranges::any_of(given.properties.keys_with_prefix("yarn."), [](const std::string& key) {
    return !key.starts_with("yarn.scheduler.capacity.") && key != key::kSchedulerClass &&
           key != "yarn.resourcemanager.scheduler.monitor.enable";
  });
  apply_overrides(overrides, given);
  warn_of_slips(given.properties, given.notes);
  return given;
}

void apply_overrides(const std::vector<Override>& overrides, GivenSettings& given) {
  for (const auto& [key, value, place] : overrides) given.properties.set(key, value, place);
  // A file holds much that is not about scheduling, but a -D is typed in the hope that it changes something.
  for (const auto& [key, value, place] : overrides) {
    if (bears_on_scheduling(current_key_name(key)) || is_short_key(key) || given.properties.is_referred_to(key))
      continue;
    given.notes.ignore(key, std::format("{} {} has no effect on a simulation.{}", place, key, suggest_site_key(key)));
  }
}

Scenario assemble_scenario(GivenSettings given, std::optional<NodeList> nodes, const Workload& workload,
                           std::uint64_t seed, QueueRenames& renames) {
  Properties& properties = given.properties;
  Notes& notes = given.notes;
  count_events_from(workload.origin_ms, properties);
  assume_history_settings(workload, given);
  const Needs needs = needs_of(workload);
  load_groups(properties, workload, notes);
  assume_fair_scheduler(given);
  complete_short_keys(properties);
  if (!nodes) nodes = assume_history_nodes(workload, given);
  warn_of_other_schedulers_keys(properties, notes);
  if (read_scheduler_kind(properties) == SchedulerKind::kFair) load_allocations(given, needs);
  if (read_scheduler_kind(properties) == SchedulerKind::kCapacity) load_mapping_file(properties);
  if (!given.has_files) assume_resource_types(needs.extra_types, nodes, properties, notes);
  if (!given.files_have_queues && read_scheduler_kind(properties) == SchedulerKind::kCapacity) {
    renames = assume_queues(workload, properties, notes);
    assume_calculator(needs, properties, notes);
  }
  if (needs.cores_only && !needs.default_memory && counts_every_resource(properties)) {
    assume_token_memory(properties, notes);
  }
  Cluster cluster = choose_cluster(nodes, workload, properties, notes);
  enable_labels(cluster, properties, notes);
  if (!given.has_files) assume_maximum_allocation(cluster, properties, notes);

  Scenario scenario = make_scenario(properties, std::move(cluster), seed);
  if (assume_plans(given.reservations, scenario, properties, notes)) {
    scenario = make_scenario(properties, std::move(scenario.cluster), seed);
  }
  if (!given.reservations.empty() && scenario.fleet.changes()) {
    throw InputError("--reservation", "reservations are not modelled beside events or autoscaling",
                     "Leave out one of them");
  }
  scenario.reservations = std::move(given.reservations);
  warn_if_not_counted(needs, scenario, notes);
  warn_if_memory_binds(needs, scenario, notes);
  warn_of_users_without_groups(workload, scenario, notes);
  notes.append(scenario.notes);
  scenario.notes = std::move(notes);
  return scenario;
}

}  // namespace yardage
