#include "app/estimator_settings.h"

#include <array>
#include <cstdlib>
#include <format>

#include "base/numbers.h"
#include "base/words.h"
#include "conf/hadoop_xml.h"
#include "conf/keys.h"
#include "model/pipeline_names.h"

namespace yardage {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFileName = "resourceestimator-config.xml";
constexpr std::string_view kAlphaKey = "resourceestimator.solver.lp.alpha";
constexpr std::string_view kBetaKey = "resourceestimator.solver.lp.beta";
constexpr std::string_view kLeastRunsKey = "resourceestimator.solver.lp.minJobRuns";
constexpr std::string_view kPortKey = "resourceestimator.service-port";
constexpr std::string_view kLineParserKey = "resourceestimator.translator.line-parser";
constexpr std::string_view kPackage = "org.apache.hadoop.resourceestimator.";
constexpr std::string_view kManagerParser = "translator.impl.RmSingleLineParser";

constexpr auto kProviders = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"resourceestimator.skylinestore.provider", "skylinestore.impl.InMemoryStore"},
    {"resourceestimator.solver.provider", "solver.impl.LpSolver"},
    {"resourceestimator.translator.provider", "translator.impl.BaseLogParser"},
    {kLineParserKey, "translator.impl.NativeSingleLineParser"},
});

Properties read_properties(const SettingsOptions& options, Notes& notes) {
  std::vector<fs::path> paths;
  for (const fs::path& path : options.conf) {
    // The estimator's own folder holds none of Hadoop's other files.
    const bool has_file = fs::is_directory(path) && fs::exists(path / kFileName);
    if (!has_file || fs::exists(path / "yarn-site.xml")) paths.push_back(path);
    if (has_file) paths.push_back(path / kFileName);
  }
  Properties properties = read_site_files(paths, notes).properties;
  for (const Override& setting : options.overrides) properties.set(setting.key, setting.value, setting.place);
  check_own_keys(properties, workload_setting_keys());
  return properties;
}

void check_providers(Properties& properties) {
  if (properties.get_trimmed(kLineParserKey, "") == std::format("{}{}", kPackage, kManagerParser)) {
    assume(properties, kPipelinePatternKey, R"(^(\w+)-(\w+))");
  }
  for (const auto& [key, usual] : kProviders) {
    const std::string own = std::format("{}{}", kPackage, usual);
    const std::string name = properties.get_trimmed(key, own);
    if (name == own || (key == kLineParserKey && name == std::format("{}{}", kPackage, kManagerParser))) continue;
    throw InputError(properties.place(key), std::format("{} is {}, and a custom Java class is unsupported", key, name),
                     std::format("Remove the property, or pass -D {}={}", key, own));
  }
}

void warn_of_unknown_keys(const SettingsOptions& options, const Properties& properties, Notes& notes) {
  std::vector<std::string_view> known = {kAlphaKey, kBetaKey, kLeastRunsKey, kPortKey, kEstimatorIntervalKey};
  for (const auto& [key, usual] : kProviders) known.push_back(key);
  std::vector<std::string> keys = properties.keys_with_prefix("resourceestimator.");
  for (const Override& setting : options.overrides) {
    if (!bears_on_scheduling(setting.key) && !std::ranges::contains(keys, setting.key)) keys.push_back(setting.key);
  }
  for (const std::string& key : keys) {
    if (std::ranges::contains(known, key)) continue;
    const std::string_view meant = closest_spelling(key, known);
    notes.warnings.push_back(std::format("{}: the estimator has no setting {}.{}", properties.place(key), key,
                                         meant.empty() ? "" : std::format(" Did you mean {}?", meant)));
  }
}

double read_fraction(const Properties& properties, std::string_view key, double fallback) {
  if (!properties.contains(key)) return fallback;
  const std::string text = properties.get_trimmed(key, "");
  const std::optional<double> fraction = parse_number<double>(text);
  if (fraction && *fraction >= 0 && *fraction <= 1) return *fraction;
  throw InputError(properties.place(key), std::format("{} is \"{}\"", key, text),
                   "Give a number from 0 to 1, such as 0.1");
}

}  // namespace

std::string EstimatorSetup::settings_text() const {
  return std::format("step_ms={} alpha={} beta={} runs={}", settings.step_ms.value_or(0), settings.weights.alpha,
                     settings.weights.beta, settings.least_runs);
}

EstimatorSetup load_estimator_setup(const fs::path& store, const SettingsOptions& options) {
  const char* named = std::getenv("YARDAGE_STORE");
  EstimatorSetup setup{.store = !store.empty()                       ? store
                                : named != nullptr && *named != '\0' ? named
                                                                     : "yardage-history.db"};
  setup.properties = read_properties(options, setup.notes);
  const Properties& properties = setup.properties;
  check_providers(setup.properties);
  warn_of_unknown_keys(options, properties, setup.notes);
  EstimatorSettings& settings = setup.settings;
  if (properties.contains(kEstimatorIntervalKey)) {
    settings.step_ms = properties.get_between(kEstimatorIntervalKey, 0, 1, kDayMs / kSecondMs) * kSecondMs;
  }
  settings.weights = {read_fraction(properties, kAlphaKey, settings.weights.alpha),
                      read_fraction(properties, kBetaKey, settings.weights.beta)};
  settings.least_runs = properties.get_between(kLeastRunsKey, settings.least_runs, 1, 1'000'000);
  setup.port = static_cast<int>(properties.get_between(kPortKey, setup.port, 0, 65535));
  return setup;
}

}  // namespace yardage
