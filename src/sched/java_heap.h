#pragma once

#include <utility>
#include <vector>

namespace yardage {

// A binary heap that breaks ties as java.util.PriorityQueue does, even under a comparison that is not an order.
// `compare(a, b)` is negative, zero or positive.
template <typename T, typename Compare>
class JavaHeap {
 public:
  explicit JavaHeap(Compare compare) : compare_(std::move(compare)) {}

  bool empty() const { return items_.empty(); }
  const T& top() const { return items_.front(); }
  const std::vector<T>& items() const { return items_; }

  void push(T item) {
    items_.push_back(std::move(item));
    for (std::size_t at = items_.size() - 1; at > 0 && compare_(items_[at], items_[(at - 1) / 2]) < 0;
         at = (at - 1) / 2) {
      std::swap(items_[at], items_[(at - 1) / 2]);
    }
  }

  T pop() {
    std::swap(items_.front(), items_.back());
    T first = std::move(items_.back());
    items_.pop_back();
    for (std::size_t at = 0, child = 1; child < items_.size(); at = child, child = 2 * at + 1) {
      if (child + 1 < items_.size() && compare_(items_[child], items_[child + 1]) > 0) ++child;
      if (compare_(items_[at], items_[child]) <= 0) break;
      std::swap(items_[at], items_[child]);
    }
    return first;
  }

 private:
  Compare compare_;
  std::vector<T> items_;
};

}  // namespace yardage
