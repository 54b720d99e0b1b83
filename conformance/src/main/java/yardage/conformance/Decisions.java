package yardage.conformance;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/** What Hadoop has decided during the present call, in the log's form. */
final class Decisions {
  private final Sizes sizes;
  private final Map<NodeId, Integer> nodeNumbers = new HashMap<>();
  private ArrayNode made = Json.array();
  boolean countsOffers;
  final Stopwatch stopwatch = new Stopwatch();

  Decisions(Sizes sizes) {
    this.sizes = sizes;
  }

  void addNode(NodeId node) {
    nodeNumbers.put(node, nodeNumbers.size());
  }

  void activate(int app) {
    made.addObject().put("kind", "activate").put("app", app);
  }

  void grant(RMContainer container, SchedulerApplicationAttempt attempt) {
    // A grant keeps the asks that it used up: anywhere, then its rack, then its host.
    int asksUsed = container.getContainerRequest().getResourceRequests().size();
    placement("grant", container, attempt).put("locality", List.of("any", "rack", "node").get(asksUsed - 1));
  }

  void reserve(RMContainer container, SchedulerApplicationAttempt attempt) {
    placement("reserve", container, attempt);
  }

  void unreserve(RMContainer container) {
    about("unreserve", container);
  }

  void warn(RMContainer container) {
    about("warn", container);
  }

  void kill(RMContainer container) {
    about("kill", container);
  }

  ArrayNode take() {
    ArrayNode taken = made;
    made = Json.array();
    return taken;
  }

  private ObjectNode about(String kind, RMContainer container) {
    return made.addObject()
        .put("kind", kind)
        .put("app", container.getApplicationAttemptId().getApplicationId().getId())
        .put("number", container.getContainerId().getContainerId())
        .put("node", nodeNumbers.get(container.getNodeId()));
  }

  private ObjectNode placement(String kind, RMContainer container, SchedulerApplicationAttempt attempt) {
    SchedulerRequestKey key = container.getAllocatedSchedulerKey();
    ObjectNode decision = about(kind, container);
    decision.put("priority", key.getPriority().getPriority()).put("allocation_id", key.getAllocationRequestId());
    decision.set("size", sizes.write(container.getContainer().getResource()));
    return countsOffers ? decision.put("offers", attempt.getSchedulingOpportunities(key)) : decision;
  }
}
