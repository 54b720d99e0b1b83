package yardage.conformance;

import org.apache.hadoop.yarn.util.Clock;

/** The log's time, as a date for Hadoop. */
final class VirtualClock implements Clock {
  long nowMs;

  VirtualClock(long nowMs) {
    this.nowMs = nowMs;
  }

  @Override
  public long getTime() {
    return Site.CLUSTER_TIMESTAMP + nowMs;
  }

  boolean isMultipleOf(long periodMs) {
    return nowMs % periodMs == 0;
  }

  long nextMultipleOf(long periodMs) {
    return (nowMs / periodMs + 1) * periodMs;
  }
}
