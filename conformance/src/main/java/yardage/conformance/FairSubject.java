package yardage.conformance;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSLeafQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.MaxRunningAppsEnforcer;

/** The Fair Scheduler, with the work of its update, preemption and reload threads done at ticks. */
final class FairSubject implements Subject {
  private static final long RELOAD_MS = 10_000;

  private record Sentence(long dueMs, RMContainer container) {}

  private final Decisions decisions;
  private final VirtualClock clock;
  private final FairScheduler scheduler = new FairScheduler();
  private final List<RMContainer> reservations = new ArrayList<>();
  // A container tells what it is only once the call that made it has returned.
  private final List<Runnable> toNote = new ArrayList<>();
  private final Deque<Sentence> sentences = new ArrayDeque<>();
  private Object preemption;
  private boolean reloads;
  private long updateIntervalMs;

  FairSubject(Decisions decisions, VirtualClock clock) {
    this.decisions = decisions;
    this.clock = clock;
    Inside.set(scheduler, "maxRunningEnforcer", new MaxRunningAppsEnforcer(scheduler) {
      @Override
      public void trackRunnableApp(FSAppAttempt attempt) {
        super.trackRunnableApp(attempt);
        noteDrops();
        toNote.add(() -> decisions.activate(attempt.getApplicationId().getId()));
      }
    });
  }

  @Override
  public FairScheduler scheduler() {
    return scheduler;
  }

  @Override
  public void afterInit(List<Event<?>> events) {
    updateIntervalMs = Inside.<Long>get(scheduler, "updateInterval");
    reloads = Inside.get(Inside.get(scheduler, "allocsLoader"), "allocFile") != null;
    preemption = Inside.get(scheduler, "preemptionThread");
    if (preemption != null) {
      Inside.<Timer>get(preemption, "preemptionTimer").cancel();
    }
  }

  @Override
  public boolean countsOnlyMemory() {
    return false;
  }

  @Override
  public boolean countsOffers() {
    return false;
  }

  @Override
  public String leafFor(String named, ApplicationPlacementContext placement) {
    FSLeafQueue leaf =
        placement == null ? null : scheduler.getQueueManager().getLeafQueue(placement.getFullQueuePath(), true);
    return leaf == null ? null : leaf.getName();
  }

  @Override
  public boolean allows(String queue, ResourceRequest ask) {
    return Inside
        .<List<?>>call(
            scheduler, "validateResourceRequests", List.of(ask), scheduler.getQueueManager().getLeafQueue(queue, false))
        .isEmpty();
  }

  @Override
  public void containerCreated(RMContainer container) {
    // A filled reservation is a new object under the old id.
    reservations.removeIf(held -> held.getContainerId().equals(container.getContainerId()));
    noteDrops();
    toNote.add(() -> {
      FSAppAttempt attempt = scheduler.getSchedulerApp(container.getApplicationAttemptId());
      if (container.getState() == RMContainerState.RESERVED) {
        reservations.add(container);
        decisions.reserve(container, attempt);
      } else {
        decisions.grant(container, attempt);
      }
    });
  }

  /** A reservation that the attempt replaced stays in its own list, and Hadoop would crash on removing it. */
  @Override
  public void beforeRemoval(SchedulerApplicationAttempt attempt) {
    Map<?, Map<?, RMContainer>> byKey = Inside.get(attempt, "reservedContainers");
    for (Map<?, RMContainer> byNode : byKey.values()) {
      byNode.values().removeIf(held -> held != scheduler.getSchedulerNode(held.getNodeId()).getReservedContainer());
    }
  }

  @Override
  public void afterCall() {
    noteDrops();
    toNote.forEach(Runnable::run);
    toNote.clear();
  }

  @Override
  public long nextTickMs() {
    long nextMs = Math.min(clock.nextMultipleOf(updateIntervalMs), clock.nextMultipleOf(RELOAD_MS));
    return sentences.isEmpty() ? nextMs : Math.min(nextMs, sentences.peek().dueMs);
  }

