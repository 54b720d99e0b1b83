#pragma once

#include <span>
#include <vector>

#include "matrix/job/graph.h"

namespace yardage::matrix {

// Instructions that run together on each key of one grid.
struct Pass {
  Grid grid;
  std::vector<MatrixId> scans;  // Inputs, and what earlier phases stored.
  std::vector<MatrixId> steps;  // In order. Those after a step that moves blocks are its followers instead.
};

// Even phases are the mappers of a job, and odd ones its reducers.
struct Phase {
  std::vector<MatrixId> readers;  // Instructions on whole matrices, which come first.
  std::vector<Pass> passes;
  std::vector<MatrixId> broadcasts;
};

struct Placement {
  bool needed = false;
  int phase = -1;       // In which it is worked out. An input has none.
  int last_phase = -1;  // In which it is read from outside a pass.
  bool is_result = false;
  bool has_users_in_pass = false;
  Zeros zeros = Zeros::kAlike;
  std::vector<MatrixId> followers;  // They run on each block that it moves.
  std::vector<MatrixId> releases;   // Blocks that the pass no longer needs once this has run.

  bool is_stored() const { return is_result || last_phase >= 0; }
};

struct Plan {
  std::vector<Placement> matrices;  // By MatrixId.
  std::vector<Phase> phases;
  std::int64_t most_held_bytes = 0;  // In the blocks that one task keeps for later steps, if they are dense.

  // One that only writes counts too.
  int jobs() const { return std::max(static_cast<int>(phases.size() + 1) / 2, 1); }
};

// Packs what the results need into as few jobs as their dependencies allow.
Plan make_plan(const Graph& graph, std::span<const MatrixId> results);

}  // namespace yardage::matrix
