package yardage.conformance;

import java.util.List;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;

/** One of Hadoop's schedulers, with the means of watching what it decides. */
interface Subject {
  static Subject named(String name, Decisions decisions) {
    return switch (name) {
      case "capacity" -> new CapacitySubject(decisions);
      case "fifo" -> new FifoSubject(decisions);
      default -> throw new Mismatch("the harness has no scheduler named " + name);
    };
  }

  AbstractYarnScheduler<?, ?> scheduler();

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
