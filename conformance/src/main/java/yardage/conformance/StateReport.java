package yardage.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.PendingAsk;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;

/** Hadoop's state after a call, as far as it bears on the nodes and applications that the call and its answers name. */
final class StateReport {
  private StateReport() {}

  static List<String> describe(Driver driver, List<JsonNode> about) {
    List<String> lines = new ArrayList<>();
    for (int number : numbers(about, "node")) {
      SchedulerNode node = driver.node(number);
      if (node != null) {
        lines.add("node %d, %s in %s: free %s of %s, reserved for %s".formatted(number, node.getNodeName(),
            node.getRackName(), node.getUnallocatedResource(), node.getTotalResource(),
            Objects.toString(node.getReservedContainer(), "nothing")));
      }
    }
    for (int number : numbers(about, "app")) {
      SchedulerApplicationAttempt attempt = driver.attempt(number);
      if (attempt != null) {
        lines.add("application %d of %s: uses %s, has reserved %s".formatted(
            number, attempt.getUser(), attempt.getCurrentConsumption(), attempt.getCurrentReservation()));
        attempt.getSchedulerKeys().forEach(key -> lines.add("  " + describe(attempt, key)));
        driver.subject().describeQueues(attempt).forEach(text -> lines.add("  " + text));
      }
    }
    return lines;
  }

  private static String describe(SchedulerApplicationAttempt attempt, SchedulerRequestKey key) {
    PendingAsk ask = attempt.getPendingAsk(key, ResourceRequest.ANY);
    return "ask at priority %s, id %d: %d of %s, %d places, %d offers, %d reservations, %d repeats".formatted(
        key.getPriority(), key.getAllocationRequestId(), ask.getCount(), ask.getPerAllocationResource(),
        attempt.getAppPlacementAllocator(key).getUniqueLocationAsks(), attempt.getSchedulingOpportunities(key),
        attempt.getNumReservedContainers(key), attempt.getReReservations(key));
  }

  private static List<Integer> numbers(List<JsonNode> about, String field) {
    return about.stream().flatMap(value -> value.findValues(field).stream()).map(JsonNode::asInt).distinct().toList();
  }
}
