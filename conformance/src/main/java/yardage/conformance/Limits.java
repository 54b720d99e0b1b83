package yardage.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.QueueState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractParentQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy.FairOrderingPolicy;

/** What Hadoop makes of a Capacity configuration: why it is {@code refused}, or the limits of its {@code queues}. */
final class Limits {
  /** These point to a fault in the harness, and must not pass for Hadoop refusing a setting. */
  private static final List<Class<?>> OWN_FAULTS = List.of(
      Mismatch.class, NullPointerException.class, IndexOutOfBoundsException.class, UnsupportedOperationException.class);

  private Limits() {}

  static ObjectNode load(JsonNode request) throws IOException {
    Configuration conf = Site.configuration(request.path("properties"));
    for (JsonNode file : request.path("files")) {
      conf.addResource(Path.of(file.asText()).toUri().toURL());
    }
    Site site;
    try {
      site = new Site(conf, "capacity", new Decisions(new Sizes(Json.array())));
    } catch (RuntimeException error) {
      if (OWN_FAULTS.stream().anyMatch(type -> type.isInstance(rootOf(error)))) {
        throw error;
      }
      return Json.object().put("refused", cause(error));
    }
    try (site) {
      // Limits on applications follow capacities only once the cluster is not empty.
      site.send(new NodeAddedSchedulerEvent(new StubNode(site.context, "a", "/a", Resource.newInstance(1024, 1)).node));
      ObjectNode answer = Json.object();
      describe(((CapacityScheduler) site.subject.scheduler()).getRootQueue(), answer.putObject("queues"));
      return answer;
    }
  }

  static String cause(Throwable error) {
    return error instanceof Mismatch ? error.getMessage() : rootOf(error).toString();
  }

  private static Throwable rootOf(Throwable error) {
    return error.getCause() == null ? error : rootOf(error.getCause());
  }

  private static void describe(CSQueue queue, ObjectNode all) {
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