  @Override
  public void tick() {
    if (clock.isMultipleOf(updateIntervalMs)) {
      scheduler.update();
      if (preemption != null) {
        chooseVictims();
      }
    }
    while (!sentences.isEmpty() && sentences.peek().dueMs <= clock.nowMs) {
      RMContainer victim = sentences.remove().container;
      if (scheduler.getRMContainer(victim.getContainerId()) == victim) {
        decisions.kill(victim);
        scheduler.completedContainer(victim, SchedulerUtils.createPreemptedContainerStatus(victim.getContainerId(), ""),
            RMContainerEventType.KILL);
      }
    }
    if (reloads && clock.isMultipleOf(RELOAD_MS)) {
      Inside.call(Inside.get(Inside.get(scheduler, "allocsLoader"), "reloadListener"), "onCheck");
    }
  }

  @Override
  public List<String> describeQueues(SchedulerApplicationAttempt attempt) {
    FSAppAttempt app = (FSAppAttempt) attempt;
    List<String> lines = new ArrayList<>();
    lines.add("fair share %s, demand %s, starvation %s".formatted(
        app.getFairShare(), app.getDemand(), Inside.call(app, "getStarvation")));
    for (FSQueue queue = app.getQueue(); queue != null; queue = queue.getParent()) {
      lines.add("queue %s: fair share %s, demand %s, used %s, minimum %s, maximum %s, %d running".formatted(
          queue.getName(), queue.getFairShare(), queue.getDemand(), queue.getResourceUsage(), queue.getMinShare(),
          queue.getMaxShare(), queue.getNumRunnableApps()));
    }
    lines.add("masters: %s of %s".formatted(
        Inside.call(app.getQueue(), "getAmResourceUsage"), Inside.call(app.getQueue(), "computeMaxAMResource")));
    return lines;
  }

  @Override
  public void describeLimits(ObjectNode all) {
    for (FSQueue queue : scheduler.getQueueManager().getQueues()) {
      all.putObject(queue.getName())
          .put("policy", queue.getPolicy().getName())
          .put("weight", queue.getWeight())
          .put("minimum", queue.getMinShare().toString())
          .put("maximum", queue.getMaxShare().toString())
          .put("allocation", queue.getMaximumContainerAllocation().toString())
          .put(queue instanceof FSLeafQueue ? "apps" : "apps_below", queue.getMaxRunningApps())
          .put("master_share", queue.getMaxAMShare())
          .put("preemptable", queue.isPreemptable())
          .put("min_share_timeout_ms", Inside.<Long>get(queue, "minSharePreemptionTimeout"))
          .put("fair_share_timeout_ms", Inside.<Long>get(queue, "fairSharePreemptionTimeout"))
          .put("fair_share_threshold", Inside.<Float>get(queue, "fairSharePreemptionThreshold"));
    }
  }

  private void chooseVictims() {
    Object starved = Inside.call(Inside.call(scheduler, "getContext"), "getStarvedApps");
    while (!Inside.<Collection<?>>get(starved, "appsToProcess").isEmpty()) {
      FSAppAttempt attempt = Inside.call(starved, "take");
      for (RMContainer victim : Inside.<List<RMContainer>>call(preemption, "identifyContainersToPreempt", attempt)) {
        decisions.warn(victim);
        sentences.add(new Sentence(clock.nowMs + Inside.<Long>get(preemption, "warnTimeBeforeKill"), victim));
      }
      Inside.call(attempt, "preemptionTriggered", Inside.<Long>get(preemption, "delayBeforeNextStarvationCheck"));
    }
    // As the thread does on going back to wait.
    Inside.set(starved, "appBeingProcessed", null);
  }

  private void noteDrops() {
    reservations.removeIf(held -> {
      boolean dropped = held != scheduler.getSchedulerNode(held.getNodeId()).getReservedContainer();
      return dropped && toNote.add(() -> decisions.unreserve(held));
    });
  }
}
