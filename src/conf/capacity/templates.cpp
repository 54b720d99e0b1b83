#include "conf/capacity/templates.h"

#include <format>
#include <ranges>

#include "base/error.h"
#include "base/words.h"
#include "conf/capacity/keys.h"

namespace yardage {
namespace {

std::string managed_template(const QueueSettings& parent) { return parent.path + ".leaf-queue-template"; }

void copy_keys(const Properties& given, std::string_view from, const QueueSettings& queue, Properties& live) {
  const std::string prefix = capacity_key(from, "");
  for (const std::string& key : given.keys_with_prefix(prefix)) {
    const std::string_view setting = std::string_view(key).substr(prefix.size());
    const std::string own = capacity_key(queue.path, setting);
    // Hadoop looks for users' weights only among the keys that it started with.
    if (setting.starts_with("user-settings.") || (queue.origin == Creation::kFlexible && given.contains(own))) continue;
    live.set(own, *given.get(key), given.place(key));
  }
}

// The path, then with * for its last part, its last two and so on.
std::vector<std::string> wildcard_paths(const Properties& given, const std::string& path) {
  std::vector<std::string> paths = {path};
  std::vector<std::string_view> parts = split_at(path, '.');
  const std::int64_t levels = std::min<std::int64_t>(std::ssize(parts) - 1, read_creation_depth(given, path));
  for (std::int64_t level = 1; level <= levels; ++level) {
    parts[parts.size() - level] = "*";
    paths.push_back(std::ranges::to<std::string>(std::views::join_with(parts, '.')));
  }
  return paths;
}

// Later copies win, so the general ones come first.
void apply_flexible(const Properties& given, const QueueSettings& parent, const QueueSettings& queue,
                    Properties& live) {
  if (queue.leaf) {
    live.set(capacity_key(queue.path, "user-limit-factor"), "-1", queue.path);
    live.set(capacity_key(queue.path, "maximum-am-resource-percent"), "1", queue.path);
  }
  const std::vector<std::string> paths = wildcard_paths(given, parent.path);
  for (const std::string_view kind : {"template", queue.leaf ? "leaf-template" : "parent-template"}) {
    for (const std::string& path : std::views::reverse(paths)) {
      copy_keys(given, std::format("{}.auto-queue-creation-v2.{}", path, kind), queue, live);
    }
  }
}

}  // namespace

Claims read_leaf_template(const QueueReader& reader, const QueueSettings& parent) {
  const std::string path = managed_template(parent);
  Claims claims =
      read_claims(reader.properties, reader.yarn, path, configured_labels(reader.properties, path), reader.notes);
  for (const auto& [label, claim] : claims) {
    const std::string place = reader.properties.place(label_key(path, label, "capacity"));
    if (claim.least != Resources{} && !parent.absolute()) {
      throw InputError(
          place, std::format("the leaf template of {} has absolute resources, but that queue has not", parent.path),
          "Give both the same kind of capacity");
    }
    if (!parent.may_use(label) || (parent.accessible_labels.contains("*") && !parent.claims.contains(label))) {
      throw InputError(
          place, std::format("the leaf template of {} names the label {}, which that queue lacks", parent.path, label),
          "Give the queue access to the label and a capacity for it");
    }
  }
  return claims;
}

Labels apply_templates(const Properties& given, const QueueSettings& parent, const QueueSettings& queue,
                       Properties& live) {
  const bool managed = queue.origin == Creation::kManaged;
  if (managed) {
    copy_keys(given, managed_template(parent), queue, live);
  } else {
    apply_flexible(given, parent, queue, live);
  }
  const Labels labels =
      configured_labels(given, managed ? managed_template(parent) : parent.path + ".auto-queue-creation-v2.template");
  return labels.size() > 1 ? labels : configured_labels(given, queue.path);
}

std::int32_t read_creation_depth(const Properties& properties, std::string_view path) {
  constexpr std::string_view kSetting = "auto-queue-creation-v2.maximum-queue-depth";
  return properties.get_int(capacity_key(path, kSetting), properties.get_int(capacity_key(kSetting), 2));
}

}  // namespace yardage
