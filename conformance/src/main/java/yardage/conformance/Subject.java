package yardage.conformance;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;

/** One of Hadoop's schedulers, with the means of watching what it decides. */
interface Subject {
  static Subject named(String name, Decisions decisions, VirtualClock clock) {
    return switch (name) {
      case "capacity" -> new CapacitySubject(decisions, clock);
      case "fair" -> new FairSubject(decisions, clock);
      case "fifo" -> new FifoSubject(decisions);
      default -> throw new Mismatch("the harness has no scheduler named " + name);
    };
  }

  AbstractYarnScheduler<?, ?> scheduler();

  /** {@code events} is where the scheduler's dispatcher puts what it is sent. */
  default void afterInit(List<Event<?>> events) {}

  /** A job was placed or submitted. */
  default void afterSubmission() {}

  default void beforeRemoval(SchedulerApplicationAttempt attempt) {}

  default boolean countsOnlyMemory() {
    return scheduler().getResourceCalculator() instanceof DefaultResourceCalculator;
  }

  /** Whether the log states each ask's count of offers. */
  default boolean countsOffers() {
    return true;
  }

  /**
   * The path of the leaf that takes a job, created if need be, or null. {@code placement} is null if no rule applied.
   */
  String leafFor(String named, ApplicationPlacementContext placement);

  /** Any check of a request that comes on top of the ResourceManager's. */
  default boolean allows(String queue, ResourceRequest ask) {
    return true;
  }

  /** When one of the scheduler's threads would next wake, which is after the clock's time. */
  default long nextTickMs() {
    return Long.MAX_VALUE;
  }

  default void tick() {}

  /** Adds what the configuration makes of each queue, by path. Only leaves have {@code apps}. */
  default void describeLimits(ObjectNode all) {}

  /** A container got its number, for a grant or a reservation. */
  default void containerCreated(RMContainer container) {}

  /** Whether the attempt has passed the limits that hold back its master, in a scheduler that has such a step. */
  default boolean hasActivated(SchedulerApplicationAttempt attempt) {
    return false;
  }

  /** Records the decisions that can only be read once a call has returned. */
  void afterCall();

  /** Null where there is none. */
  default Resource masterLimit(String queue) {
    return null;
  }

  /** Lines on the state of an attempt's queue and those above it. */
  List<String> describeQueues(SchedulerApplicationAttempt attempt);
}
