// The parts of the benchmark that are not the product. The Python files put them beside it.

#include <algorithm>
#include <chrono>
#include <exception>
#include <iostream>
#include <stdexcept>
#include <string_view>

#include "bench/plain_loop.h"
#include "bench/shape.h"
#include "trace/formats.h"

namespace {

using yardage::bench::Shape;

std::vector<double> alike(int count) { return std::vector(count, 100.0 / count); }

// Each departs from the base, which is about a twentieth of the day.
Shape shape_named(std::string_view name) {
  Shape shape{.nodes = 480, .jobs = 10'000, .containers = 1'000'000};
  const auto with_more_work = [&](int times) {
    shape.jobs *= times;
    shape.containers *= times;
  };
  if (name == "locality") {
    shape.all_local = true;
  } else if (name == "backlog") {
    shape.jobs = 60'000;
    shape.gap_ms = -yardage::kHourMs;
  } else if (name == "siblings") {
    shape.levels = {alike(2000)};
  } else if (name == "users") {
    shape.levels = {{100}};
    shape.users = alike(5000);
    shape.jobs = 30'000;
    shape.load = 1.2;
  } else if (name == "held") {
    shape.levels.pop_back();
    shape.users = {100};
    shape.held = true;
  } else if (name == "workflow") {
    shape.levels = {{100}};
    shape.one_workflow = true;
  } else if (name == "year") {
    shape.gap_ms = 365 * yardage::kHourMs;
  } else if (name == "jobs") {
    with_more_work(10);
  } else if (name == "nodes") {
    shape.nodes *= 10;
  } else if (name == "queues") {
    shape.levels.back() = alike(80);
  } else if (name == "length") {
    with_more_work(shape.days = 10);
  } else if (name == "largest") {
    shape = {.nodes = 100'000, .jobs = 2'000'000, .containers = 200'000'000};
  } else if (name != "base") {
    throw std::invalid_argument("there is no such shape");
  }
  return shape;
}

void write(const Shape& shape, const yardage::Workload& jobs, std::string_view format,
           const std::filesystem::path& file) {
  write_site(shape, file.parent_path());
  yardage::find_format(format)->write(jobs, file, {});
}

// Prints the best of three runs as JSON.
void time_plain_loop() {
  const yardage::Workload day = yardage::bench::make_jobs({});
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
  const std::filesystem::path folder = argv[argc - 1];
  if (command == "day" && argc == 3) {
    write({}, yardage::bench::make_jobs({}), "sls", folder / "jobs.json");
  } else if (command == "slice" && argc == 3) {
    write({.nodes = 400}, yardage::bench::make_slice(400), "sls", folder / "jobs.json");
  } else if (command == "shape" && argc == 4) {
    const Shape shape = shape_named(argv[2]);
    write(shape, make_jobs(shape), "workload", folder / "jobs.bin");
  } else if (command == "loop") {
    time_plain_loop();
  } else {
    std::cerr << "usage: bench day FOLDER | bench slice FOLDER | bench shape NAME FOLDER | bench loop\n";
    return 2;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
