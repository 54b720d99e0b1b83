package yardage.conformance;

import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeState;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.RMNode;
import org.apache.hadoop.yarn.server.resourcemanager.rmnode.UpdatedContainerInfo;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeUpdateSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;

/** A node as the scheduler sees it. */
final class StubNode {
  private static final int PORT = 8041;

  final NodeId id;
  final RMNode node;
  private List<UpdatedContainerInfo> news = List.of();

  StubNode(RMContext context, String host, String rack, Resource size, String label) {
    id = NodeId.newInstance(host, PORT);
    node = new Stub<>(RMNode.class)
               .constant("getNodeID", id)
               .constant("getHostName", host)
               .constant("getNodeAddress", id.toString())
               .constant("getHttpAddress", host + ":8042")
               .constant("getRackName", rack)
               .constant("getTotalCapability", size)
               .constant("getState", NodeState.RUNNING)
               .constant("getNodeLabels", label.isEmpty() ? Set.of() : Set.of(label))
               .constant("getRMContext", context)
               .constant("getNodeUtilization", null)
               .constant("getAggregatedContainersUtilization", null)
               .constant("pullNewlyIncreasedContainers", List.of())
               .answer("pullContainerUpdates", () -> news)
               .build();
  }

  /** No decision depends on when a container was launched, so its launch is reported with its end. */
  SchedulerEvent heartbeat(List<ContainerId> finished) {
    news = finished.isEmpty() ? List.of()
                              : List.of(new UpdatedContainerInfo(statuses(finished, ContainerState.RUNNING),
                                    statuses(finished, ContainerState.COMPLETE), List.of()));
    return new NodeUpdateSchedulerEvent(node);
  }

  private static List<ContainerStatus> statuses(List<ContainerId> containers, ContainerState state) {
    return containers.stream().map(container -> ContainerStatus.newInstance(container, state, "", 0)).toList();
  }
}
