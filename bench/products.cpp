// Times products of blocks that are already in memory beside one call of OpenBLAS on the whole, both on all cores.
#include <cblas.h>

#include <chrono>
#include <print>
#include <thread>

#include "base/random.h"
#include "matrix/run/runner.h"
#include "matrix/script/compile.h"

namespace yardage::matrix {
namespace {

constexpr int kRuns = 5;

struct Factors {
  Graph graph{kUsualBlockSize};
  Scope scope;

  Values add(const std::string& name, std::int32_t rows, std::int32_t cols) {
    Random random(rows);
    Values values(std::int64_t{rows} * cols);
    for (double& value : values.span()) value = random.uniform();
    const Grid grid{{rows, cols}};
    std::map<Key, Block> blocks;
    for (std::int64_t number = 0; number < grid.size(); ++number) {
      const Key key = grid.key(number);
      blocks[key] = Block(rows, cols, values)
                        .slice(static_cast<std::int32_t>(grid.top(key)), static_cast<std::int32_t>(grid.left(key)),
                               grid.height(key), grid.width(key));
    }
    scope.assign(name,
                 Term::of(graph.add_computed(
                     name, grid.shape, [blocks](const Grid& /*grid*/, Key key) { return blocks.at(key); }, name)));
    return values;
  }
};

double seconds_of(const std::function<void()>& work) {
  // OpenBLAS's threads spin for a while after each call.
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void compare(Factors& factors, const std::string& product, const std::function<void()>& blas) {
  compile(parse_script("o = " + product, "bench", {}), factors.graph, factors.scope);
  const Plan plan = make_plan(factors.graph, std::array{*factors.scope.use("o").matrix});
  Workers workers(openblas_get_num_threads(), std::int64_t{8} << 30, {});
  double ours = HUGE_VAL;
  double theirs = HUGE_VAL;
  for (int run = 0; run < kRuns; ++run) {
    ours = std::min(ours, seconds_of([&] { run_plan(factors.graph, plan, {}, workers); }));
    theirs = std::min(theirs, seconds_of(blas));
  }
  std::println(R"(, "{}": [{}, {}])", product, ours, theirs);
}

void compare_all() {
  constexpr int kRows = 1'000'000;
  constexpr int kCols = 100;
  constexpr int kSide = 4000;
  Factors factors;
  const Values x = factors.add("X", kRows, kCols);
  const Values w = factors.add("W", kCols, kCols);
  const Values v = factors.add("v", kCols, 1);
  const Values a = factors.add("A", kSide, kSide);
  const Values out(x.size(), 0);
  std::println(R"({{"kernel": "{}")", openblas_get_corename());
  compare(factors, "t(X) %*% (X %*% v)", [&] {
    cblas_dgemv(CblasRowMajor, CblasNoTrans, kRows, kCols, 1, x.data(), kCols, v.data(), 1, 0, out.data(), 1);
    cblas_dgemv(CblasRowMajor, CblasTrans, kRows, kCols, 1, x.data(), kCols, out.data(), 1, 0, &out[kRows], 1);
  });
  compare(factors, "t(X) %*% X", [&] {
    cblas_dsyrk(CblasRowMajor, CblasUpper, CblasTrans, kCols, kRows, 1, x.data(), kCols, 0, out.data(), kCols);
  });
  compare(factors, "X %*% W", [&] {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, kRows, kCols, kCols, 1, x.data(), kCols, w.data(), kCols, 0,
                out.data(), kCols);
  });
  compare(factors, "A %*% A", [&] {
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, kSide, kSide, kSide, 1, a.data(), kSide, a.data(), kSide, 0,
                out.data(), kSide);
  });
  std::println("}}");
}

}  // namespace
}  // namespace yardage::matrix

int main() {
  try {
    yardage::matrix::compare_all();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
