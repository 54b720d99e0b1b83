// A job block as SystemML's -explain runtime prints it.
#include <re2/re2.h>
#include <array>
#include <map>
#include <ranges>

#include "base/error.h"
#include "base/words.h"
#include "matrix/script/script.h"

namespace yardage::matrix {
namespace {

struct Line {
  std::string_view value;
  std::string place;
};

constexpr auto kLists = std::to_array<std::pair<const char*, List>>({{"recreader inst", List::kReader},
                                                                     {"rand inst", List::kMapper},
                                                                     {"mapper inst", List::kMapper},
                                                                     {"shuffle inst", List::kMapper},
                                                                     {"agg inst", List::kAggregate},
                                                                     {"other inst", List::kReducer}});

using Printed = std::map<std::string, Line>;

std::vector<Printed> printed_blocks(std::string_view text, const std::string& origin) {
  std::vector<Printed> blocks;
  bool inside = false;
  std::int64_t number = 0;
  for (std::string_view line : split_at(text, '\n')) {
    ++number;
    line = trimmed(line.substr(std::min(line.find_first_not_of("- \t"), line.size())));
    const std::string key = lower_case(trimmed(line.substr(0, line.find('='))));
    if (key.ends_with("mr-job[") || (!inside && key == "jobtype")) {
      blocks.emplace_back();
      inside = true;
    }
    if (!inside || !line.contains('=')) continue;
    blocks.back()[key] = {trimmed(line.substr(line.find('=') + 1)), std::format("{}:{}", origin, number)};
    inside = key != "replication";
  }
  return blocks;
}

std::vector<std::string> items_of(std::string_view list) {
  std::vector<std::string> items;
  if (list.starts_with('[') && list.ends_with(']')) list = list.substr(1, list.size() - 2);
  for (const std::string_view item : split_at(list, ',')) {
    if (!trimmed(item).empty()) items.emplace_back(trimmed(item));
  }
  return items;
}

}  // namespace

Script parse_printed_job(std::string_view text, std::string origin, std::optional<std::int64_t> job) {
  Script script{std::move(origin)};
  // A copy from a web page has no-break spaces.
  std::string plain(text);
  RE2::GlobalReplace(&plain, "\u00a0", " ");
  std::vector<Printed> blocks = printed_blocks(plain, script.origin);
  if (job.value_or(1) > std::ssize(blocks) || (!job && blocks.size() > 1)) {
    throw InputError(script.origin, std::format("it holds {}", count_of(std::ssize(blocks), "job")),
                     "Pick one with --job, counting from 1");
  }
  Printed& block = blocks[job.value_or(1) - 1];
  for (const char* key : {"jobtype", "input labels", "output labels", "result indices"}) {
    if (!block.contains(key))
      throw InputError(script.origin, std::format("the job has no line \"{}\"", key),
                       "Paste the whole block, from MR-Job[ to ]");
  }
  const Line& type = block["jobtype"];
  if (!std::ranges::contains(std::vector<std::string>{"gmr", "gmrcell", "reblock", "mmcj", "mmrj"},
                             lower_case(type.value))) {
    throw InputError(type.place, std::format("a {} job cannot be run", type.value),
                     "Take the GMR job that follows: it reads any format, and a pick sorts for itself");
  }
  // Other lines may be passed over, but no instruction may.
  for (const auto& [key, line] : block) {
    if (key.ends_with("inst") && !std::ranges::contains(std::views::keys(kLists), key))
      throw InputError(line.place, std::format("\"{}\" is no list of instructions", key),
                       "Paste the line as SystemML printed it");
  }
  for (const std::string& label : items_of(block["input labels"].value))
    script.inputs.push_back({label, {}, block["input labels"].place});
  for (const auto& [key, list] : kLists) parse_instructions(block[key].value, list, block[key].place, script);
  const std::vector<std::string> labels = items_of(block["output labels"].value);
  const Line& results = block["result indices"];
  const std::vector<std::string> indexes = items_of(results.value);
  if (labels.size() != indexes.size())
    throw InputError(results.place, "the result indices do not match the output labels", "Give one for each");
  for (std::size_t place = 0; place < labels.size(); ++place)
    script.outputs.push_back({labels[place], {}, results.place, indexes[place]});
  if (block.contains("num reducers"))
    script.reducers = parse_count(block["num reducers"].value, block["num reducers"].place);
  return script;
}

}  // namespace yardage::matrix
