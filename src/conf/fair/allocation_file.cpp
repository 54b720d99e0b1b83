#include "conf/fair/allocation_file.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "base/error.h"
#include "base/words.h"
#include "conf/fair/keys.h"
#include "conf/queue_limits.h"
#include "conf/xml_file.h"

namespace yardage {
namespace {

// They change no decision while ACLs on reservations are off and the cluster keeps its size.
constexpr auto kIdleElements = std::to_array<std::string_view>(
    {"aclAdministerReservations", "aclListReservations", "aclSubmitReservations", "reservation-planner"});
constexpr std::size_t kMaxSlips = 20;

bool is_queue(pugi::xml_node element) {
  const std::string_view name = element.name();
  return name == "queue" || name == "pool";
}

std::vector<pugi::xml_node> elements_in(pugi::xml_node parent) {
  std::vector<pugi::xml_node> elements;
  std::ranges::copy_if(parent.children(), std::back_inserter(elements),
                       [](pugi::xml_node child) { return child.type() == pugi::node_element; });
  return elements;
}

class AllocationReader {
 public:
  AllocationReader(const std::filesystem::path& path, Notes& notes) : file_(path), notes_(notes) {}

  Properties read() && {
    const pugi::xml_node top = file_.root();
    if (std::string_view(top.name()) != "allocations") {
      throw InputError(file_.place(top), std::format("holds <{}>, and not <allocations>", top.name()),
                       "Name the Fair Scheduler's allocation file");
    }
    set(fair_key("root", "type"), "parent", top);
    const std::vector<pugi::xml_node> elements = elements_in(top);
    const auto queues = std::ranges::count_if(elements, is_queue);
    pugi::xml_node policy;
    for (const pugi::xml_node element : elements) {
      const std::string_view name = element.name();
      if (is_queue(element)) {
        read_top_queue(element, queues == 1);
      } else if (name == "user") {
        read_user(element);
      } else if (name == "queuePlacementPolicy") {
        policy = element;
      } else {
        read_setting(element, name == "defaultQueueSchedulingMode" ? "defaultQueueSchedulingPolicy" : name,
                     kFairDefaultElements, std::string(kFairPrefix));
      }
    }
    if (children_.contains("root")) set(fair_key("root", "queues"), children_["root"], top);
    if (policy) read_policy(policy);
    return std::move(properties_);
  }

 private:
  void set(const std::string& key, std::string_view value, pugi::xml_node source) {
    properties_.set(key, value, file_.place(source));
  }

  // An ACL of one space admits nobody, so it is not trimmed.
  std::string value_of(pugi::xml_node element) const {
    const std::string text = text_of(element);
    if (text.empty()) {
      throw InputError(file_.place(element), std::format("<{}> is empty, which Hadoop refuses", element.name()),
                       "Give it a value, or remove it");
    }
    return std::string_view(element.name()).starts_with("acl") ? text : std::string(trimmed(text));
  }

  void read_setting(pugi::xml_node element, std::string_view name, std::span<const std::string_view> known,
                    const std::string& prefix) {
    if (std::ranges::contains(known, name)) return set(prefix + std::string(name), value_of(element), element);
    if (!std::ranges::contains(kIdleElements, name))
      warn_of_slip(element, std::format("<{}> in <{}>", name, element.parent().name()), closest_spelling(name, known));
  }

  void warn_of_slip(pugi::xml_node element, const std::string& slip, std::string_view meant) {
    if (slips_.size() == kMaxSlips || !slips_.insert(slip).second) return;
    notes_.warnings.push_back(std::format("{}: Hadoop 3.5 has no {}, and ignores it.{}", file_.place(element), slip,
                                          meant.empty() ? "" : std::format(" Did you mean {}?", meant)));
  }

  void check_attributes(pugi::xml_node element, std::string_view allowed) {
    const std::vector<std::string_view> known = split_at(allowed, ' ');
    for (const pugi::xml_attribute attribute : element.attributes()) {
      if (std::ranges::contains(known, attribute.name())) continue;
      warn_of_slip(element, std::format("attribute {} of <{}>", attribute.name(), element.name()),
                   closest_spelling(attribute.name(), known));
    }
  }

