#pragma once

#include <cstdint>
#include <expected>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/farm.h"
#include "base/parallel.h"
#include "conf/assemble.h"
#include "report/answer.h"
#include "results/summary.h"
#include "sim/simulate.h"

namespace yardage {

// How one run differs from the one that the user described.
struct Variant {
  std::vector<Override> overrides;
  std::optional<NodeList> nodes;
  std::optional<std::uint64_t> seed;
};

struct Inputs {
  std::shared_ptr<const Workload> workload;
  Scenario scenario;
  QueueRenames renames;  // Those that have been made in the workload.
};

struct Trial {
  std::shared_ptr<const Workload> workload;
  RunResult run;
  Summary summary;
};
// The error is the message of an InputError.
using TrialOrError = std::expected<Trial, std::string>;

RunSetup setup_of(const Scenario& scenario);
// Throws InputError with the error, if there is one.
Trial required(TrialOrError trial, std::string_view place);

// Each gives the same workload if there is nothing to change.
std::shared_ptr<const Workload> shaped(std::shared_ptr<const Workload> workload, const Properties& properties,
                                       std::uint64_t seed);
std::shared_ptr<const Workload> renamed(std::shared_ptr<const Workload> workload, const QueueRenames& renames);

// For a workload that has been shaped. Whatever the settings leave open is assumed.
Inputs assemble_inputs(std::shared_ptr<const Workload> workload, GivenSettings given, std::optional<NodeList> nodes,
                       std::uint64_t seed);

class FarmedRuns;

// Makes any number of runs from traces that were read once. Its const calls may be made from several threads.
class Study {
 public:
  // Whatever the settings leave open is assumed afresh for each variant.
  Study(std::shared_ptr<const Workload> unshaped, GivenSettings given, std::optional<NodeList> nodes,
        std::uint64_t seed);
  // Variants change only the scenario's properties, nodes and seed.
  explicit Study(Inputs base) : base_(std::move(base)) {}

  const Inputs& base() const { return base_; }
  // False if the cluster was sized from the load, for want of any account of it.
  bool knows_nodes() const;
  // Throws InputError where Hadoop would refuse to start.
  Inputs prepare(const Variant& variant) const;
  TrialOrError run(const Inputs& inputs, const std::stop_token& stop) const;
  // In parallel, and in the order given.
  std::vector<TrialOrError> run(std::span<const Variant> variants, const Progress& progress) const;

  // The same scenario, run in the same way, on another workload.
  Study with(Workload workload) const;

  // Runs are made there, and not by this process.
  void use_farm(std::shared_ptr<Farm> farm);
  // Runs are made under this scheduler, whatever the scenario's is.
  void use_scheduler(std::string name, SchedulerMaker maker) { own_ = {std::move(name), std::move(maker)}; }

  std::size_t threads = usable_cores();  // Runs at once.

 private:
  struct Given {
    std::shared_ptr<const Workload> unshaped;
    GivenSettings settings;
    std::optional<NodeList> nodes;
  };

  Inputs assemble(const Variant& variant, std::uint64_t seed) const;

  std::optional<Given> given_;
  Inputs base_;
  std::shared_ptr<FarmedRuns> farmed_;
  std::pair<std::string, SchedulerMaker> own_ = {"", make_scheduler};
};

// `count` nodes in the same mix as the cluster's, which keep their names as far as they go.
NodeList nodes_like(const Scenario& scenario, std::size_t count);

// Where the scheduler puts each job, by JobId: a leaf's path, or nothing if it refuses the job. No job is run.
std::vector<std::string> place_jobs(const Inputs& inputs);

}  // namespace yardage
