package yardage.conformance;

import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.exceptions.YarnRuntimeException;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.SchedulingEditPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.SchedulingMonitor;
import org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AbstractCSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.AutoCreatedQueueDeletionPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CSQueue;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.QueueManagementDynamicEditPolicy;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.ContainerPreemptEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEventType;

/** Runs the monitors that Hadoop's configuration names, on the log's clock and with no thread of their own. */
final class CapacityMonitors {
  /** The order of those that are due in the same millisecond. */
  private static final List<Class<?>> ORDER = List.of(QueueManagementDynamicEditPolicy.class,
      AutoCreatedQueueDeletionPolicy.class, ProportionalCapacityPreemptionPolicy.class);
  private static final long SEEN = -1;

  private final CapacityScheduler scheduler;
  private final VirtualClock clock;
  private final Decisions decisions;
  private final List<Event<?>> events;
  private final List<SchedulingEditPolicy> policies = new ArrayList<>();
  private final Map<String, Long> lastSubmissionMs = new HashMap<>();

  /** {@code events} is where the scheduler's dispatcher puts what it is sent. */
  CapacityMonitors(CapacityScheduler scheduler, VirtualClock clock, Decisions decisions, List<Event<?>> events) {
    this.scheduler = scheduler;
    this.clock = clock;
    this.decisions = decisions;
    this.events = events;
    Map<String, SchedulingMonitor> monitors =
        Inside.get(scheduler.getSchedulingMonitorManager(), "runningSchedulingMonitors");
    for (Class<?> type : ORDER) {
      if (monitors.containsKey(type.getName())) {
        SchedulingEditPolicy policy = monitors.get(type.getName()).getSchedulingEditPolicy();
        Inside.set(policy, "clock", clock);
        policies.add(policy);
      }
    }
  }

  long nextTickMs() {
    long nextMs = Long.MAX_VALUE;
    for (SchedulingEditPolicy policy : policies) {
      nextMs = Math.min(nextMs, clock.nextMultipleOf(policy.getMonitoringInterval()));
    }
    return nextMs;
  }

  void tick() {
    for (SchedulingEditPolicy policy : policies) {
      if (!clock.isMultipleOf(policy.getMonitoringInterval())) {
        continue;
      }
      events.clear();
      if (policy instanceof AutoCreatedQueueDeletionPolicy) {
        showIdleTimes();
      }
      try {
        policy.editSchedule();
      } catch (ConcurrentModificationException skipped) {
        // Hadoop's monitor thread logs this and waits for the next round. What was sent before it still counts.
      } catch (YarnRuntimeException error) {
        // The same, for a victim whose leaf shares its name.
        if (!error.getMessage().contains("cannot find TempQueuePerPartition")) {
          throw error;
        }
      }
      List.copyOf(events).forEach(this::deliver);
      createdQueues().forEach(queue -> Inside.call(queue, "setLastSubmittedTimestamp", SEEN));
    }
  }

  /** Queues stamp a submission with the real clock. This notes the log's time for each new stamp. */
  void noteSubmissions() {
    for (AbstractCSQueue queue : createdQueues()) {
      long stamp = Inside.call(queue, "getLastSubmittedTimestamp");
      if (stamp > 0) {
        lastSubmissionMs.put(queue.getQueuePath(), clock.nowMs);
      } else if (stamp == 0) {
        lastSubmissionMs.remove(queue.getQueuePath());
      }
      Inside.call(queue, "setLastSubmittedTimestamp", SEEN);
    }
  }

  /** Hadoop counts whole seconds, so the real time that passes until it looks changes nothing. */
  private void showIdleTimes() {
    for (AbstractCSQueue queue : createdQueues()) {
      long idleMs = clock.nowMs - lastSubmissionMs.getOrDefault(queue.getQueuePath(), (long) Integer.MIN_VALUE);
      Inside.call(queue, "setLastSubmittedTimestamp", Time.monotonicNow() - idleMs / 1000 * 1000);
    }
  }

  private List<AbstractCSQueue> createdQueues() {
    return scheduler.getCapacitySchedulerQueueManager()
        .getQueues()
        .values()
        .stream()
        .filter(CSQueue::isDynamicQueue)
        .map(AbstractCSQueue.class ::cast)
        .toList();
  }

  private void deliver(Event<?> event) {
    if (!(event instanceof SchedulerEvent order)) {
      return;
    }
    RMContainer victim = event instanceof ContainerPreemptEvent about ? about.getContainer() : null;
    boolean wasLive = victim != null && scheduler.getRMContainer(victim.getContainerId()) != null;
    scheduler.handle(order);
    if (wasLive && order.getType() == SchedulerEventType.MARK_CONTAINER_FOR_PREEMPTION) {
      decisions.warn(victim);
    } else if (wasLive && scheduler.getRMContainer(victim.getContainerId()) == null) {
      decisions.kill(victim);
    }
  }
}
