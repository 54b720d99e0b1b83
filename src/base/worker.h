#pragma once

#include <condition_variable>
#include <cstddef>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace yardage {

// Runs tasks in order on a thread of its own. After a task throws, the rest are dropped, and post() and wait() throw
// the same. Destruction drops those that have not begun.
class Worker {
 public:
  explicit Worker(std::size_t most_waiting);

  // Blocks while the queue is full, which bounds the memory that tasks hold.
  void post(std::move_only_function<void()> task);
  // Returns when every task has run.
  void wait();

 private:
  void run(const std::stop_token& stop);

  std::size_t most_waiting_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<std::move_only_function<void()>> tasks_;
  bool busy_ = false;
  std::exception_ptr failure_;
  std::jthread thread_;  // Last, so that it ends before the rest goes.
};

}  // namespace yardage
