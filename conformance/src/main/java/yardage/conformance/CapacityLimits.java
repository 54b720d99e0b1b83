package yardage.conformance;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.apache.hadoop.yarn.api.records.QueueState;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy;

/** What Hadoop makes of each Capacity queue's settings. */
final class CapacityLimits {
  private CapacityLimits() {}

  static void describe(CSQueue queue, ObjectNode all) {
    ObjectNode limits = all.putObject(queue.getQueuePath());
    limits.put("capacity", queue.getAbsoluteCapacity()).put("maximum", queue.getAbsoluteMaximumCapacity());
    limits.put("running", queue.getState() == QueueState.RUNNING).put("priority", queue.getPriority().getPriority());
    limits.put("parallel", ((AbstractCSQueue) queue).getMaxParallelApps());
    ObjectNode allocation = limits.putObject("allocation");
    for (ResourceInformation type : queue.getMaximumAllocation().getResources()) {
      allocation.put(type.getName(), type.getValue());
    }
    if (queue instanceof AbstractLeafQueue leaf) {
      describeLeaf(leaf, limits);
    } else {
      limits.put("ordering", ((AbstractParentQueue) queue).getQueueOrderingPolicy().getConfigName());
      queue.getChildQueues().forEach(child -> describe(child, all));
    }
  }

  private static void describeLeaf(AbstractLeafQueue leaf, ObjectNode limits) {
    limits.put("user_percent", leaf.getUserLimit()).put("user_factor", leaf.getUserLimitFactor());
    limits.put("master_share", leaf.getQueueCapacities().getMaxAMResourcePercentage(RMNodeLabelsManager.NO_LABEL));
    limits.put("apps", leaf.getMaxApplications()).put("user_apps", leaf.getMaxApplicationsPerUser());
    limits.put("app_priority", leaf.getDefaultApplicationPriority().getPriority());
    limits.put("ordering",
        leaf.getOrderingPolicy() instanceof FairOrderingPolicy<?> fair
            ? fair.getSizeBasedWeight() ? "fair by size" : "fair"
            : "fifo");
    // Hadoop does not list the users that have weights, so ask about each that any key names.
    ObjectNode weights = limits.putObject("weights");
    leaf.getQueueContext()
        .getConfiguration()
        .getValByRegex("\\.user-settings\\..+\\.weight$")
        .keySet()
        .stream()
        .map(key -> key.replaceAll(".*\\.user-settings\\.|\\.weight$", ""))
        .sorted()
        .forEach(user -> weights.put(user, leaf.getUserWeights().getByUser(user)));
  }
}
