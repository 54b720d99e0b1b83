#include "plan/study.h"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "conf/capacity/settings.h"
#include "conf/site_key_audit.h"
#include "plan/farmed_runs.h"
#include "plan/shaping.h"

namespace yardage {

RunSetup setup_of(const Scenario& scenario) {
  std::set<std::string_view> racks;
  for (const Node& node : scenario.cluster.nodes) racks.insert(node.rack);
  RunSetup setup{.scheduler = std::string(scheduler_name(scenario.scheduler)),
                 .seed = scenario.seed,
                 .resource_names = scenario.yarn.resource_names,
                 .counts_every_resource = counts_every_resource(scenario.properties),
                 .asynchronous = scenario.capacity && scenario.capacity->asynchronous && scenario.simulation.overheads,
                 .nodes = std::ssize(scenario.cluster.nodes),
                 .racks = std::ssize(racks),
                 .total = scenario.cluster.total(),
                 .costs = scenario.fleet.costs,
                 .notes = scenario.notes};
  for (const std::string& key : scenario.properties.keys_with_prefix("")) {
    setup.settings[key] = scenario.properties.get_trimmed(key, "");
  }
  return setup;
}

Trial required(TrialOrError trial, std::string_view place) {
  if (trial) return *std::move(trial);
  throw InputError(place, "cannot be run", trial.error());
}

std::shared_ptr<const Workload> shaped(std::shared_ptr<const Workload> workload, const Properties& properties,
                                       std::uint64_t seed) {
  const Shaping shaping = read_shaping(properties, workload->origin_ms);
  if (!shaping.changes_anything() || workload->jobs.empty()) return workload;
  return std::make_shared<const Workload>(shape(*workload, shaping, seed));
}

std::shared_ptr<const Workload> renamed(std::shared_ptr<const Workload> workload, const QueueRenames& renames) {
  if (renames.empty()) return workload;
  const auto copy = std::make_shared<Workload>(*workload);
  rename_queues(renames, *copy);
  return copy;
}

Inputs assemble_inputs(std::shared_ptr<const Workload> workload, GivenSettings given, std::optional<NodeList> nodes,
                       std::uint64_t seed) {
  Inputs inputs;
  inputs.scenario = assemble_scenario(std::move(given), std::move(nodes), *workload, seed, inputs.renames);
  inputs.workload = renamed(std::move(workload), inputs.renames);
  return inputs;
}

Study::Study(std::shared_ptr<const Workload> unshaped, GivenSettings given, std::optional<NodeList> nodes,
             std::uint64_t seed)
    : given_(Given{std::move(unshaped), std::move(given), std::move(nodes)}), base_(assemble({}, seed)) {}

Inputs Study::assemble(const Variant& variant, std::uint64_t seed) const {
  GivenSettings settings = given_->settings;
  apply_overrides(variant.overrides, settings);
  Properties varied;
  bool reshapes = false;
  for (const auto& [key, value, place] : variant.overrides) {
    varied.set(key, value, place);
    reshapes |= std::ranges::contains(shaping_key::kAll, key);
  }
  warn_of_slips(varied, settings.notes);
  std::optional<NodeList> nodes = variant.nodes ? variant.nodes : given_->nodes;
  // A cluster that was sized from the load must not grow with it.
  if (!nodes && reshapes) nodes = nodes_like(base_.scenario, base_.scenario.cluster.nodes.size());

  std::shared_ptr<const Workload> workload = shaped(given_->unshaped, settings.properties, seed);
  return assemble_inputs(std::move(workload), std::move(settings), std::move(nodes), seed);
}

bool Study::knows_nodes() const {
  const ClusterHint& hint = base_.workload->cluster;
  return !given_ || given_->nodes || !hint.nodes.empty() || !hint.topology.empty() || hint.node_count > 0;
}

Inputs Study::prepare(const Variant& variant) const {
  const Scenario& base = base_.scenario;
  const std::uint64_t seed = variant.seed.value_or(base.seed);
  if (given_) return assemble(variant, seed);
  Properties properties = base.properties;
  for (const auto& [key, value, place] : variant.overrides) properties.set(key, value, place);
  Notes none;
  Inputs inputs{
      base_.workload,
      make_scenario(properties,
                    variant.nodes ? make_cluster(*variant.nodes, base.yarn.resource_names, {}, none) : base.cluster,
                    seed)};
  inputs.scenario.reservations = base.reservations;
  inputs.scenario.notes = base.notes;
  return inputs;
}

Study Study::with(Workload workload) const {
  Study other({std::make_shared<const Workload>(std::move(workload)), base_.scenario});
  if (farmed_) other.use_farm(farmed_->farm());
  std::tie(other.threads, other.own_) = std::tie(threads, own_);
  return other;
}

void Study::use_farm(std::shared_ptr<Farm> farm) {
  farmed_ =
      std::make_shared<FarmedRuns>(std::move(farm), given_ ? given_->unshaped : base_.workload, given_.has_value());
}

TrialOrError Study::run(const Inputs& inputs, const std::stop_token& stop) const {
  const auto& [name, maker] = own_;
  check(!farmed_ || name.empty(), "a farm has only Hadoop's schedulers");
  RunSetup setup = setup_of(inputs.scenario);
  if (!name.empty()) setup.scheduler = name;
  const auto trial_of = [&](RunResult run) {
    Summary summary = summarize(*inputs.workload, run, std::move(setup));
    return Trial{inputs.workload, std::move(run), std::move(summary)};
  };
  if (farmed_) return farmed_->simulate(inputs, stop).transform(trial_of);
  try {
    return trial_of(simulate(*inputs.workload, inputs.scenario, {.progress = {stop}, .scheduler = maker}));
  } catch (const InputError& error) {
    return std::unexpected(error.what());
  }
}

std::vector<TrialOrError> Study::run(std::span<const Variant> variants, const Progress& progress) const {
  std::vector<TrialOrError> trials(variants.size());
  for_each_in_parallel(variants.size(), threads, progress, [&](std::size_t index) {
    try {
      trials[index] = run(prepare(variants[index]), progress.stop);
    } catch (const InputError& error) {
      trials[index] = std::unexpected(error.what());
    }
  });
  return trials;
}

NodeList nodes_like(const Scenario& scenario, std::size_t count) {
  const std::vector<Node>& nodes = scenario.cluster.nodes;
  NodeList list{.place = "the cluster", .resource_names = scenario.yarn.resource_names};
  std::vector<std::size_t> copies(nodes.size());
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t model = index * nodes.size() / count;
    Node& node = list.add("", "") = nodes[model];
    if (copies[model]++ > 0) node.host += std::format("+{}", copies[model] - 1);
  }
  return list;
}

std::vector<std::string> place_jobs(const Inputs& inputs) {
  const Workload& workload = *inputs.workload;
  const Topology topology(inputs.scenario.cluster.nodes);
  const std::unique_ptr<Scheduler> scheduler = make_scheduler(inputs.scenario, topology);
  Decisions ignored;
  std::vector<std::string> paths;
  paths.reserve(workload.jobs.size());
  for (const Job& job : workload.jobs) {
    const auto name = [&](NameId id) { return id == kNoName ? std::string_view("default") : workload.names[id]; };
    const OrRefusal<QueueId> leaf =
        scheduler->place({name(job.queue), name(job.user), workload.names[job.name]}, ignored);
    paths.push_back(leaf ? scheduler->queue(*leaf).path : "");
  }
  return paths;
}

}  // namespace yardage
