package yardage.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.LongSupplier;

/**
 * Rebuilds the ticks and the heartbeats of nodes and masters that a log leaves out, and holds the log to its order of
 * calls.
 */
final class Timetable {
  /** The steps of one millisecond, in order. */
  private enum Step { TIMERS, MASTERS, CALLS, NODES }

  private record Turn(long timeMs, Step step, int number) implements Comparable<Turn> {
    private static final Comparator<Turn> ORDER =
        Comparator.comparingLong(Turn::timeMs).thenComparing(Turn::step).thenComparingInt(Turn::number);

    @Override
    public int compareTo(Turn other) {
      return ORDER.compare(this, other);
    }
  }

  private final long nodePeriodMs;
  private final long masterPeriodMs;
  private final LongSupplier nextTickMs;
  private final PriorityQueue<Turn> due = new PriorityQueue<>();
  private Turn now = new Turn(Long.MIN_VALUE, Step.MASTERS, 0);
  private int nodeCount;

  Timetable(JsonNode header, LongSupplier nextTickMs) {
    this.nextTickMs = nextTickMs;
    nodePeriodMs = Json.number(header, "node_heartbeat_ms");
    masterPeriodMs = Json.number(header, "master_heartbeat_ms");
    if (nodePeriodMs <= 0 || masterPeriodMs <= 0) {
      throw new Mismatch("a run with no heartbeats cannot be replayed");
    }
  }

  /** The next call that was left out before {@code logged}, or null once there are no more. */
  JsonNode nextBefore(JsonNode logged) {
    Turn tick = new Turn(nextTickMs.getAsLong(), Step.TIMERS, 0);
    if (tick.compareTo(turnOf(logged)) < 0 && (due.isEmpty() || tick.compareTo(due.peek()) < 0)) {
      now = tick;
      return Json.object().put("t", tick.timeMs).put("call", "tick");
    }
    if (due.isEmpty() || due.peek().compareTo(turnOf(logged)) >= 0) {
      return null;
    }
    Turn turn = advance();
    ObjectNode call = Json.object().put("t", turn.timeMs);
    return turn.step == Step.NODES ? call.put("call", "heartbeat").put("node", turn.number)
                                   : call.put("call", "allocate").put("app", turn.number);
  }

  /** Takes note of a logged call, once those before it have been made. */
  void pass(JsonNode logged) {
    Turn turn = turnOf(logged);
    if (turn.compareTo(now) < 0) {
      throw new Mismatch("this call is out of order");
    }
    now = turn;
    switch (Json.text(logged, "call")) {
      case "node" -> {
        long waitMs = Math.floorMod(Json.number(logged, "phase_ms") - turn.timeMs, nodePeriodMs);
        due.add(new Turn(turn.timeMs + waitMs, Step.NODES, nodeCount++));
      }
      case "heartbeat" -> {
        if (!turn.equals(due.peek())) {
          throw new Mismatch("this node is not due");
        }
        advance();
      }
      case "tick" -> {
        if (turn.timeMs != nextTickMs.getAsLong()) {
          throw new Mismatch("none of Hadoop's timers is due");
        }
      }
      case "start" -> {
        Turn first = new Turn(Json.number(logged, "first_heartbeat_ms"), Step.MASTERS, Json.integer(logged, "app"));
        if (first.compareTo(now) < 0) {
          throw new Mismatch("the master's first heartbeat is in the past");
        }
        due.add(first);
      }
      case "stop" -> {
        int app = Json.integer(logged, "app");
        due.removeIf(next -> next.step == Step.MASTERS && next.number == app);
      }
      default -> {
      }
    }
  }

  private Turn advance() {
    now = due.remove();
    due.add(new Turn(now.timeMs + (now.step == Step.NODES ? nodePeriodMs : masterPeriodMs), now.step, now.number));
    return now;
  }

  private Turn turnOf(JsonNode logged) {
    long timeMs = Json.number(logged, "t");
    Turn amongCalls = new Turn(timeMs, logged.has("in_tick") ? Step.TIMERS : Step.CALLS, 0);
    return switch (Json.text(logged, "call")) {
      case "heartbeat" -> new Turn(timeMs, Step.NODES, Json.integer(logged, "node"));
      case "tick" ->
        new Turn(timeMs, Step.TIMERS, 0);
        // These come straight after the heartbeat that caused them.
      case "start", "finish", "end" -> timeMs == now.timeMs&& now.step == Step.NODES ? now : amongCalls;
      default -> amongCalls;
    };
  }
}
