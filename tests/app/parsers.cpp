#include "app/parsers.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "app/matrix.h"
#include "base/quantities.h"
#include "base/typed_dates.h"
#include "base/words.h"
#include "conf/assemble.h"
#include "conf/groups_file.h"
#include "conf/reservation_json.h"
#include "conf/scenario_bytes.h"
#include "model/workload_builder.h"
#include "model/workload_check.h"
#include "plan/axes.h"
#include "plan/goal.h"
#include "plan/shaping.h"
#include "plan/size.h"
#include "support/files.h"
#include "support/scenarios.h"
#include "trace/formats.h"
#include "workload/merge.h"

namespace yardage::test {
namespace {

namespace fs = std::filesystem;

Progress briefly() {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  return {.on_update = [end](double /*fraction*/) {
    if (std::chrono::steady_clock::now() > end) throw Interrupted();
  }};
}

// Each must be tried although an earlier one refuses.
void try_each(const auto&... calls) {
  const auto attempt = [](const auto& call) {
    try {
      call();
      return true;
    } catch (const InputError&) {
      return false;
    }
  };
  if ((0 + ... + attempt(calls)) == 0) throw InputError("the bytes", "no parser takes them", "Try others");
}

void parse_trace(const fs::path& file, std::string_view bytes) {
  std::vector<Workload> parts;
  parts.push_back(read_trace(file, recognise_format(file),
                             {.skip_invalid = bytes.size() % 2 == 0, .threads = 1, .progress = briefly()}));
  const Workload workload = merge(std::move(parts));
  if (const std::optional<std::string_view> fault = find_fault(workload)) throw InvariantError(std::string(*fault));
}

// What settings say is known to be usable only once a scheduler has been made of them and has run a job.
void run_site(GivenSettings given) {
  WorkloadBuilder builder;
  builder.add_job({.id = "job", .queue = builder.name("a"), .user = builder.name("ana")});
  builder.add_stage(builder.request({}));
  builder.add_tasks(2, kSecondMs);
  Workload workload = builder.finish();
  given.properties.set("yardage.stuck-after-ms", "20000", "-D");
  workload.origin_ms = kMaxTimeMs / 4;
  read_shaping(given.properties, workload.origin_ms);
  const Scenario scenario = scenario_for(workload, std::move(given), parse_cluster_spec("2x8g:8c"));
  if (!scenario.fleet.autoscaling) simulate(workload, scenario, {.progress = briefly()});
}

void parse_site(const fs::path& file, std::string_view /*bytes*/) { run_site(read_settings({file}, {})); }

void parse_settings(const fs::path& /*file*/, std::string_view bytes) {
  std::vector<Override> overrides;
  for (const std::string_view line : split_at(bytes, '\n')) {
    if (const std::size_t equals = line.find('='); equals != std::string_view::npos)
      overrides.push_back({std::string(line.substr(0, equals)), std::string(line.substr(equals + 1))});
  }
  run_site(read_settings({}, overrides));
}

void parse_list(const fs::path& file, std::string_view bytes) {
  try_each([&] { read_sls_nodes(file); }, [&] { read_reservations(file); }, [&] { read_scenario(file); },
           [&] { read_groups_file({file, std::string(bytes)}); });
}

void parse_words(const fs::path& /*file*/, std::string_view bytes) {
  parse_duration(bytes, kMinuteMs, DecimalMark::kComma);
  parse_memory_mb(bytes);
  parse_typed_date(bytes, DateOrder::kMonthFirst, {});
  try_each([&] { parse_goal(bytes); }, [&] { parse_axis(bytes); }, [&] { parse_shape(bytes); },
           [&] { parse_cluster_spec(bytes); });
}

// What comes after a form feed is the matrix's .mtd file.
void parse_matrix(const fs::path& file, std::string_view bytes) {
  if (const std::size_t end = bytes.rfind("\f{"); end != std::string_view::npos) {
    fs::resize_file(file, end);
    std::ofstream(fs::path(file) += ".mtd") << bytes.substr(end + 1);
  }
  matrix_info(file, {}, {.threads = 1, .memory_bytes = 256 << 20}, briefly());
}

void parse_job(const fs::path& file, std::string_view bytes) {
  const fs::path square = file.parent_path() / "x.csv";
  std::ofstream(square) << "1,2\n3,4\n";
  MatrixRunOptions options{.resources = {.threads = 1}, .explain = true};
  for (const std::string name : {"X", "Y"}) {
    if (bytes.contains(name)) options.inputs.push_back(name + "=" + square.string());
  }
  MatrixRunOptions typed = options;
  typed.assignments = bytes;
  options.job_file = file;
  try_each([&] { run_matrix_job(options, briefly()); }, [&] { run_matrix_job(typed, briefly()); });
}

}  // namespace

std::span<const Parser> parsers() {
  static constexpr auto kParsers = std::to_array<Parser>({{"trace", parse_trace},
                                                          {"site", parse_site},
                                                          {"settings", parse_settings},
                                                          {"list", parse_list},
                                                          {"words", parse_words},
                                                          {"matrix", parse_matrix},
                                                          {"job", parse_job}});
  return kParsers;
}

bool try_parser(std::string_view name, std::string_view bytes) {
  const auto parser = std::ranges::find(parsers(), name, &Parser::name);
  check(parser != parsers().end(), "there is a parser of that name");
  const TempFolder folder;
  try {
    parser->parse(folder.write("input", bytes), bytes);
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const Interrupted&) {
    return false;
  }
}

}  // namespace yardage::test
