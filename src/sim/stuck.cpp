#include "sim/stuck.h"

#include <format>

namespace yardage {

std::string stuck_diagnostic(std::optional<WaitReason> reason, std::string_view queue, bool cluster_is_empty) {
  if (cluster_is_empty) return "The cluster has no nodes, so nothing can start.";
  if (!reason) return "Its parallel task cannot get all of its containers at once beside the masters that are running.";
  switch (*reason) {
    case WaitReason::kAppLimit:
      return "Jobs that cannot finish fill the limit on parallel applications (max-parallel-apps).";
    case WaitReason::kQueueAmLimit:
    case WaitReason::kUserAmLimit:
      return std::format("Jobs that cannot finish fill the AM limit of {} (maximum-am-resource-percent).", queue);
    case WaitReason::kQueueMaximum:
      return std::format("The maximum capacity of {} or a parent leaves no room for its next container.", queue);
    case WaitReason::kUserLimit:
      return std::format("Its user's masters take up the whole user limit of {} (user-limit-factor).", queue);
    case WaitReason::kClusterFull:
      return "Masters and reservations fill the cluster, which leaves no room for its next container.";
    case WaitReason::kNoNodeFits:
      return "No node has room for its next container beside the masters that are running.";
    default:
      return "It is behind a job that cannot get its next container.";
  }
}

}  // namespace yardage
