package yardage.conformance;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fifo.FifoScheduler;

/** The FIFO scheduler, in which every container made is a grant. */
final class FifoSubject implements Subject {
  private final Decisions decisions;
  private final FifoScheduler scheduler = new FifoScheduler();
  private final List<RMContainer> created = new ArrayList<>();

  FifoSubject(Decisions decisions) {
    this.decisions = decisions;
  }

  @Override
  public FifoScheduler scheduler() {
    return scheduler;
  }

  @Override
  public String leafFor(String named, ApplicationPlacementContext placement) {
    return "root.default";
  }

  @Override
  public void containerCreated(RMContainer container) {
    created.add(container);
  }

  @Override
  public void afterCall() {
    for (RMContainer container : created) {
      decisions.grant(container, scheduler.getApplicationAttempt(container.getApplicationAttemptId()));
    }
    created.clear();
  }

  @Override
  public List<String> describeQueues(SchedulerApplicationAttempt attempt) {
    QueueMetrics metrics = scheduler.getRootQueueMetrics();
    return List.of("queue: used %s of %s, pending %s".formatted(
        metrics.getAllocatedResources(), scheduler.getClusterResource(), metrics.getPendingResources()));
  }
}
