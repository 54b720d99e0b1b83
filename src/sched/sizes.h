#pragma once

#include <deque>
#include <map>

#include "sched/scheduler.h"

namespace yardage {

// Turns requests into the container sizes that Hadoop would grant, and numbers them.
class Sizes {
 public:
  // Under `memory_only` a container has one vcore and nothing else, whatever was asked for.
  Sizes(const YarnSettings& yarn, const Topology& topology, bool memory_only);

  Resources largest(const Resources& queue_maximum) const { return min_each(queue_maximum, cluster_maximum_); }
  // `queue_maximum` is the queue's own maximum allocation.
  OrRefusal<SizeId> admit(const Resources& request, const Resources& queue_maximum, bool master);
  const Resources& operator[](SizeId size) const { return sizes_[size]; }

 private:
  std::string refusal(const Resources& request, const Resources& queue_maximum, std::size_t type) const;

  const YarnSettings& yarn_;
  Resources cluster_maximum_;
  bool memory_only_;
  std::deque<Resources> sizes_;
  std::map<Resources, SizeId> ids_;
};

}  // namespace yardage
