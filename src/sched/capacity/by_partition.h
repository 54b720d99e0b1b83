#pragma once

#include <memory>

#include "model/cluster.h"

namespace yardage::capacity {

// A value for each partition. That of the default one, which is often the only one, costs no indirection.
template <typename T>
class ByPartition {
 public:
  explicit ByPartition(std::size_t count)
      : labelled_(count > 1 ? std::make_unique<std::vector<T>>(count - 1) : nullptr) {}

  PartitionId size() const { return labelled_ ? static_cast<PartitionId>(labelled_->size() + 1) : 1; }
  T& operator[](PartitionId partition) {
    return partition == kDefaultPartition ? default_ : (*labelled_)[partition - 1];
  }
  const T& operator[](PartitionId partition) const {
    return partition == kDefaultPartition ? default_ : (*labelled_)[partition - 1];
  }

  template <typename Visit>
  void for_each(this auto& self, Visit&& visit) {
    visit(self.default_);
    if (!self.labelled_) return;
    for (T& value : *self.labelled_) visit(value);
  }

 private:
  std::unique_ptr<std::vector<T>> labelled_;
  T default_{};
};

}  // namespace yardage::capacity
