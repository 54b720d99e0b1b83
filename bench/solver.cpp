// `solver SEED RUNS STEPS small|full|log` times one form of the estimator's program, or writes its runs as a log.
#include <chrono>
#include <format>
#include <iostream>
#include <string>

#include "tests/support/full_program.h"

namespace yardage {
namespace {

void write_log(const RunTable& runs) {
  for (std::size_t run = 0; run < runs.size(); ++run) {
    std::cout << std::format("bench 0 0 0 0 run{} 0 ", run);
    for (std::size_t step = 0; step < runs[run].size(); ++step)
      std::cout << std::format("{}:{}|", runs[run][step], 5 * step);
    std::cout << '\n';
  }
}

void time_solve(const RunTable& runs, bool full) {
  const auto start = std::chrono::steady_clock::now();
  const double objective =
      full ? test::full_program_optimum(runs, {}) : program_objective(runs, {}, solve_program(runs, {}));
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::cout << std::format("{{\"seconds\": {}, \"objective\": {}}}\n", taken.count(), objective);
}

}  // namespace
}  // namespace yardage

int main(int argc, char** argv) try {
  if (argc != 5) throw std::invalid_argument("usage: solver SEED RUNS STEPS small|full|log");
  const yardage::RunTable runs =
      yardage::test::seeded_runs(std::stoul(argv[1]), std::stoul(argv[2]), std::stoul(argv[3]));
  const std::string_view mode = argv[4];
  mode == "log" ? yardage::write_log(runs) : yardage::time_solve(runs, mode == "full");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
