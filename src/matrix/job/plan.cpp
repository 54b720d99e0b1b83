#include "matrix/job/plan.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

namespace yardage::matrix {
namespace {

constexpr MatrixId kScanned = -1;

int next_mappers(int phase) { return (phase + 2) / 2 * 2; }
int next_reducers(int phase) { return (phase + 1) / 2 * 2 + 1; }

class Planner {
 public:
  explicit Planner(const Graph& graph)
      : graph_(graph), keyed_by_(graph.size(), kScanned), plan_{std::vector<Placement>(graph.size())} {}

  Plan plan(std::span<const MatrixId> results) && {
    for (const MatrixId id : results) {
      at(id).is_result = true;
      add_step(id);
    }
    mark_signed_zeros();
    for (const MatrixId id : steps_) place_early(id);
    delay_cell_wise_steps();
    for (const MatrixId id : steps_) assign(id);
    std::set<std::pair<int, MatrixId>> used_later;
    for (const MatrixId id : steps_ | std::views::reverse) {
      for (const Operand& operand : graph_[id].operands) {
        if (operand.scanned && used_later.emplace(at(id).phase, operand.matrix).second)
          at(id).releases.push_back(operand.matrix);
      }
    }
    measure_held_blocks();
    return std::move(plan_);
  }

 private:
  Placement& at(MatrixId id) { return plan_.matrices[id]; }

  // Depth first, so that a block is used soon after it is made.
  void add_step(MatrixId id) {
    if (std::exchange(at(id).needed, true) || graph_[id].flow == Flow::kInput) return;
    for (const Operand& operand : graph_[id].operands) add_step(operand.matrix);
    steps_.push_back(id);
  }

  void mark_signed_zeros() {
    for (const MatrixId id : steps_ | std::views::reverse) {
      if (!graph_[id].tells_zeros_apart && at(id).zeros == Zeros::kAlike) continue;
      for (const Operand& operand : graph_[id].operands) at(operand.matrix).zeros = Zeros::kSigned;
    }
  }

  void measure_held_blocks() {
    std::vector<std::set<MatrixId>> held(plan_.phases.size());
    std::vector<std::int64_t> bytes(held.size());
    for (const MatrixId id : steps_) {
      const int phase = at(id).phase;
      const auto hold = [&](MatrixId each) {
        bytes[phase] += held[phase].insert(each).second ? graph_.grid(each).dense_block_bytes() : 0;
      };
      for (const auto [operand, scanned] : graph_[id].operands) {
        if (scanned) hold(operand);
      }
      if (at(id).has_users_in_pass) hold(id);
      plan_.most_held_bytes = std::max(plan_.most_held_bytes, bytes[phase]);
      for (const MatrixId done : at(id).releases) bytes[phase] -= graph_.grid(done).dense_block_bytes();
    }
  }

  // Whether its blocks come straight from a step of that phase, and not from a file or store.
  bool is_in_pass(MatrixId id, int phase) { return at(id).phase == phase && graph_[id].flow != Flow::kWhole; }

  // The step whose moved keys its blocks have in that phase, or kScanned for the pass's own.
  MatrixId keys_of(MatrixId id, int phase) {
    return !is_in_pass(id, phase) ? kScanned : graph_[id].flow == Flow::kMoved ? id : keyed_by_[id];
  }

  void place_early(MatrixId id) {
    const Node& node = graph_[id];
    int phase = node.list == List::kReducer ? 1 : 0;
    for (const auto [operand, scanned] : node.operands) {
      const int made = at(operand).phase;
      const Flow flow = graph_[operand].flow;
      phase = std::max(phase, flow == Flow::kPartial            ? next_reducers(made)
                              : scanned || flow == Flow::kWhole ? made
                                                                : next_mappers(made));
    }
    std::set<MatrixId> keys;
    for (const auto [operand, scanned] : node.operands) {
      if (scanned) keys.insert(keys_of(operand, phase));
    }
    if (keys.size() == 1) keyed_by_[id] = *keys.begin();
    at(id).phase = node.flow == Flow::kWhole ? next_mappers(phase - 1) : phase + (keys.size() > 1 ? 1 : 0);
  }

  // What can be worked out from the inputs when it is needed is not worth storing, as X + 1 in X + 1 - colMeans(X).
  void delay_cell_wise_steps() {
    std::vector<bool> from_inputs(graph_.size(), true);
    for (const MatrixId id : steps_) {
      from_inputs[id] = graph_[id].flow == Flow::kAligned && graph_[id].list == List::kNone &&
                        std::ranges::all_of(graph_[id].operands, [&](const Operand& each) {
                          return !each.scanned || from_inputs[each.matrix];
                        });
    }
    std::vector<int> latest(graph_.size(), INT32_MAX);
    for (const MatrixId id : steps_ | std::views::reverse) {
      if (from_inputs[id] && !at(id).is_result) at(id).phase = latest[id];
      for (const auto [operand, scanned] : graph_[id].operands)
        latest[operand] = std::min(latest[operand], at(scanned ? id : operand).phase);
    }
  }

  void assign(MatrixId id) {
    const int number = at(id).phase;
    plan_.phases.resize(std::max<std::size_t>(plan_.phases.size(), number + 1));
    Phase& phase = plan_.phases[number];
    const auto add_once = [](std::vector<MatrixId>& list, MatrixId each) {
      if (!std::ranges::contains(list, each)) list.push_back(each);
    };
    if (graph_[id].flow == Flow::kWhole) {
      phase.readers.push_back(id);
    } else {
      (keyed_by_[id] == kScanned ? pass_of(id, phase).steps : at(keyed_by_[id]).followers).push_back(id);
    }
    for (const auto [operand, scanned] : graph_[id].operands) {
      if (scanned && is_in_pass(operand, number)) {
        at(operand).has_users_in_pass = true;
        continue;
      }
      at(operand).last_phase = std::max(at(operand).last_phase, number);
      if (graph_[id].flow != Flow::kWhole) add_once(scanned ? pass_of(id, phase).scans : phase.broadcasts, operand);
    }
  }

  // Matrices with the same keys are scanned side by side.
  Pass& pass_of(MatrixId id, Phase& phase) const {
    const Grid grid = graph_.grid(std::ranges::find_if(graph_[id].operands, &Operand::scanned)->matrix);
    const auto found =
        std::ranges::find_if(phase.passes, [&](const Pass& pass) { return pass.grid.has_keys_of(grid); });
    return found != phase.passes.end() ? *found : phase.passes.emplace_back(grid);
  }

  const Graph& graph_;
  std::vector<MatrixId> steps_;
  std::vector<MatrixId> keyed_by_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const Graph& graph, std::span<const MatrixId> results) { return Planner(graph).plan(results); }

}  // namespace yardage::matrix
