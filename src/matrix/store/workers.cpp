#include "matrix/store/workers.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <format>
#include <mutex>
#include <thread>

namespace yardage::matrix {

void Workers::fit_blocks_of(std::int64_t block_bytes, std::int64_t held_bytes) {
  // A kernel has its result in hand beside its operands, and may copy one.
  const std::int64_t task_bytes = std::max(held_bytes, 2 * block_bytes) + 2 * block_bytes;
  if (task_bytes > budget_.total_bytes()) {
    throw InputError("--memory", std::format("a task needs {} MB for its blocks", (task_bytes >> 20) + 1),
                     "Raise it, or lower --block-size");
  }
  const std::int64_t room = budget_.working_bytes() / (task_bytes + 1);
  threads_ = static_cast<int>(std::clamp<std::int64_t>(room, 1, threads_));
}

void Workers::run(StageRole role, std::int64_t count, const std::function<void(Task&)>& work) {
  if (count == 0) return;
  using Clock = std::chrono::steady_clock;
  std::vector<TaskRecord>& records = stages_.emplace_back(role, std::vector<TaskRecord>(count)).tasks;
  std::stop_source stop;
  const std::stop_callback on_stop(progress_.stop, [&] { stop.request_stop(); });
  std::mutex mutex;
  std::condition_variable_any ended;
  std::atomic<std::int64_t> next = 0;
  std::int64_t done = 0;
  std::exception_ptr failure;
  std::int64_t failed_rank = 0;
  const auto serve = [&] {
    for (std::int64_t number = next++; number < count && !stop.stop_requested(); number = next++) {
      Task task{number, stop.get_token()};
      const Clock::time_point start = Clock::now();
      try {
        work(task);
      } catch (const Interrupted&) {
        return;
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (!failure || task.rank < failed_rank)
          std::tie(failure, failed_rank) = std::pair(std::current_exception(), task.rank);
        stop.request_stop();
      }
      records[number] = {std::chrono::ceil<std::chrono::milliseconds>(Clock::now() - start).count(), task.peak_bytes};
      const std::scoped_lock lock(mutex);
      if (++done == count) ended.notify_one();
    }
  };
  {
    std::vector<std::jthread> threads(std::min<std::int64_t>(threads_, count));
    for (std::jthread& thread : threads) thread = std::jthread(serve);
    std::unique_lock lock(mutex);
    while (!ended.wait_for(lock, stop.get_token(), std::chrono::milliseconds(100), [&] { return done == count; }) &&
           !stop.stop_requested()) {
      progress_.update(static_cast<double>(done) / static_cast<double>(count));
    }
  }
  if (failure) std::rethrow_exception(failure);
  progress_.update(1);
}

void Workers::in_order(std::int64_t count, const std::function<std::string(std::int64_t)>& make,
                       const std::function<void(std::int64_t, const std::string&)>& use) {
  std::atomic<std::int64_t> next = 0;
  std::mutex mutex;
  std::condition_variable_any moved;
  std::int64_t turn = 0;
  run(StageRole::kWrite, std::min<std::int64_t>(threads_, count), [&](Task& task) {
    for (task.rank = next++; task.rank < count; task.rank = next++) {
      const std::string piece = make(task.rank);
      task.holds(2 * std::ssize(piece));
      std::unique_lock lock(mutex);
      moved.wait(lock, task.stop, [&] { return turn == task.rank; });
      task.poll();
      use(turn++, piece);
      moved.notify_all();
    }
  });
}

}  // namespace yardage::matrix
