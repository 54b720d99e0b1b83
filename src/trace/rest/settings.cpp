// Turns a ResourceManager's account of its scheduler back into the properties that would give it.
#include <algorithm>
#include <format>
#include <map>

#include "base/words.h"
#include "trace/rest/reply.h"
#include "trace/site_hints.h"

namespace yardage {
namespace {

std::string as_float(double number) { return std::format("{}", static_cast<float>(number)); }

std::string joined(const std::vector<std::string>& names) {
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : ",") + name;
  return list;
}

std::string short_name(const Json& queue) {
  const std::string name = text_in(queue, "queueName");
  return name.substr(name.rfind('.') + 1);
}

void add_partitions(const Json& queue, const std::string& path, bool leaf, Settings& settings) {
  for (const Json* partition : elements(field(field(queue, "capacities"), "queueCapacitiesByPartition"))) {
    const std::string label = text_in(*partition, "partitionName");
    if (const double percent = number_in(*partition, "maxAMLimitPercentage"); leaf && label.empty() && percent > 0) {
      settings[capacity_hint(path, "maximum-am-resource-percent")] = std::format("{:.6g}", percent / 100);
    }
    if (label.empty() || number_in(*partition, "capacity") <= 0) continue;
    const std::string place = std::format("{}.accessible-node-labels.{}", path, label);
    settings[capacity_hint(place, "capacity")] = as_float(number_in(*partition, "capacity"));
    settings[capacity_hint(place, "maximum-capacity")] = as_float(number_in(*partition, "maxCapacity", 100));
  }
}

// Returns whether the queue creates children, and leaves out those that it has created, which come and go.
bool add_creation(const Json& queue, const std::string& path, std::vector<const Json*>& children, Settings& settings) {
  if (text_in(queue, "autoCreateChildQueueEnabled") == "true") {
    settings[capacity_hint(path, "auto-create-child-queue.enabled")] = "true";
    // Each name begins with "leaf-queue-template".
    for (const Json* property : elements(field(field(queue, "leafQueueTemplate"), "property")))
      settings[capacity_hint(path, text_in(*property, "name"))] = text_in(*property, "value");
    children.clear();
    return true;
  }
  if (text_in(queue, "autoCreationEligibility") != "flexible") return false;
  settings[capacity_hint(path, "auto-queue-creation-v2.enabled")] = "true";
  for (const auto& [name, kind] : {std::pair("autoQueueTemplateProperties", "template"),
                                   {"autoQueueLeafTemplateProperties", "leaf-template"},
                                   {"autoQueueParentTemplateProperties", "parent-template"}}) {
    for (const Json* property : elements(field(field(queue, name), "property"))) {
      settings[capacity_hint(path, std::format("auto-queue-creation-v2.{}.{}", kind, text_in(*property, "name")))] =
          text_in(*property, "value");
    }
  }
  std::erase_if(children, [](const Json* child) { return text_in(*child, "creationMethod").starts_with("dynamic"); });
  return true;
}

void add_capacity_queue(const Json& queue, const std::string& path, SparedLeaves& spared, Settings& settings) {
  std::vector<const Json*> children = elements(field(field(queue, "queues"), "queue"));
  const bool creates = add_creation(queue, path, children, settings);
  const bool leaf = children.empty() && !creates;
  add_partitions(queue, path, leaf, settings);
  if (path != "root") {
    for (const auto& [name, key] : {std::pair("maxCapacity", "maximum-capacity"),
                                    {"state", "state"},
                                    {"queuePriority", "priority"},
                                    {"maxParallelApps", "max-parallel-apps"},
                                    {"userLimit", "minimum-user-limit-percent"},
                                    {"userLimitFactor", "user-limit-factor"},
                                    {"maxApplications", "maximum-applications"},
                                    {"defaultPriority", "default-application-priority"},
                                    {"defaultNodeLabelExpression", "default-node-label-expression"},
                                    {"maxApplicationLifetime", "maximum-application-lifetime"},
                                    {"defaultApplicationLifetime", "default-application-lifetime"}}) {
      const std::string value = text_in(queue, name);
      if (!value.empty() && value != "<DEFAULT_PARTITION>") settings[capacity_hint(path, key)] = value;
    }
    std::vector<std::string> labels;
    for (const Json* label : elements(field(queue, "nodeLabels")))
      labels.push_back(label->is_string() ? label->get<std::string>() : "");
    if (!labels.empty()) settings[capacity_hint(path, "accessible-node-labels")] = joined(labels);
  }
  if (leaf) {
    for (const auto& [name, key] :
         {std::pair("memory", "maximum-allocation-mb"), {"vCores", "maximum-allocation-vcores"}}) {
      // Zero stands for the cluster's.
      if (number_in(field(queue, "maximumAllocation"), name) > 0)
        settings[capacity_hint(path, key)] = text_in(field(queue, "maximumAllocation"), name);
    }
    if (lower_case(text_in(queue, "orderingPolicyInfo")).starts_with("fair"))
      settings[capacity_hint(path, "ordering-policy")] = "fair";
    for (const auto& [name, leaves] : {std::pair("preemptionDisabled", &spared.from_others),
                                       {"intraQueuePreemptionDisabled", &spared.from_itself}}) {
      if (queue.contains(name)) (*leaves)[path] = text_in(queue, name) == "true";
    }
    return;
  }
  if (const std::string policy = text_in(queue, "orderingPolicyInfo"); policy.ends_with("utilization"))
    settings[capacity_hint(path, "ordering-policy")] = policy;
  // Weights and absolute amounts become the percentages that they came to.
  std::map<std::string, double> shares;
  for (const Json* child : children) {
    const double part = text_in(*child, "mode") == "weight" ? number_in(*child, "normalizedWeight") : 0;
    shares[short_name(*child)] = part > 0 ? 100 * part : number_in(*child, "capacity");
    add_capacity_queue(*child, std::format("{}.{}", path, short_name(*child)), spared, settings);
  }
  if (!children.empty()) hint_children(path, shares, settings);
  for (const Json* child : creates ? children : std::vector<const Json*>()) {
    settings[capacity_hint(std::format("{}.{}", path, short_name(*child)), "capacity")] =
        as_float(number_in(*child, "weight", 1)) + "w";
  }
}

void add_fair_queue(const Json& queue, const std::string& path, Settings& settings) {
  const auto set = [&](std::string_view element, const std::string& value) {
    if (!value.empty()) settings[std::format("yardage.fair.{}.{}", path, element)] = value;
  };
  const auto memory_mb = [](const Json& of, std::string_view name) { return number_in(field(of, name), "memory"); };
  const auto amounts = [&](std::string_view name) {
    return std::format("{:.0f} mb, {:.0f} vcores", memory_mb(queue, name), number_in(field(queue, name), "vCores"));
  };
  set("schedulingPolicy", text_in(queue, "schedulingPolicy"));
  set("maxRunningApps", text_in(queue, "maxApps"));
  if (text_in(queue, "preemptable") == "false") set("allowPreemptionFrom", "false");
  if (memory_mb(queue, "minResources") > 0) set("minResources", amounts("minResources"));
  // A queue with no maximum shows the cluster's size.
  const auto is_capped = [&](std::string_view type) {
    return number_in(field(queue, "maxResources"), type) < number_in(field(queue, "clusterResources"), type);
  };
  if (is_capped("memory") || is_capped("vCores")) set("maxResources", amounts("maxResources"));
  // No weight is shown, but steady shares are in their proportion where no limit binds.
  if (const double steady_mb = memory_mb(queue, "steadyFairResources"); path != "root" && steady_mb > 0)
    set("weight", as_float(steady_mb / 1024));

  // Hadoop 2.6 has no "queue" between a queue and its children.
  const Json& below = field(queue, "childQueues");
  std::vector<std::string> names;
  for (const Json* child : elements(below.contains("queue") ? field(below, "queue") : below)) {
    if (short_name(*child).empty()) continue;
    names.push_back(short_name(*child));
    add_fair_queue(*child, std::format("{}.{}", path, names.back()), settings);
  }
  set("queues", joined(names));
}

}  // namespace

Settings settings_in(const Json& reply) {
  Settings settings;
  for (const Json* property : elements(field(reply, reply.contains("property") ? "property" : "properties"))) {
    settings[text_in(*property, property->contains("key") ? "key" : "name")] = text_in(*property, "value");
  }
  const Json& info = field(field(reply, "scheduler"), "schedulerInfo");
  const std::string type = text_in(info, "type");
  for (const auto& [name, title] : {std::pair("capacity", "Capacity"), {"fair", "Fair"}, {"fifo", "Fifo"}}) {
    if (!type.starts_with(name)) continue;
    settings["yarn.resourcemanager.scheduler.class"] =
        std::format("org.apache.hadoop.yarn.server.resourcemanager.scheduler.{}.{}Scheduler", name, title);
  }
  if (type.starts_with("capacity")) {
    SparedLeaves spared;
    add_capacity_queue(info, "root", spared, settings);
    hint_preemption(spared, settings);
  }
  if (type.starts_with("fair")) add_fair_queue(field(info, "rootQueue"), "root", settings);
  return settings;
}

}  // namespace yardage
