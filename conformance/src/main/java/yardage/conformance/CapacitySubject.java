package yardage.conformance;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ResourceUsage;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AutoCreatedLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.ResourceCommitRequest;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.SchedulerContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.common.fica.FiCaSchedulerApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;

/** The Capacity Scheduler, watched where it commits a proposal. */
final class CapacitySubject implements Subject {
  private static final int MOST_REFUSALS = 10_000;

  private final Decisions decisions;
  private final VirtualClock clock;
  private CapacityMonitors monitors;
  private int refusals; // Of proposals, in the present call.
  private final List<RMContainer> reservations = new ArrayList<>();
  private final CapacityScheduler scheduler = new CapacityScheduler() {
    @Override
    @SuppressWarnings({"rawtypes", "unchecked"}) // As Hadoop declares it.
    public boolean tryCommit(Resource cluster, ResourceCommitRequest request, boolean updatePending) {
      noteDrops();
      boolean committed = super.tryCommit(cluster, request, updatePending);
      if (!committed && ++refusals > MOST_REFUSALS) {
        throw new Mismatch("Hadoop does not end this heartbeat: it keeps making a proposal that it then refuses");
      }
      if (committed && request.anythingAllocatedOrReserved()) {
        decisions.stopwatch.exclude(
            () -> notePlacement(request.getFirstAllocatedOrReservedContainer().getAllocatedOrReservedContainer()));
      }
      noteDrops();
      return committed;
    }

    @Override
    protected void completedContainerInternal(
        RMContainer container, ContainerStatus status, RMContainerEventType cause) {
      super.completedContainerInternal(container, status, cause);
      noteDrops();
    }
  };

  CapacitySubject(Decisions decisions, VirtualClock clock) {
    this.decisions = decisions;
    this.clock = clock;
  }

  @Override
  public void afterInit(List<Event<?>> events) {
    monitors = new CapacityMonitors(scheduler, clock, decisions, events);
  }

  @Override
  public long nextTickMs() {
    return monitors.nextTickMs();
  }

  @Override
  public void tick() {
    monitors.tick();
  }

  @Override
  public void afterSubmission() {
    monitors.noteSubmissions();
  }

  /** Hadoop takes an application that a parallel limit holds off a count that it was never added to. */
  @Override
  public void beforeRemoval(SchedulerApplicationAttempt attempt) {
    if (!((FiCaSchedulerApp) attempt).isRunnable()) {
      ((AbstractLeafQueue) attempt.getQueue()).getOrCreateUser(attempt.getUser()).submitApplication();
    }
  }

  @Override
  public CapacityScheduler scheduler() {
    return scheduler;
  }

  @Override
  public String leafFor(String named, ApplicationPlacementContext placement) {
    String name = placement == null ? named : placement.getFullQueuePath();
    CSQueue queue = Inside.call(scheduler, "getOrCreateQueueFromPlacementContext", null, "", name, placement, false);
    if (queue instanceof AutoCreatedLeafQueue && placement == null) {
      // Hadoop refuses this one step later than Yardage does, so a stand-in is submitted to see that it does.
      ApplicationId standIn = ApplicationId.newInstance(Site.CLUSTER_TIMESTAMP, 0);
      scheduler.handle(new AppAddedSchedulerEvent(standIn, name, "", null));
      return scheduler.getSchedulerApplications().containsKey(standIn) ? queue.getQueuePath() : null;
    }
    return queue instanceof AbstractLeafQueue ? queue.getQueuePath() : null;
  }

  @Override
  public void describeLimits(ObjectNode all) {
    CapacityLimits.describe(scheduler.getRootQueue(), all);
  }

  @Override
  public boolean hasActivated(SchedulerApplicationAttempt attempt) {
    return ((AbstractLeafQueue) attempt.getQueue()).getApplications().stream().anyMatch(active -> active == attempt);
  }

  @Override
  public void afterCall() {
    refusals = 0;
    noteDrops();
  }

  @Override
  public Resource masterLimit(String queue) {
    return scheduler.getQueue(queue) instanceof AbstractLeafQueue leaf ? leaf.getAMResourceLimit() : null;
  }

  @Override
  public List<String> describeQueues(SchedulerApplicationAttempt attempt) {
    AbstractLeafQueue leaf = (AbstractLeafQueue) attempt.getQueue();
    List<String> lines = new ArrayList<>();
    for (CSQueue queue = leaf; queue != null; queue = queue.getParent()) {
      ResourceUsage usage = queue.getQueueResourceUsage();
      lines.add("queue %s: guarantee %s, maximum %s, used %s (%s of guarantee), reserved %s, pending %s".formatted(
          queue.getQueuePath(), queue.getEffectiveCapacity(""), queue.getEffectiveMaxCapacity(""), usage.getUsed(),
          queue.getUsedCapacity(), usage.getReserved(), usage.getPending()));
    }
    lines.add("masters: %s of %s; %d applications active, %d waiting; %d users active".formatted(
        leaf.getQueueResourceUsage().getAMUsed(), leaf.getAMResourceLimit(), leaf.getNumActiveApplications(),
        leaf.getNumPendingApplications(), leaf.getUsersManager().getNumActiveUsers()));
    new TreeMap<>(leaf.getUsersManager().getUsers())
        .forEach((name, user)
                     -> lines.add("user %s: used %s, last limit %s, masters %s".formatted(
                         name, user.getUsed(), user.getUserResourceLimit(), user.getConsumedAMResources())));
    return lines;
  }

  private void notePlacement(SchedulerContainer<?, ?> placed) {
    RMContainer container = placed.getRmContainer();
    SchedulerApplicationAttempt attempt = placed.getSchedulerApplicationAttempt();
    if (placed.isAllocated()) {
      // A filled reservation is a new object under the old id.
      reservations.removeIf(held -> held.getContainerId().equals(container.getContainerId()));
      decisions.grant(container, attempt);
    } else if (!reservations.contains(container)) {
      reservations.add(container);
      decisions.reserve(container, attempt);
    }
  }

  /** Looking at the nodes finds a dropped reservation by whichever path Hadoop dropped it. */
  private void noteDrops() {
    decisions.stopwatch.exclude(this::findDrops);
  }

  private void findDrops() {
    for (Iterator<RMContainer> held = reservations.iterator(); held.hasNext();) {
      RMContainer container = held.next();
      if (!container.equals(scheduler.getNode(container.getNodeId()).getReservedContainer())) {
        held.remove();
        decisions.unreserve(container);
      }
    }
  }
}