  void read_user(pugi::xml_node user) {
    constexpr std::array<std::string_view, 1> kElements = {"maxRunningApps"};
    check_attributes(user, "name");
    for (const pugi::xml_node element : elements_in(user)) {
      read_setting(element, element.name(), kElements,
                   fair_key(std::format("user.{}", user.attribute("name").value()), ""));
    }
  }

  void read_top_queue(pugi::xml_node element, bool alone) {
    if (lower_case(element.attribute("name").value()) != "root") return read_child(element, "root", 1);
    if (!alone) {
      throw InputError(file_.place(element), "the root queue has other queues beside it", "Move them inside it");
    }
    read_queue(element, "root", 0);
  }

  void read_child(pugi::xml_node element, const std::string& parent, std::size_t depth) {
    const std::string name(trimmed(element.attribute("name").value()));
    if (name.empty() || name.find_first_of(".,\n") != std::string::npos) {
      throw InputError(file_.place(element), std::format("\"{}\" is not a queue's name", name),
                       "Give it a name with no full stop or comma, and nest elements to nest queues");
    }
    const std::string path = std::format("{}.{}", parent, name);
    if (paths_.insert(path).second) {
      check_queue_limits(file_.place(element), paths_.size(), depth);
      children_[parent] += (children_[parent].empty() ? "" : ",") + name;
    }
    read_queue(element, path, depth);
  }

  void read_queue(pugi::xml_node queue, const std::string& path, std::size_t depth) {
    check_attributes(queue, "name type");
    bool parent = std::string_view(queue.attribute("type").value()) == "parent";
    for (const pugi::xml_node element : elements_in(queue)) {
      const std::string_view name = element.name();
      if (is_queue(element)) {
        read_child(element, path, depth + 1);
        parent = true;
      } else if (name != "reservation") {
        read_setting(element, name == "schedulingMode" ? "schedulingPolicy" : name, kFairQueueElements,
                     fair_key(path, ""));
      }
    }
    for (const char* for_leaves : {"maxAMShare", "reservation"}) {
      if (!parent || !queue.child(for_leaves)) continue;
      throw InputError(file_.place(queue.child(for_leaves)),
                       std::format("{} is a parent queue, and cannot have <{}>", path, for_leaves),
                       "Move it to the leaves");
    }
    if (parent) set(fair_key(path, "type"), "parent", queue);
    if (queue.child("reservation")) set(fair_key(path, "reservation"), "true", queue);
    if (children_.contains(path)) set(fair_key(path, "queues"), children_[path], queue);
  }

  void read_policy(pugi::xml_node policy) {
    if (!policy.first_child()) {
      throw InputError(file_.place(policy), "<queuePlacementPolicy> is empty, which Hadoop refuses",
                       "Give it rules, or remove it");
    }
    int number = 0;
    for (const pugi::xml_node rule : elements_in(policy)) {
      if (lower_case(rule.name()) != "rule") continue;
      const std::string key = fair_key("rule", std::to_string(++number));
      read_rule(rule, key);
      const std::vector<pugi::xml_node> inner = elements_in(rule);
      const auto last =
          std::ranges::find_last_if(inner, [](pugi::xml_node other) { return lower_case(other.name()) == "rule"; });
      if (!last.empty()) read_rule(last.front(), key + ".parent");
    }
  }

  void read_rule(pugi::xml_node rule, const std::string& key) {
    check_attributes(rule, "name create queue");
    set(key, rule.attribute("name").value(), rule);
    for (const char* name : {"create", "queue"}) {
      if (const pugi::xml_attribute attribute = rule.attribute(name))
        set(std::format("{}.{}", key, name), attribute.value(), rule);
    }
  }

  XmlFile file_;
  Notes& notes_;
  Properties properties_;
  std::set<std::string> paths_;
  std::map<std::string, std::string> children_;
  std::set<std::string> slips_;
};

}  // namespace

void load_allocation_file(const std::filesystem::path& path, Properties& properties, Notes& notes) {
  const Properties read = AllocationReader(path, notes).read();
  for (const std::string& key : read.keys_with_prefix("")) {
    if (!properties.contains(key)) properties.set(key, *read.get(key), read.place(key));
  }
}

}  // namespace yardage
