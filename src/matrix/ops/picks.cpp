// The record reader's instructions, which pick from sorted values.
#include <algorithm>

#include "matrix/block/arithmetic.h"
#include "matrix/block/scatter.h"
#include "matrix/ops/binding.h"
#include "matrix/ops/opcodes.h"
#include "matrix/store/sort.h"

namespace yardage::matrix {
namespace {

// Fills a result from the top, row by row. Rows that it is not given stay zero.
class RowWriter {
 public:
  explicit RowWriter(Store& out) : out_(out), cols_(static_cast<std::int32_t>(out.grid().shape.cols)) {}

  void add(double cell) {
    cells_.push_back(cell);
    if (std::ssize(cells_) == std::int64_t{out_.grid().side} * cols_) flush();
  }
  void flush() {
    const auto rows = static_cast<std::int32_t>(cells_.size() / cols_);
    if (rows > 0)
      scatter_block({rows, cols_, Values(cells_)}, top_, 0, out_.grid(),
                    [&](Key key, Partial piece) { out_.put(key, std::move(piece)); });
    top_ += rows;
    cells_.clear();
  }

 private:
  Store& out_;
  std::int32_t cols_;
  std::int64_t top_ = 0;
  std::vector<double> cells_;
};

Term bind_sort(const Binding& binding) {
  const Shape shape = binding.shape(0);
  if (binding.behind("qsort", binding.matrix(0))) return Term::of(binding.matrix(0));
  if (shape.cols > 2)
    binding.fail(std::format("the matrix is {}", shape.text()),
                 "Give a column of values, or two of values and weights");
  const auto whole = [shape](const WholeCall& call) {
    RowWriter writer(call.out);
    for_each_sorted(*call.operands[0], call.workers, [&](std::span<const Weighted> records) {
      for (const Weighted& record : records) {
        writer.add(record.value);
        if (shape.cols == 2) writer.add(record.weight);
      }
    });
    writer.flush();
  };
  return binding.add({.operands = {{binding.matrix(0), false}}, .shape = shape, .flow = Flow::kWhole, .whole = whole});
}

// Sorted records, with the weight up to and including each.
class Ranked {
 public:
  Ranked(const Source& sorted, const Task& task, const std::string& place)
      : sorted_(sorted), task_(task), total_(static_cast<double>(sorted.grid().shape.rows)) {
    if (sorted.grid().shape.cols == 1) return;
    for_each([&](const Weighted& record, double reached) {
      if (record.weight < 0 || record.weight != std::floor(record.weight) || std::isinf(record.weight)) {
        throw InputError(place, std::format("a weight is {}", record.weight), "Give whole numbers from 0");
      }
      total_ = reached;
    });
    if (total_ == 0) throw InputError(place, "every weight is 0", "Give some value a weight");
  }

  double total() const { return total_; }

  template <typename Visit>
  void for_each(const Visit& visit) const {
    double reached = 0;
    for_each_weighted(sorted_, 0, sorted_.grid().rows(), [&](std::span<const Weighted> records) {
      task_.poll();
      for (const Weighted& record : records) visit(record, reached += record.weight);
    });
  }

  // The value at each rank, counted from 1, in one pass.
  std::vector<double> at(const std::vector<double>& ranks) const {
    std::vector<std::pair<double, std::size_t>> wanted(ranks.size());
    for (std::size_t place = 0; place < ranks.size(); ++place) wanted[place] = {std::max(ranks[place], 1.0), place};
    std::ranges::sort(wanted, std::greater());
    std::vector<double> values(ranks.size());
    for_each([&](const Weighted& record, double reached) {
      for (; !wanted.empty() && wanted.back().first <= reached; wanted.pop_back())
        values[wanted.back().second] = record.value;
    });
    return values;
  }

