#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "matrix/block/cellwise.h"
#include "matrix/block/partial.h"
#include "matrix/block/product.h"
#include "matrix/store/store.h"
#include "matrix/store/workers.h"

namespace yardage::matrix {

// A matrix within a job. SystemML calls it an index.
using MatrixId = std::int32_t;

// An operand or parameter of an instruction, or the value of an expression.
struct Term {
  std::optional<MatrixId> matrix;
  std::optional<double> number;
  std::string word;  // As written.

  static Term of(MatrixId matrix) { return {.matrix = matrix}; }
  static Term scalar(double number) { return {.number = number}; }
  static Term keyword(std::string_view word) { return {.word = std::string(word)}; }
};

// The list of a job that an instruction was written in.
enum class List : std::uint8_t { kNone, kReader, kMapper, kAggregate, kReducer };

// What an instruction does with keys, which decides where a shuffle is needed.
enum class Flow : std::uint8_t {
  kInput,
  kWhole,    // It works on whole matrices, before the mappers.
  kAligned,  // Each block gives the whole block of the same key.
  kMoved,    // Each block gives whole blocks of other keys, and every key is given once.
  kPartial,  // Each block gives partials of any keys.
};

struct Operand {
  MatrixId matrix = 0;
  // Scanned operands have the same keys and come block by block. The rest are broadcast: any block may be asked for.
  bool scanned = true;
};

// What a kernel sees of one key. The same kernel serves a mapper and a reducer.
class BlockCall {
 public:
  Key key;
  Zeros zeros = Zeros::kSigned;

  Block operand(std::size_t place) { return operand(place, key); }
  virtual Block operand(std::size_t place, Key at) = 0;
  void emit(Key at, Block block) { emit(at, Partial::of(std::move(block))); }
  virtual void emit(Key at, Partial partial) = 0;
  virtual void emit(Key at, const Product& product) = 0;
  auto emitter() {
    return [this](Key at, Partial partial) { emit(at, std::move(partial)); };
  }

 protected:
  ~BlockCall() = default;
};

struct WholeCall {
  std::vector<const Source*> operands;
  Store& out;
  Workers& workers;
};

// One matrix, and how it comes about.
struct Node {
  std::vector<Operand> operands;
  std::optional<Shape> shape;  // Nothing if it is found while running.
  Flow flow = Flow::kAligned;
  Folding folding;
  std::function<void(BlockCall&)> kernel;
  std::function<void(const WholeCall&)> whole;
  std::function<std::shared_ptr<const Source>()> open;  // For an input.
  bool tells_zeros_apart = false;

  std::string name;    // For an input.
  std::string opcode;  // The rest is how it was written.
  std::vector<Term> fields;
  std::size_t output_field = 0;
  List list = List::kNone;
};

}  // namespace yardage::matrix
