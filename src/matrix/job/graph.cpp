#include "matrix/job/graph.h"

#include <array>

#include "base/words.h"

namespace yardage::matrix {
namespace {

constexpr MatrixId kMaxNodes = 5000;

}  // namespace

std::string_view aggregate_name(Fold fold) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"a+", "ak+", "amean", "a*", "amin", "amax", "avar", "arimin", "arimax"});
  return kNames[static_cast<std::size_t>(fold)];
}

MatrixId Graph::add_input(std::string name, const Shape& shape, std::function<std::shared_ptr<const Source>()> open,
                          std::string_view place) {
  return add({.shape = shape, .flow = Flow::kInput, .open = std::move(open), .name = std::move(name)}, place);
}

MatrixId Graph::add_computed(std::string name, const Shape& shape, std::function<Block(const Grid&, Key)> compute,
                             std::string_view place) {
  const Grid grid{shape, block_size_};
  const auto open = [grid, compute = std::move(compute)] {
    return std::make_shared<ComputedSource>(grid, std::bind_front(compute, grid));
  };
  return add_input(std::move(name), shape, open, place);
}

MatrixId Graph::add_constant(const Shape& shape, double value, std::string_view place) {
  const auto block = [value](const Grid& grid, Key key) { return Block(grid.height(key), grid.width(key), value); };
  return add_computed(std::format("matrix({},{},{})", value, shape.rows, shape.cols), shape, block, place);
}

MatrixId Graph::add(Node node, std::string_view place) {
  if (size() >= kMaxNodes) {
    throw InputError(place, std::format("the job passes the limit of {} matrices", with_commas(kMaxNodes)),
                     "Split it into several");
  }
  const Grid own{node.shape.value_or(Shape()), block_size_};
  own.require_within_limits(place);
  // Among single blocks nothing needs a shuffle, and what this job works out need not wait to be broadcast.
  const auto is_single = [&](const Operand& operand) { return grid(operand.matrix).size() == 1; };
  if (node.kernel &&
      std::ranges::all_of(node.operands, [&](const Operand& each) { return !each.scanned || is_single(each); })) {
    if (own.size() == 1) node.flow = Flow::kAligned;
    for (Operand& operand : node.operands)
      operand.scanned |= is_single(operand) && nodes_[operand.matrix].flow != Flow::kInput;
  }
  const Node& added = nodes_.emplace_back(std::move(node));
  const MatrixId id = size() - 1;
  if (added.flow != Flow::kPartial || !added.shape) return id;
  nodes_.push_back({.operands = {{id}},
                    .shape = added.shape,
                    .kernel = [](BlockCall& call) { call.emit(call.key, call.operand(0)); },
                    .opcode = std::string(aggregate_name(added.folding.fold)),
                    .fields = {Term::of(id)},
                    .output_field = 1,
                    .list = List::kAggregate});
  return id + 1;
}

const Node& Graph::maker(MatrixId id) const {
  return nodes_[id].list == List::kAggregate ? nodes_[nodes_[id].operands[0].matrix] : nodes_[id];
}

}  // namespace yardage::matrix