 private:
  const Source& sorted_;
  const Task& task_;
  double total_;
};

using Pick = std::function<void(const Ranked& ranked, const WholeCall& call, RowWriter& out)>;

Term add_pick(const Binding& binding, std::int64_t rows, std::optional<MatrixId> second, const Pick& pick) {
  Node node{.operands = {{*binding.apply("qsort", {binding[0]}).matrix, false}},
            .shape = Shape{rows, 1},
            .flow = Flow::kWhole};
  if (second) node.operands.push_back({*second, false});
  node.whole = [pick, place = binding.place()](const WholeCall& call) {
    call.workers.run(StageRole::kRead, 1, [&](const Task& task) {
      RowWriter writer(call.out);
      pick(Ranked(*call.operands[0], task, place), call, writer);
      writer.flush();
    });
  };
  return binding.add(std::move(node));
}

Term bind_value_pick(const Binding& binding) {
  const MatrixId shares = binding.value(1).number
                              ? binding.graph().add_constant({1, 1}, binding.number(1), binding.place())
                              : binding.column(1);
  return add_pick(
      binding, binding.graph().grid(shares).shape.rows, shares,
      [place = binding.place()](const Ranked& ranked, const WholeCall& call, RowWriter& out) {
        std::vector<double> ranks;
        for_each_weighted(*call.operands[1], 0, call.operands[1]->grid().rows(), [&](std::span<const Weighted> read) {
          for (const auto [share, unused] : read) {
            if (!(share >= 0 && share <= 1))
              throw InputError(place, std::format("a probability is {}", share), "Give numbers from 0 to 1");
            ranks.push_back(std::ceil(share * ranked.total()));
          }
        });
        for (const double value : ranked.at(ranks)) out.add(value);
      });
}

Term bind_range_pick(const Binding& binding) {
  const double share = binding.number(1);
  if (!(share >= 0 && share < 0.5)) binding.fail(std::format("the share is {}", share), "Give one from 0 to under 0.5");
  const Shape shape = binding.shape(0);
  const auto count = static_cast<double>(shape.rows);
  const auto rows =
      static_cast<std::int64_t>(std::ceil((1 - share) * count) - std::max(std::ceil(share * count), 1.0) + 1);
  return add_pick(binding, shape.cols == 1 ? rows : shape.rows, {},
                  [share](const Ranked& ranked, const WholeCall& /*call*/, RowWriter& out) {
                    ranked.for_each([&](const Weighted& record, double reached) {
                      if (reached >= share * ranked.total() && reached - record.weight < (1 - share) * ranked.total())
                        out.add(record.value * record.weight);
                    });
                  });
}

void pick_median(const Ranked& ranked, const WholeCall& /*call*/, RowWriter& out) {
  const std::vector<double> middle = ranked.at({std::ceil(ranked.total() / 2), std::floor(ranked.total() / 2) + 1});
  out.add(middle[0] / 2 + middle[1] / 2);
}

void pick_middle_mean(const Ranked& ranked, const WholeCall& /*call*/, RowWriter& out) {
  const double quarter = ranked.total() / 4;
  double sum = 0;
  double error = 0;
  ranked.for_each([&](const Weighted& record, double reached) {
    const double inside = std::min(reached, 3 * quarter) - std::max(reached - record.weight, quarter);
    if (inside > 0) add_compensated(sum, error, record.value * inside);
  });
  out.add(corrected(sum, error) / (2 * quarter));
}

Term bind_pick(const Binding& binding) {
  const bool by_range =
      binding.size() > 2 ? binding.choice(2, {"VALUEPICK", "RANGEPICK"}) == 1 : binding.opcode() == "rangepick";
  return by_range ? bind_range_pick(binding) : bind_value_pick(binding);
}

}  // namespace

OpcodeGroup pick_opcodes() {
  return {"Sorting and picking, from a column of values or two of values and whole weights",
          {
              {"qsort", "V o", "S",
               "The rows by rising value, with NaN last. A pick sorts its operand itself if need be", bind_sort},
              {"qpick valuepick rangepick", "V p o [kind] [inMemory]", "S",
               "`VALUEPICK`: for each p, the first value whose running weight reaches that share. `RANGEPICK`: value "
               "times weight for the records "
               "from the share p to 1 - p; with weights, zeros follow up to V's length",
               bind_pick},
              {"median", "V o", "S", "The middle value, or the mean of the middle two",
               [](const Binding& binding) { return add_pick(binding, 1, {}, pick_median); }},
              {"iqm", "V o", "S", "The mean of the middle half",
               [](const Binding& binding) { return add_pick(binding, 1, {}, pick_middle_mean); }},
          }};
}

}  // namespace yardage::matrix
