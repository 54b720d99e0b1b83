#include "base/worker.h"

#include <gtest/gtest.h>

#include <atomic>
#include <numeric>
#include <stdexcept>
#include <vector>

namespace yardage {
namespace {

TEST(Worker, RunsTasksInOrderAndNeverFallsFurtherBehindThanItsQueue) {
  std::vector<int> order;
  std::atomic<int> done = 0;
  Worker worker(2);
  for (int task = 0; task < 1000; ++task) {
    worker.post([&, task] {
      order.push_back(task);
      ++done;
    });
    ASSERT_LE(task + 1 - done, 3);  // Two waiting and one running.
  }
  worker.wait();
  std::vector<int> expected(1000);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(order, expected);
}

TEST(Worker, AFailureReachesTheCallerAndLaterTasksDoNotRun) {
  bool ran = false;
  Worker worker(1);
  worker.post([] { throw std::range_error("full"); });
  EXPECT_THROW(worker.wait(), std::range_error);
  EXPECT_THROW(worker.post([&] { ran = true; }), std::range_error);
  EXPECT_FALSE(ran);
}

}  // namespace
}  // namespace yardage
