#include "sim/stuck.h"

#include <format>

namespace yardage {

std::string stuck_diagnostic(std::optional<WaitReason> reason, std::string_view queue, const Scenario& scenario) {
  const bool fair = scenario.scheduler == SchedulerKind::kFair;
  if (scenario.cluster.nodes.empty()) return "The cluster has no nodes, so nothing can start.";
  if (!reason) return "Its parallel task cannot get all of its containers at once beside the masters that are running.";
  switch (*reason) {
    case WaitReason::kAppLimit:
      return std::format("The limit on parallel applications ({}) is 0, or filled by jobs that cannot finish.",
                         fair ? "maxRunningApps" : "max-parallel-apps");
    case WaitReason::kQueueAmLimit:
    case WaitReason::kUserAmLimit:
      if (fair)
        return std::format("Its master does not fit in what is left of the AM share of {} (maxAMShare).", queue);
      return std::format("Jobs that cannot finish fill the AM limit of {} (maximum-am-resource-percent).", queue);
    case WaitReason::kQueueMaximum:
      return std::format("The {} of {} or a parent leaves no room for its next container.",
                         fair ? "maxResources" : "maximum capacity", queue);
    case WaitReason::kUserLimit:
      return std::format("Its user's masters take up the whole user limit of {} (user-limit-factor).", queue);
    case WaitReason::kPlanReservation:
      return std::format("Its master takes up all that its reservation in {} allows (user-limit-factor).", queue);
    case WaitReason::kLabel:
      return "The nodes that its label allows have no room for its next container, although others have.";
    case WaitReason::kClusterFull:
      return "Masters and reservations fill the cluster, which leaves no room for its next container.";
    case WaitReason::kNoNodeFits:
      return "No node has room for its next container beside the masters that are running.";
    default:
      return "It is behind a job that cannot get its next container.";
  }
}

}  // namespace yardage
