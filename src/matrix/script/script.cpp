// The job file.
#include "matrix/script/script.h"

#include <re2/re2.h>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/lines.h"
#include "base/words.h"

namespace yardage::matrix {
namespace {

// "X = x.csv header=true", with quotes around a path or value that needs them.
Port parse_port(std::string_view text, const std::string& place, const std::filesystem::path& folder) {
  static const RE2 name_part(R"(\s*([\w.]+)\s*)");
  static const RE2 setting_part(R"re((.*?)\s+(\w+)\s*=\s*(?:"([^"]*)"|(\S+))\s*)re");
  std::vector<MetaSetting> settings;
  std::string rest(text);
  for (std::string before, key, in_quotes, bare;
       RE2::FullMatch(rest, setting_part, &before, &key, &in_quotes, &bare) && !trimmed(before).empty();
       rest = before) {
    settings.push_back({lower_case(key), in_quotes + bare, place});
  }
  const std::size_t equals = rest.find('=');
  std::string name;
  std::string_view path = equals == std::string::npos ? "" : trimmed(std::string_view(rest).substr(equals + 1));
  if (!RE2::FullMatch(rest.substr(0, equals), name_part, &name)) {
    throw InputError(place, std::format("\"{}\" does not name a matrix", trimmed(text)),
                     "Write NAME = PATH, and then any KEY=VALUE");
  }
  if (path.size() > 1 && path.starts_with('"') && path.ends_with('"')) path = path.substr(1, path.size() - 2);
  return {name, {path.empty() ? "" : folder / path, std::move(settings)}, place};
}

std::string_view without_comment(std::string_view line) {
  bool in_quotes = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    in_quotes ^= line[at] == '"';
    if (line[at] == '#' && !in_quotes) return line.substr(0, at);
  }
  return line;
}

}  // namespace

Script parse_script(std::string_view text, std::string origin, const std::filesystem::path& folder,
                    std::optional<std::int64_t> job) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (text.contains('\0')) throw InputError(origin, "this is not UTF-8 text", "Save the job as UTF-8");
  // Where lines end in a carriage return alone, the first comment would hide the rest.
  std::string unified(text);
  static const RE2 line_end("\r\n?", RE2::Latin1);
  RE2::GlobalReplace(&unified, line_end, "\n");
  text = unified;
  if (RE2::PartialMatch(lower_case(text), R"((?m)^[-\s]*(mr-job\[|input labels\s*=))"))
    return parse_printed_job(text, std::move(origin), job);
  static const std::map<std::string, List> lists = {{"reader", List::kReader},
                                                    {"mapper", List::kMapper},
                                                    {"aggregate", List::kAggregate},
                                                    {"reducer", List::kReducer}};
  static const RE2 keyword_line(
      R"((?i)\s*(input|output|reader|mapper|aggregate|reducer|reducers|replication|jvm[-_ ]?reuse)(?:\s*:|\s|$)\s*((?:==|<[^-]|[^=<\s]).*?)?\s*)");
  Script script{std::move(origin)};
  std::int64_t number = 0;
  bool assigning = false;
  for (const std::string_view line : split_at(text, '\n')) {
    const std::string place = std::format("{}:{}", script.origin, ++number);
    std::string keyword;
    std::string rest;
    if (!RE2::FullMatch(without_comment(line), keyword_line, &keyword, &rest)) {
      // Neighbouring lines are parsed together, since an expression may run over several.
      if (!std::exchange(assigning, true)) script.statements.push_back({.line = number});
      script.statements.back().text.append(line).append(1, '\n');
      continue;
    }
    assigning = false;
    keyword = lower_case(keyword);
    if (keyword == "input" || keyword == "output")
      (keyword == "input" ? script.inputs : script.outputs).push_back(parse_port(rest, place, folder));
    if (lists.contains(keyword)) parse_instructions(rest, lists.at(keyword), place, script);
    if (keyword == "reducers") script.reducers = parse_count(rest, place);
  }
  return script;
}

}  // namespace yardage::matrix
