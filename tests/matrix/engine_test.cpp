#include <algorithm>
#include <numeric>

#include "matrix/plain.h"
#include "matrix/run/runner.h"
#include "matrix/script/compile.h"

namespace yardage::matrix {
namespace {

using Index = std::int64_t;

// A job over matrices in memory.
struct Bench {
  Graph graph;
  Scope scope;

  void input(const std::string& name, const Plain& plain) {
    scope.assign(name, Term::of(graph.add_computed(name, plain.shape, std::bind_front(block_of, plain), name)));
  }
  Plan plan(const std::string& text, const std::vector<std::string>& names) {
    compile(parse_script(text, "job", {}), graph, scope);
    for (const std::string& name : names) results.push_back(scope.use(name).matrix.value());
    return make_plan(graph, results);
  }
  std::vector<Plain> run(const std::string& text, const std::vector<std::string>& names,
                         Workers&& workers = Workers(2, 1 << 30, {})) {
    const Ran ran = run_plan(graph, plan(text, names), {3}, workers);
    spilled_bytes = workers.budget().spilled_bytes;
    std::vector<Plain> plains(results.size());
    std::ranges::transform(results, plains.begin(), [&](MatrixId id) { return plain_of(*ran.matrices[id]); });
    return plains;
  }

  std::vector<MatrixId> results;
  std::int64_t spilled_bytes = 0;
};

// Grows a random job one assignment at a time, and works each out plainly. Every step is exact in whole numbers.
class RandomJob {
 public:
  RandomJob(Random& random, Bench& bench) : random_(random) {
    const Shape shape{random.between(1, 11), random.between(1, 11)};
    const double special = random.chance(0.3) ? 0.02 : 0;
    for (const Shape& own : {shape, shape, shape.transposed(), Shape{shape.rows, 1}, Shape{1, shape.cols}}) {
      values.push_back(random_plain(random, own, random.chance(0.5) ? 1 : 0.15, special));
      bench.input(name(values.size() - 1), values.back());
    }
    while (values.size() < 20) step();
  }

  static std::string name(std::size_t place) { return std::format("m{}", place); }

  std::string text;
  std::vector<Plain> values;

 private:
  template <typename Cell>
  void assign(const std::string& expression, const Shape& shape, const Cell& cell) {
    const Plain result = plain_of(shape, cell);
    if (shape.cells() > 400 ||
        std::ranges::any_of(result.cells, [](double value) { return std::isfinite(value) && std::abs(value) > 1e6; }))
      return;
    text += std::format("{} = {}\n", name(values.size()), expression);
    values.push_back(result);
  }

  void step() {
    const std::size_t first = random_.below(std::ssize(values));
    const std::size_t second = random_.below(std::ssize(values));
    if (random_.chance(0.75)) return two(values[first], values[second], name(first), name(second));
    if (random_.chance(0.5)) return aggregate(values[first], name(first));
    move(values[first], name(first));
  }

  void two(const Plain& a, const Plain& b, const std::string& x, const std::string& y) {
    const auto fits = [](Index one, Index other) { return one == other || one == 1 || other == 1; };
    const Shape both{std::max(a.shape.rows, b.shape.rows), std::max(a.shape.cols, b.shape.cols)};
    const Index choice = random_.below(9);
    if (choice < 2 && a.shape.cols == b.shape.rows) {
      assign(x + " %*% " + y, {a.shape.rows, b.shape.cols}, [&](Index row, Index col) {
        double sum = 0;
        for (Index inner = 0; inner < a.shape.cols; ++inner) sum += a(row, inner) * b(inner, col);
        return sum;
      });
    } else if (choice == 2 && a.shape.rows == b.shape.rows) {
      assign(std::format("cbind({}, {})", x, y), {a.shape.rows, a.shape.cols + b.shape.cols},
             [&](Index row, Index col) { return col < a.shape.cols ? a(row, col) : b(row, col - a.shape.cols); });
    } else if (choice == 3 && a.shape.cols == b.shape.cols) {
      assign(std::format("rbind({}, {})", x, y), {a.shape.rows + b.shape.rows, a.shape.cols},
             [&](Index row, Index col) { return row < a.shape.rows ? a(row, col) : b(row - a.shape.rows, col); });
    } else if (choice > 3 && fits(a.shape.rows, b.shape.rows) && fits(a.shape.cols, b.shape.cols)) {
      const std::array forms = {x + " + " + y, x + " * " + y, x + " < " + y, std::format("floor({} / -{})", x, y),
                                std::format("ifelse({}, {}, 2)", x, y)};
      assign(forms[choice - 4], both, [&](Index row, Index col) {
        const double p = a(row, col);
        const double q = b(row, col);
        return std::array{p + q, p * q, p < q ? 1.0 : 0.0, std::floor(p / -q), p != 0 ? q : 2}[choice - 4];
      });
    }
  }

  void aggregate(const Plain& a, const std::string& x) {
    const Index each = random_.below(3);
    const bool sums = random_.chance(0.5);
    const std::array names = {"max", "rowMaxs", "colMaxs", "sum", "rowSums", "colSums"};
    assign(std::format("{}({})", names[each + (sums ? 3 : 0)], x),
           {each == 1 ? a.shape.rows : 1, each == 2 ? a.shape.cols : 1}, [&](Index row, Index col) {
             double result = sums ? 0 : -HUGE_VAL;
             for (Index at = 0; at < std::ssize(a.cells); ++at) {
               if ((each == 1 && at / a.shape.cols != row) || (each == 2 && at % a.shape.cols != col)) continue;
               const double cell = a.cells[at];
               result = sums                                                                            ? result + cell
                        : std::isnan(cell) || cell > result || (cell == result && std::signbit(result)) ? cell
                                                                                                        : result;
             }
             return result;
           });
  }

