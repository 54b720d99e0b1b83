#pragma once

#include <map>

#include "matrix/block/accumulator.h"
#include "matrix/job/plan.h"

namespace yardage::matrix {

// Where a task's blocks come from and go to. The local runner and any other engine differ only in these.
struct Ports {
  std::function<Block(MatrixId, Key)> scan;
  std::function<Block(MatrixId, Key)> broadcast;
  std::function<void(MatrixId, Key, Partial)> store;
};

// Map, combine and reduce as a function of blocks: runs the steps of passes on one key at a time.
class PassTask {
 public:
  PassTask(const Graph& graph, const Plan& plan, Ports ports, std::int64_t combiner_bytes)
      : graph_(graph),
        plan_(plan),
        ports_(std::move(ports)),
        most_combined_bytes_(combiner_bytes),
        slots_(graph.size()) {}

  void run(const Pass& pass, Key key) { run(pass.steps, key); }
  // Passes on what the combiner holds. Call it after the last key.
  void flush();
  std::int64_t peak_bytes() const { return peak_bytes_; }

 private:
  class Call;

  void run(const std::vector<MatrixId>& steps, Key key);
  Accumulator accumulator(MatrixId id, Key key) const;
  template <typename Piece>
  void combine(MatrixId id, Key key, Piece&& piece);
  void deliver(MatrixId id, Key key, Block block);
  void hold(MatrixId id, std::optional<Block> block);

  const Graph& graph_;
  const Plan& plan_;
  Ports ports_;
  std::int64_t most_combined_bytes_;
  std::vector<std::optional<Block>> slots_;  // By MatrixId: its block for the key in hand.
  std::map<std::pair<MatrixId, Key>, Accumulator> combiner_;
  std::int64_t slot_bytes_ = 0;
  std::int64_t combined_bytes_ = 0;
  std::int64_t peak_bytes_ = 0;
};

}  // namespace yardage::matrix
