// The parts of the benchmark that are not the product. bench/run.py puts them beside it.

#include <algorithm>
#include <chrono>
#include <exception>
#include <iostream>
#include <string_view>

#include "bench/day.h"
#include "bench/plain_loop.h"

namespace {

// Prints the best of three runs as JSON.
void time_plain_loop() {
  const yardage::Workload day = yardage::bench::make_day();
  yardage::bench::LoopResult result;
  auto best = std::chrono::duration<double>::max();
  for (int run = 0; run < 3; ++run) {
    const auto start = std::chrono::steady_clock::now();
    result = yardage::bench::run_plain_loop(day);
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  std::cout << R"({"seconds": )" << best.count() << R"(, "containers": )" << result.containers << R"(, "makespan_ms": )"
            << result.makespan_ms << R"(, "tasks_with_hosts": )" << day.tasks.hosts.size() << "}\n";
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view command = argc > 1 ? argv[1] : "";
  if (command == "write" && argc == 3) {
    yardage::bench::write_day(argv[2]);
  } else if (command == "slice" && argc == 3) {
    yardage::bench::write_slice(argv[2]);
  } else if (command == "loop") {
    time_plain_loop();
  } else {
    std::cerr << "usage: bench write FOLDER | bench slice FOLDER | bench loop\n";
    return 2;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