  void move(const Plain& a, const std::string& x) {
    const Shape shape = a.shape;
    const Key from{random_.below(shape.rows), random_.below(shape.cols)};
    const Key to{random_.between(from.row + 1, shape.rows), random_.between(from.col + 1, shape.cols)};
    switch (random_.below(6)) {
      case 0:
        return assign(std::format("rev({})", x), shape,
                      [&](Index row, Index col) { return a(shape.rows - 1 - row, col); });
      case 1:
        return assign(std::format("1 - {}", x), shape, [&](Index row, Index col) { return 1 - a(row, col); });
      case 2:
        return assign(std::format("matrix({}, {}, {})", x, shape.cols, shape.rows), shape.transposed(),
                      [&](Index row, Index col) { return a.cells[row * shape.rows + col]; });
      case 3:
        return assign(std::format("{}[{}:{}, {}:{}]", x, from.row + 1, to.row, from.col + 1, to.col),
                      {to.row - from.row, to.col - from.col},
                      [&](Index row, Index col) { return a(from.row + row, from.col + col); });
      default:
        return assign(std::format("t({})", x), shape.transposed(), [&](Index row, Index col) { return a(col, row); });
    }
  }

  Random& random_;
};

TEST(Engine, RandomJobsMatchAPlainEvaluatorAtAnyBlockSizeStorageAndBudget) {
  std::int64_t spilled_bytes = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    Random random(seed);
    Bench bench{Graph(static_cast<std::int32_t>(random.between(1, 12)))};
    const RandomJob job(random, bench);
    std::vector<std::size_t> places = {19, static_cast<std::size_t>(random.below(19))};
    for (std::size_t place = 12; place < 19; ++place) {
      if (random.chance(0.5)) places.push_back(place);
    }
    std::vector<std::string> names(places.size());
    std::ranges::transform(places, names.begin(), RandomJob::name);
    const std::vector<Plain> found = bench.run(
        job.text, names, Workers(static_cast<int>(random.between(1, 3)), random.chance(0.3) ? 20'000 : 1 << 30, {}));
    for (std::size_t result = 0; result < places.size(); ++result) {
      ASSERT_TRUE(is_close(found[result], job.values[places[result]])) << names[result] << " of seed " << seed << ":\n"
                                                                       << job.text;
    }
    spilled_bytes += bench.spilled_bytes;
  }
  EXPECT_GT(spilled_bytes, 0);
}

TEST(Engine, SumsAndVariancesKeepWhatPlainArithmeticRoundsAway) {
  for (const std::int32_t side : {1, 7, 1000}) {
    Bench bench{Graph(side)};
    bench.input("a", plain_of({1002, 1}, [](Index row, Index /*col*/) {
                  return row == 0 ? 1e17 : row == 1001 ? -1e17 : 1;
                }));
    bench.input("b", plain_of({1001, 1}, [](Index row, Index /*col*/) { return 1e12 + static_cast<double>(row % 7); }));
    const std::vector<Plain> found = bench.run("s = sum(a); v = var(b)", {"s", "v"});
    EXPECT_EQ(found[0].cells[0], 1000);
    EXPECT_NEAR(found[1].cells[0], 4.004, 1e-12);
  }
}

TEST(Engine, ASortThatSpillsManyRunsIsInOrder) {
  Random random(1);
  Plain column =
      plain_of({30'000, 1}, [&](Index /*row*/, Index /*col*/) { return std::round(random.normal(0, 1000)) / 8; });
  Bench bench{Graph(300)};
  bench.input("v", column);
  const std::vector<Plain> found = bench.run("s = sort(v)", {"s"}, Workers(2, 500'000, {}));
  std::ranges::sort(column.cells);
  EXPECT_TRUE(is_close(found[0], column));
  EXPECT_GT(bench.spilled_bytes, 0);
}

TEST(Plan, NeedsAsFewJobsAsBroadcastsAndShufflesAllow) {
  const std::vector<std::pair<std::string, int>> cases = {
      {"r = t(X) %*% (X %*% v) + t(colMeans(X))", 1}, {"r = sum(log(X + 1) * Y)", 1},
      {"r = t(X) %*% sigmoid(X %*% v) / sum(Y)", 1},  {"r = X - colMeans(X)", 2},
      {"c = X - colMeans(X); r = t(c) %*% c", 2},     {"r = median(rowSums(X))", 2}};
  for (const auto& [text, jobs] : cases) {
    Bench bench{Graph(10)};
    for (const char* name : {"X", "Y"}) bench.input(name, {{95, 8}});
    bench.input("v", {{8, 1}});
    EXPECT_EQ(bench.plan(text, {"r"}).jobs(), jobs) << text;
  }
}

TEST(Plan, ALongSumHoldsFewBlocksAtOnce) {
  Bench bench{Graph(10)};
  bench.input("X", {{20, 10}});
  std::string terms;
  std::string sum = "r = X";
  for (int term = 1; term < 40; ++term) {
    terms += std::format("a{0} = X + {0}\n", term);
    sum += std::format(" + a{}", term);
  }
  EXPECT_EQ(bench.plan(terms + sum, {"r"}).most_held_bytes, 4 * 10 * 10 * 8);
}

TEST(Plan, DoesNotStoreWhatALaterJobCanWorkOutFromTheInputs) {
  Bench bench{Graph(10)};
  bench.input("X", {{95, 8}});
  const Plan plan = bench.plan("a = X + 1; r = a - colMeans(X)", {"r"});
  EXPECT_FALSE(plan.matrices[*bench.scope.use("a").matrix].is_stored());
}

}  // namespace
}  // namespace yardage::matrix
