#include "conf/hadoop_xml.h"

#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <pugixml.hpp>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/input_file.h"
#include "base/words.h"
#include "conf/keys.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxFileBytes = 32 << 20;
constexpr int kMaxDepth = 100;  // Of elements, counted through includes.
constexpr int kMaxIncludes = 200;

// In the order in which Hadoop loads them.
constexpr auto kSiteFiles =
    std::to_array<std::string_view>({"core-site.xml", "yarn-site.xml", "resource-types.xml", "mapred-site.xml",
                                     "sls-runner.xml", "capacity-scheduler.xml"});

// Hadoop pays no heed to namespaces.
std::string_view local_name(pugi::xml_node element) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1);
}

// Comments and CDATA sections cut an element's text into pieces.
std::string text_of(pugi::xml_node element) {
  std::string text;
  for (const pugi::xml_node piece : element.children()) {
    text += piece.type() == pugi::node_element ? piece.child_value() : piece.value();
  }
  return text;
}

[[noreturn]] void refuse_fair_file(const fs::path& path) {
  throw InputError(path.string(), "is a Fair Scheduler allocation file, and that scheduler is not yet supported",
                   "Leave it out, and pass --scheduler capacity or --scheduler fifo");
}

class XmlFile {
 public:
  explicit XmlFile(const fs::path& path) : path_(path) {
    const std::string text = read_file(path, kMaxFileBytes);
    const pugi::xml_parse_result result = document_.load_buffer(
        text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_doctype);
    // The parser's offsets count bytes of UTF-8, so they give no line in a UTF-16 file.
    if (result.encoding == pugi::encoding_utf8 || result.encoding == pugi::encoding_latin1) {
      line_starts_.push_back(0);
      for (std::ptrdiff_t at = 0; at < std::ssize(text); ++at) {
        if (text[at] == '\n') line_starts_.push_back(at + 1);
      }
    }
    if (result.status == pugi::status_no_document_element) {
      throw InputError(path.string(), "is empty or is not XML", "Name a file that holds a <configuration> element");
    }
    if (!result) {
      throw InputError(place(result.offset), std::format("is not well-formed XML ({})", result.description()),
                       "Look for a tag that is not closed, or a file that was cut short");
    }
    check_outermost_nodes();
  }

  pugi::xml_node root() const { return document_.document_element(); }
  std::string place(pugi::xml_node node) const { return place(node.offset_debug()); }

 private:
  std::string place(std::ptrdiff_t offset) const {
    const auto line = std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin();
    return line == 0 ? path_.string() : std::format("{}:{}", path_.string(), line);
  }

  // The parser lets both of these pass, and settings would be lost without a word.
  void check_outermost_nodes() const {
    for (const pugi::xml_node node : document_.children()) {
      if (node.type() == pugi::node_doctype && std::string_view(node.value()).contains("<!ENTITY")) {
        throw InputError(place(node), "declares XML entities, which are not supported",
                         "Use ${variables} or XInclude, or expand them with xmllint --noent");
      }
      if (node.type() == pugi::node_element && node != root()) {
        throw InputError(place(node), std::format("<{}> stands after the end of <{}>", node.name(), root().name()),
                         "Put every property inside one <configuration> element");
      }
    }
  }

  fs::path path_;
  pugi::xml_document document_;
  std::vector<std::ptrdiff_t> line_starts_;
};

// Hadoop reads these files as a stream of tags with one property in hand, and does not look at how they nest. So a
// <value> or <property> deep inside another property, as Ambari writes them, changes that property.
class SiteReader {
 public:
  SiteReader(Properties& properties, Notes& notes) : properties_(properties), notes_(notes) {}

  void read(const fs::path& path) {
    const XmlFile file(path);
    if (local_name(file.root()) == "allocations") refuse_fair_file(path);
    folder_ = path.parent_path();
    open_files_ = {path};
    visit(file, file.root(), 0);
    if (!found_property_ && local_name(file.root()) != "configuration") {
      throw InputError(path.string(), std::format("holds <{}> and no Hadoop properties", file.root().name()),
                       "Name a file such as yarn-site.xml, or the folder that holds it");
    }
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
    read_hadoop_xml(folder / name, properties, notes);
    found = true;
  }
  if (found) return;
  if (std::error_code ignored; fs::exists(folder / "fair-scheduler.xml", ignored))
    refuse_fair_file(folder / "fair-scheduler.xml");
  const std::vector<std::string> names(kSiteFiles.begin(), kSiteFiles.end());
  throw InputError(folder.string(), std::format("holds none of {}", list_some(names, names.size())),
                   "Name Hadoop's configuration folder, such as etc/hadoop, or each file with its own --conf");
}

}  // namespace

void read_hadoop_xml(const fs::path& file, Properties& properties, Notes& notes) {
  SiteReader(properties, notes).read(file);
}

Properties read_site_files(std::span<const fs::path> paths, Notes& notes) {
  Properties properties;
  for (const fs::path& path : paths) {
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) {
      read_folder(path, properties, notes);
    } else {
      read_hadoop_xml(path, properties, notes);
    }
  }
  return properties;
}

}  // namespace yardage
