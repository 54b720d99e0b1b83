#pragma once

#include <deque>
#include <map>

#include "matrix/job/node.h"

namespace yardage::matrix {

// Where a user wrote something.
struct Site {
  std::string place;
  List list = List::kNone;
};

// The matrices of a job, each after its operands. Shapes are checked as it grows, before any work starts.
class Graph {
 public:
  explicit Graph(std::int32_t block_size) : block_size_(block_size) {}

  MatrixId add_input(std::string name, const Shape& shape, std::function<std::shared_ptr<const Source>()> open,
                     std::string_view place);
  // An input that needs no file.
  MatrixId add_computed(std::string name, const Shape& shape, std::function<Block(const Grid&, Key)> compute,
                        std::string_view place);
  MatrixId add_constant(const Shape& shape, double value, std::string_view place);
  // Gives the whole matrix: a node that makes partials is followed by its aggregate.
  MatrixId add(Node node, std::string_view place);

  const Node& operator[](MatrixId id) const { return nodes_[id]; }
  MatrixId size() const { return static_cast<MatrixId>(nodes_.size()); }
  std::int32_t block_size() const { return block_size_; }
  Grid grid(MatrixId id) const { return {nodes_[id].shape.value_or(Shape()), block_size_}; }
  // The node that made the partials, if this is their aggregate.
  const Node& maker(MatrixId id) const;

  std::map<std::string, Term> applied;  // What each instruction gave, by its text.

 private:
  std::int32_t block_size_;
  std::deque<Node> nodes_;
};

// The opcode that folds such partials.
std::string_view aggregate_name(Fold fold);

}  // namespace yardage::matrix
