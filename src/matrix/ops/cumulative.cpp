// Running aggregates down columns: in one go, and in the three steps that SystemML compiles.
#include "matrix/block/accumulator.h"
#include "matrix/block/arithmetic.h"
#include "matrix/block/reduce.h"
#include "matrix/block/scatter.h"
#include "matrix/ops/binding.h"
#include "matrix/ops/opcodes.h"

namespace yardage::matrix {
namespace {

Fold fold_of(std::string_view opcode) {
  return opcode.ends_with("min")   ? Fold::kMin
         : opcode.ends_with("max") ? Fold::kMax
         : opcode.ends_with('*')   ? Fold::kProduct
                                   : Fold::kSum;
}

// Cumulates blocks down their columns, one below the other.
class Running {
 public:
  Running(Fold fold, const Block& start) : fold_(fold), values_(start.dense_copy()), errors_(values_.size(), 0) {}

  Block next(const Block& block) {
    const Values out = block.dense_copy();
    for (std::int64_t first = 0; first < out.size(); first += values_.size()) {
      for (std::int64_t col = 0; col < values_.size(); ++col) {
        double& cell = out[first + col];
        double& value = values_[col];
        if (fold_ == Fold::kSum) {
          add_compensated(value, errors_[col], cell);
        } else {
          value = fold_ == Fold::kProduct ? value * cell
                  : fold_ == Fold::kMin   ? minimum(value, cell)
                                          : maximum(value, cell);
        }
        cell = corrected(value, errors_[col]);
      }
    }
    return {block.rows(), block.cols(), out};
  }

 private:
  Fold fold_;
  Values values_;
  Values errors_;
};

Term bind_whole(const Binding& binding) {
  const Fold fold = fold_of(binding.opcode());
  const double start = fold == Fold::kSum ? 0 : fold == Fold::kProduct ? 1 : fold == Fold::kMin ? HUGE_VAL : -HUGE_VAL;
  const auto whole = [=, grid = binding.grid(0)](const WholeCall& call) {
    call.workers.run(StageRole::kRead, grid.cols(), [&](Task& task) {
      Running running(fold, Block(1, grid.width({0, task.number}), start));
      task.holds(2 * grid.dense_block_bytes());
      for (Key key{0, task.number}; key.row < grid.rows(); ++key.row) {
        task.poll();
        call.out.put(key, Partial::of(running.next(call.operands[0]->get(key))));
      }
    });
  };
  return binding.add(
      {.operands = {{binding.matrix(0), false}}, .shape = binding.shape(0), .flow = Flow::kWhole, .whole = whole});
}

Term bind_block_totals(const Binding& binding) {
  const Grid out = binding.grid_of({binding.grid(0).rows(), binding.shape(0).cols});
  const auto kernel = [out, fold = fold_of(binding.opcode())](BlockCall& call) {
    Accumulator totals({fold}, 1, out.width(call.key));
    totals.add(reduce(call.operand(0), fold, Each::kColumn));
    scatter_block(std::move(totals).finish(), call.key.row, out.left(call.key), out, call.emitter());
  };
  return binding.add({.operands = {{binding.matrix(0)}}, .shape = out.shape, .flow = Flow::kPartial, .kernel = kernel});
}

Term bind_split(const Binding& binding) {
  const Grid grid = binding.grid(0);
  const auto kernel = [grid, start = binding.number(1)](BlockCall& call) {
    if (call.key.row == 0) call.emit(call.key, Block(1, grid.width(call.key), start));
    scatter_block(call.operand(0), grid.top(call.key) + 1, grid.left(call.key), grid, call.emitter());
  };
  return binding.add(
      {.operands = {{binding.matrix(0)}}, .shape = grid.shape, .flow = Flow::kPartial, .kernel = kernel});
}

Term bind_from_offsets(const Binding& binding) {
  const Grid grid = binding.grid(0);
  binding.require_fit(
      binding.shape(1) == Shape{grid.rows(), grid.shape.cols}, grid.shape, binding.shape(1),
      std::format("Give a row of offsets for each {} rows, or the --block-size that they were made for", grid.side));
  const auto kernel = [grid, fold = fold_of(binding.opcode())](BlockCall& call) {
    const Block offsets = call.operand(1, {call.key.row / grid.side, call.key.col});
    Running running(fold, offsets.slice(static_cast<std::int32_t>(call.key.row % grid.side), 0, 1, offsets.cols()));
    call.emit(call.key, running.next(call.operand(0)));
  };
  return binding.add(
      {.operands = {{binding.matrix(0)}, {binding.matrix(1), false}}, .shape = grid.shape, .kernel = kernel});
}

}  // namespace

OpcodeGroup cumulative_opcodes() {
  return {"Cumulating",
          {
              {"ucumk+ ucum* ucummin ucummax", "X o [threads]", "S",
               "The running sum, product or extreme down each column", bind_whole},
              {"ucumack+ ucumac* ucumacmin ucumacmax", "X o", "M", "A row of column aggregates for each row of blocks",
               bind_block_totals},
              {"ucumsplit", "C o start", "M", "C moved down a row, under a row of start", bind_split},
              {"bcumoffk+ bcumoff* bcumoffmin bcumoffmax", "X Offsets o", "R",
               "Cumulates each row of blocks from its row of offsets", bind_from_offsets},
          }};
}

}  // namespace yardage::matrix
