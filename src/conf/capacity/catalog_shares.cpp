// How the catalog turns percentages, weights and absolute resources into guarantees and maxima.
#include <algorithm>
#include <cmath>
#include <limits>

#include "conf/capacity/catalog.h"

namespace yardage {
namespace {

// Java's cast, which saturates where that of C++ is undefined.
std::int32_t java_int(float number) {
  if (std::isnan(number)) return 0;
  return static_cast<std::int32_t>(std::clamp<double>(number, std::numeric_limits<std::int32_t>::min(), kNoAppLimit));
}

float finite_or_zero(float number) { return std::isfinite(number) ? number : 0; }

}  // namespace

// A fraction of zero leaves the old value, as in Hadoop.
void Catalog::set_absolute(Share& share, const Share* parent) {
  if (const float part = std::max(share.capacity, share.weighted); part > 0) {
    share.absolute_capacity = part * (parent != nullptr ? parent->absolute_capacity : 1);
  }
  if (share.ceiling > 0) share.absolute_maximum = share.ceiling * (parent != nullptr ? parent->absolute_maximum : 1);
}

void Catalog::update(QueueEntry& queue) {
  if (queue.parent == kNoQueue) {
    for (std::size_t label = 0; label < partitions_.size(); ++label) {
      Share& share = queue.shares[label];
      set_absolute(share, nullptr);
      if (share.configured) share.guarantee = share.maximum = partitions_[label].total;
    }
  }
  if (queue.leaf) return set_application_limits(queue);
  weigh_children(queue);
  for (std::size_t label = 0; label < partitions_.size(); ++label) {
    Resources claimed;
    for (const QueueId child : queue.children) claimed += queues_[child].shares[label].least;
    for (const QueueId child : queue.children) set_resources(queues_[child], label, claimed);
  }
  for (const QueueId child : queue.children) update(queues_[child]);
}

void Catalog::weigh_children(QueueEntry& parent) {
  for (std::size_t label = 0; label < partitions_.size(); ++label) {
    if (!parent.shares[label].known) continue;
    float total = 0;
    for (const QueueId child : parent.children) {
      Share& share = queues_[child].shares[label];
      if (queues_[child].origin == Creation::kFlexible && !share.weight) {
        share.known = true;
        share.weight = 1;
      }
      total += share.weight.value_or(0);
    }
    if (total <= 1e-6) continue;
    for (const QueueId child : parent.children) {
      Share& share = queues_[child].shares[label];
      share.weighted = share.weight.value_or(0) / total;
    }
  }
}

void Catalog::set_resources(QueueEntry& queue, std::size_t label, const Resources& claimed_with_siblings) const {
  Share& share = queue.shares[label];
  const Share& above = queues_[queue.parent].shares[label];
  const Resources& total = partitions_[label].total;
  set_absolute(share, &above);
  if (!share.configured) return;
  if (!queue.absolute()) {
    share.guarantee = Arithmetic::scale(total, share.absolute_capacity);
    share.maximum = Arithmetic::scale(total, share.absolute_maximum);
    return;
  }

  // Siblings that claim more than their parent has are all scaled down, type by type.
  share.guarantee = share.least;
  if (arithmetic_.less(above.guarantee, claimed_with_siblings) && (queue.parent != 0 || total != Resources{})) {
    for (std::size_t type = 0; type < kMaxResourceTypes; ++type) {
      if (claimed_with_siblings[type] == 0) continue;
      const float ratio = static_cast<float>(above.guarantee[type]) / static_cast<float>(claimed_with_siblings[type]);
      share.guarantee[type] = static_cast<std::int64_t>(static_cast<float>(share.least[type]) * ratio);
    }
  }
  const Resources& inherited = above.most != Resources{} ? above.most : above.maximum;
  share.maximum =
      share.most == Resources{} ? inherited : Arithmetic(arithmetic_.dominant(), total).lesser(share.most, inherited);

  share.capacity = finite_or_zero(arithmetic_.divide(share.guarantee, above.guarantee));
  share.ceiling = finite_or_zero(arithmetic_.divide(share.maximum, above.maximum));
  share.absolute_capacity = share.capacity * above.absolute_capacity;
  share.absolute_maximum = share.ceiling * above.absolute_maximum;
}

void Catalog::set_application_limits(QueueEntry& leaf) const {
  const bool same_for_all = settings_.max_applications_per_queue > 0;
  const std::int32_t base = same_for_all ? std::min(settings_.max_applications_per_queue, settings_.max_applications)
                                         : settings_.max_applications;
  std::int32_t& most = leaf.max_applications = leaf.stated_max_applications;
  if (most < 0 && same_for_all && !leaf.absolute()) {
    most = base;
  } else if (most < 0) {
    for (const Share& share : leaf.in_plan() ? queues_[leaf.parent].shares : leaf.shares) {
      if (share.configured) most = std::max(most, java_int(static_cast<float>(base) * share.absolute_capacity));
    }
  }
  const float per_user = static_cast<float>(most) * (leaf.user_limit_percent / 100) * leaf.user_limit_factor;
  leaf.max_applications_per_user = leaf.user_limit_factor == -1 ? most : std::min(most, java_int(per_user));
}

}  // namespace yardage
