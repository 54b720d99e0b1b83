// The commands on the history of recurring pipelines: history, estimate and serve.
#include <format>
#include <iostream>
#include <nlohmann/json.hpp>

#include "app/estimate.h"
#include "base/dates.h"
#include "base/numbers.h"
#include "base/words.h"
#include "cli/commands.h"
#include "report/history_json.h"
#include "report/history_text.h"
#include "server/serve.h"

namespace yardage {
namespace {

struct Arguments {
  std::filesystem::path store;
  SettingsOptions settings;
  bool json = false;
  std::string pipeline;
  std::optional<std::string> run;
  AddOptions add;
  EstimateRequest estimate;
  ServeOptions serve;

  EstimatorSetup setup() const { return load_estimator_setup(store, settings); }
  Store open_store() const { return {setup().store, Store::IfMissing::kRefuse}; }
};

Output add_to_history(const Arguments& arguments, Context& context) {
  const EstimatorSetup setup = arguments.setup();
  Added added = add_history(setup, arguments.add, context.step("Reading"));
  added.notes.append(setup.notes);
  if (!arguments.json) return {added.summary(), added.notes};
  return {added.json(), {.warnings = added.notes.warnings}};
}

Output list_command(const Arguments& arguments, Context& /*context*/) {
  const std::filesystem::path store = arguments.setup().store;
  Notes notes;
  if (!std::filesystem::exists(store))
    notes.warnings.push_back(std::format("There is no store at {} yet.", store.string()));
  const std::vector<PipelineFacts> pipelines =
      notes.warnings.empty() ? arguments.open_store().pipelines() : std::vector<PipelineFacts>();
  return {arguments.json ? json_text(pipelines_json(pipelines), notes) : pipelines_text(pipelines), notes};
}

Output show_command(const Arguments& arguments, Context& /*context*/) {
  Store store = arguments.open_store();
  const History history = load_history(store, arguments.pipeline, arguments.run);
  return {arguments.json ? json_text(history_json(history)) : history_text(history)};
}

Output delete_command(const Arguments& arguments, Context& /*context*/) {
  Store store = arguments.open_store();
  const std::int64_t jobs = delete_history(store, arguments.pipeline, arguments.run);
  return {std::format("Deleted {} of {}.\n", count_of(jobs, "job"), printable(arguments.pipeline))};
}

Output estimate_command(const Arguments& arguments, Context& context) {
  auto [estimate, json] = run_estimate(arguments.setup(), arguments.estimate, context.step("Solving"));
  if (arguments.json) return {std::move(json), {.warnings = estimate.notes.warnings}};
  return {estimate_text(estimate), estimate.notes};
}

Output serve_command(const Arguments& arguments, Context& context) {
  const EstimatorSetup setup = arguments.setup();
  say(setup.notes);
  const auto listening = [](const std::string& address) {
    std::cout << "Listening on " << address << '\n' << std::flush;
  };
  serve(setup, arguments.serve, listening, [](const Notes& notes) { say(notes); }, context.stop());
  return {};
}

// "0.9" or "90%".
double parse_share(std::string_view text) {
  const bool percent = text.ends_with('%');
  const double share =
      parse_number<double>(text.substr(0, text.size() - (percent ? 1 : 0))).value_or(0) / (percent ? 100 : 1);
  if (share > 0 && share <= 1) return share;
  throw CLI::ValidationError("--cover", std::format("\"{}\" is not a share such as 0.9 or 90%", text));
}

TimeMs parse_start(std::string_view text) {
  std::string_view rest = text;
  std::optional<TimeMs> time_ms = take_date(rest);
  if (!time_ms || (!rest.empty() && rest != "Z")) time_ms = parse_number<TimeMs>(text);
  if (time_ms >= 0 && time_ms <= kMaxTimeMs / 4 * 3) return *time_ms;
  throw CLI::ValidationError(
      "--start", std::format("\"{}\" is neither milliseconds nor a time in UTC such as 2027-01-31T02:00Z", text));
}

std::pair<CLI::App&, Arguments&> with_store(const std::pair<CLI::App&, Arguments&>& declared) {
  declared.first
      .add_option("--store", declared.second.store, "The store; by default $YARDAGE_STORE or yardage-history.db")
      ->check(refuse_empty)
      ->type_name("FILE");
  return declared;
}

void add_pattern(CLI::App& command, SettingsOptions& settings) {
  const auto set = [&settings](const std::string& text) {
    settings.overrides.push_back({std::string(kPipelinePatternKey), text, "--pattern"});
  };
  command
      .add_option_function<std::string>("--pattern", set,
                                        "For job names: group 1 is the pipeline, and any group 2 the run")
      ->check(refuse_empty)
      ->type_name("REGEX");
}

void add_history_add(CLI::App& history, Action& chosen) {
  const auto [command, arguments] = with_store(add_command(
      history, chosen, "add", "Store what the jobs of logs, traces or run folders held",
      "  yardage history add /var/log/hadoop-yarn\n  yardage history add jobs.json --pattern '(\\w+)-(\\d+)'",
      add_to_history));
  add_traces(command, arguments.add.sources, arguments.settings);
  add_pattern(command, arguments.settings);
  command.add_option("--pipeline", arguments.add.pipeline, "Put every job in this pipeline")
      ->check(refuse_empty)
      ->type_name("NAME");
  add_settings(command, arguments.settings);
  add_json(command, arguments.json);
}

void add_history_group(CLI::App& app, Action& chosen) {
  CLI::App& history =
      *app.add_subcommand("history", "Keep the past runs of recurring pipelines")->require_subcommand(1);
  history.footer("EXAMPLES:\n  yardage history add /var/log/hadoop-yarn\n  yardage history list");
  add_history_add(history, chosen);
  const auto [list, for_list] =
      with_store(add_command(history, chosen, "list", "List the pipelines", "  yardage history list", list_command));
  add_json(list, for_list.json);
  const auto [show, for_show] = with_store(add_command(history, chosen, "show", "List a pipeline's runs",
                                                       "  yardage history show nightly --json", show_command));
  show.add_option("PIPELINE", for_show.pipeline)->required()->type_name("");
  show.add_option("RUN", for_show.run, "Only this one")->type_name("");
  add_json(show, for_show.json);
  const auto [erase, for_erase] = with_store(add_command(
      history, chosen, "delete", "Delete a run, or a whole pipeline",
      "  yardage history delete nightly 2027-01-31\n  yardage history delete nightly --all", delete_command));
  erase.add_option("PIPELINE", for_erase.pipeline)->required()->type_name("");
  CLI::Option* run = erase.add_option("RUN", for_erase.run)->check(refuse_empty)->type_name("");
  CLI::Option* all = erase.add_flag("--all", "Every run of the pipeline")->excludes(run);
  erase.parse_complete_callback([run, all] {
    if (!*run && !*all) throw CLI::RequiredError("RUN or --all");
  });
}

void add_estimate(CLI::App& app, Action& chosen) {
  const auto [command, arguments] =
      with_store(add_command(app, chosen, "estimate", "Say what a pipeline's next run needs, and write its reservation",
                             "  yardage estimate nightly --chart nightly.svg\n  yardage estimate nightly --cover 95% "
                             "--reservation nightly.json",
                             estimate_command));
  EstimateRequest& request = arguments.estimate;
  command.add_option("PIPELINE", request.pipeline, "As yardage history list names it")->required()->type_name("");
  const std::vector<std::string> methods(kEstimateMethodNames.begin(), kEstimateMethodNames.end() - 1);
  const auto set_method = [&request](const std::string& name) {
    request.how.method =
        static_cast<EstimateMethod>(std::ranges::find(kEstimateMethodNames, name) - kEstimateMethodNames.begin());
  };
  CLI::Option* method =
      command.add_option_function<std::string>("--method", set_method, "lp (default), or a flat peak or mean")
          ->transform(one_of(methods))
          ->option_text("NAME");
  const auto set_cover = [&request](const std::string& text) {
    request.how = {EstimateMethod::kCover, parse_share(text)};
  };
  command
      .add_option_function<std::string>("--cover", set_cover,
                                        "Instead, the least that this share of runs would have fitted")
      ->excludes(method)
      ->option_text("SHARE");
  command.add_option("--chart", request.chart, "Draw the runs and the estimate as SVG")
      ->check(refuse_empty)
      ->type_name("FILE");
  command.add_option("--reservation", request.reservation, "Write the body of the ResourceManager's reservation call")
      ->check(refuse_empty)
      ->type_name("FILE");
  command.add_option("--queue", request.queue, "The reservable queue; by default the last run's")
      ->check(refuse_empty)
      ->type_name("NAME");
  command
      .add_option_function<std::string>(
          "--start", [&request](const std::string& text) { request.start_ms = parse_start(text); },
          "When it begins; by default when the next run is due")
      ->type_name("TIME");
  command.add_flag("--once", request.once, "Reserve for one run, and not for every period");
  command.add_option("--reservation-id", request.reservation_id, "One that the ResourceManager issued")
      ->check(refuse_empty)
      ->type_name("ID");
  add_settings(command, arguments.settings);
  add_json(command, arguments.json);
}

void add_serve(CLI::App& app, Action& chosen) {
  const auto [command, arguments] =
      with_store(add_command(app, chosen, "serve", "Stand in for Hadoop's Resource Estimator Service",
                             "  yardage serve --log-root /var/log/hadoop-yarn", serve_command));
  ServeOptions& options = arguments.serve;
  add_count(command, "--port", options.port, 0, 65535, "By default 9998, or as configured; 0 for any that is free");
  command.add_option("--host", options.host, "The address; any but loopback needs a token (default 127.0.0.1)")
      ->check(refuse_empty)
      ->type_name("ADDRESS");
  command
      .add_option("--token-file", options.token_file, "Holds the token that clients must send; or set $YARDAGE_TOKEN")
      ->check(refuse_empty)
      ->type_name("FILE");
  command.add_option("--log-root", options.log_root, "The only folder from which clients may have logs read")
      ->check(refuse_empty)
      ->type_name("DIR");
  add_count(command, "--max-upload", options.most_upload_mb, 1, 1 << 20, "The largest body (default 256)")
      ->option_text("MB");
  add_pattern(command, arguments.settings);
  add_settings(command, arguments.settings);
}

}  // namespace

void add_history_commands(CLI::App& app, Action& chosen) {
  for (const auto add : {add_history_group, add_estimate, add_serve}) add(app, chosen);
}

}  // namespace yardage
