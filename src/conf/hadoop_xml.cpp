#include "conf/hadoop_xml.h"

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/words.h"
#include "conf/keys.h"
#include "conf/xml_file.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

constexpr int kMaxDepth = 100;  // Of elements, counted through includes.
constexpr int kMaxIncludes = 200;

// In the order in which Hadoop loads them.
constexpr auto kSiteFiles =
    std::to_array<std::string_view>({"core-site.xml", "yarn-site.xml", "resource-types.xml", "mapred-site.xml",
                                     "sls-runner.xml", "capacity-scheduler.xml"});

// Hadoop reads these files as a stream of tags with one property in hand, and does not look at how they nest. So a
// <value> or <property> deep inside another property, as Ambari writes them, changes that property.
class SiteReader {
 public:
  SiteReader(Properties& properties, Notes& notes) : properties_(properties), notes_(notes) {}

  // Returns false, having read nothing, for a Fair Scheduler allocation file.
  bool read(const fs::path& path) {
    const XmlFile file(path);
    if (local_name(file.root()) == "allocations") return false;
    folder_ = path.parent_path();
    open_files_ = {path};
    visit(file, file.root(), 0);
    if (!found_property_ && local_name(file.root()) != "configuration") {
      throw InputError(path.string(), std::format("holds <{}> and no Hadoop properties", file.root().name()),
                       "Name a file such as yarn-site.xml, or the folder that holds it");
    }
    return true;
  }

 private:
  struct Draft {
    std::string key;
    std::optional<std::string> value;
    bool final = false;
    std::string place;
  };

  void visit(const XmlFile& file, pugi::xml_node element, int depth) {
    if (depth > kMaxDepth) {
      throw InputError(file.place(element), std::format("elements nest more than {} deep", kMaxDepth),
                       "Put each property directly inside <configuration>");
    }
    const std::string_view name = local_name(element);
    if (name == "include") return include(file, element, depth);
    if (name == "property") return read_property(file, element, depth);
    if (name == "final") {
      draft_.final = text_of(element) == "true";
    } else if (name == "name" || name == "value") {
      const std::string text = text_of(element);
      if (text.empty()) return;
      if (name == "name") {
        draft_.key = trimmed(text);
      } else {
        if (draft_.value && *draft_.value != text) warn("has several <value> elements, and the last one counts");
        draft_.value = text;
      }
    } else {
      visit_children(file, element, depth);
    }
  }

  void visit_children(const XmlFile& file, pugi::xml_node element, int depth) {
    for (const pugi::xml_node child : element.children()) {
      if (child.type() == pugi::node_element) visit(file, child, depth + 1);
    }
  }

  void read_property(const XmlFile& file, pugi::xml_node element, int depth) {
    if (in_property_ && draft_.value) warn("is not read, because another <property> is nested inside it");
    draft_ = {.key = element.attribute("name").value(),
              .final = std::string_view(element.attribute("final").value()) == "true",
              .place = file.place(element)};
    if (const pugi::xml_attribute value = element.attribute("value")) draft_.value = value.value();
    const bool nested = std::exchange(in_property_, true);
    visit_children(file, element, depth);
    in_property_ = nested;
    found_property_ = true;
    if (!draft_.key.empty() && !properties_.load(draft_.key, draft_.value, draft_.final, draft_.place)) {
      warn("is not changed, because an earlier setting made it final");
    }
  }

  void warn(std::string_view what) {
    if (!bears_on_scheduling(draft_.key)) return;
    std::string warning = std::format("{}: {} {}, as in Hadoop.", draft_.place, draft_.key, what);
    if (notes_.warnings.empty() || notes_.warnings.back() != warning) notes_.warnings.push_back(std::move(warning));
  }

  // Hadoop looks beside the file that it was first given, however deep the include.
  fs::path resolve(std::string_view href, const std::string& place) const {
    if (href.starts_with("file:")) {
      href.remove_prefix(href.starts_with("file:///") ? 7 : 5);
    } else if (href.contains("://")) {
      throw InputError(place, "includes a URL, and only local files are read",
                       "Save that file beside this one and include it by name");
    }
    return folder_ / href;
  }

  void include(const XmlFile& file, pugi::xml_node element, int depth) {
    if (!element.attribute("href")) return;
    const std::string place = file.place(element);
    const fs::path path = resolve(element.attribute("href").value(), place);
    std::error_code ignored;
    if (!fs::exists(path, ignored)) {
      const pugi::xml_node fallback = element.find_child([](auto child) { return local_name(child) == "fallback"; });
      if (fallback) return visit_children(file, fallback, depth);
      throw InputError(place, std::format("includes {}, which does not exist", path.string()),
                       "Copy that file too, or give the include an <xi:fallback/>");
    }
    if (std::ranges::any_of(open_files_, [&](const fs::path& open) { return fs::equivalent(open, path, ignored); })) {
      throw InputError(place, std::format("includes {}, which makes a cycle", path.string()), "Remove that include");
    }
    if (++includes_ > kMaxIncludes) {
      throw InputError(place, std::format("is past the limit of {} includes", kMaxIncludes), "Merge some of the files");
    }
    open_files_.push_back(path);
    const XmlFile included(path);
    visit(included, included.root(), depth + 1);
    open_files_.pop_back();
  }

  Properties& properties_;
  Notes& notes_;
  fs::path folder_;
  std::vector<fs::path> open_files_;
  int includes_ = 0;
  Draft draft_;
  bool in_property_ = false;
  bool found_property_ = false;
};

void read_folder(const fs::path& folder, Properties& properties, Notes& notes) {
  bool found = false;
  for (const std::string_view name : kSiteFiles) {
    // A broken link, common in a copied folder, is reported and not passed over.
    std::error_code ignored;
    if (!fs::exists(fs::symlink_status(folder / name, ignored))) continue;
    SiteReader(properties, notes).read(folder / name);
    found = true;
  }
  if (std::error_code ignored; found || fs::exists(folder / kAllocationFileName, ignored)) return;
  std::vector<std::string> names(kSiteFiles.begin(), kSiteFiles.end());
  names.emplace_back(kAllocationFileName);
  throw InputError(folder.string(), std::format("holds none of {}", list_some(names, names.size())),
                   "Name Hadoop's configuration folder, such as etc/hadoop, or each file with its own --conf");
}

}  // namespace

bool is_site_folder(const fs::path& path) {
  std::error_code ignored;
  const auto holds = [&](std::string_view name) { return fs::exists(path / name, ignored); };
  return holds(kAllocationFileName) || std::ranges::any_of(kSiteFiles, holds);
}

SiteFiles read_site_files(std::span<const fs::path> paths, Notes& notes, const OtherSettings& other) {
  SiteFiles site;
  for (const fs::path& path : paths) {
    std::error_code ignored;
    if (const std::optional<Settings> settings = other ? other(path) : std::nullopt) {
      for (const auto& [key, value] : *settings) site.properties.load(key, value, false, path.string());
    } else if (fs::is_directory(path, ignored)) {
      read_folder(path, site.properties, notes);
      if (fs::exists(path / kAllocationFileName, ignored)) site.allocations_in_folder = path / kAllocationFileName;
    } else if (!SiteReader(site.properties, notes).read(path)) {
      site.allocations_named = path;
    }
  }
  return site;
}

}  // namespace yardage
