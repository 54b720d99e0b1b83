package yardage.conformance;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** Replays one call log (docs/call-log.md), and stops at the first answer that differs. */
final class Replay {
  private final Driver driver;
  private final Timetable timetable;
  private final Map<String, Long> counts = new TreeMap<>();
  private long line = 1;
  private JsonNode call = MissingNode.getInstance();
  private boolean rebuilt;
  private JsonNode answer = MissingNode.getInstance();

  private Replay(JsonNode header, Driver driver) {
    this.driver = driver;
    this.timetable = new Timetable(header, driver.subject()::nextTickMs);
  }

  /** Returns {@code counts} of what agreed and, unless everything did, a {@code failure} to show. */
  static ObjectNode run(Path log, JsonNode allocations) {
    ObjectNode result = Json.object();
    try (BufferedReader lines = Files.newBufferedReader(log)) {
      JsonNode header = Json.parse(Objects.requireNonNullElse(lines.readLine(), ""));
      if (!header.path("format").asText().equals("yardage-calls") || header.path("version").asInt() != 1) {
        throw new Mismatch("this is not a call log of version 1");
      }
      try (Driver driver = new Driver(((ObjectNode) header).set("allocations", allocations))) {
        new Replay(header, driver).run(log, lines, result);
      }
    } catch (IOException | RuntimeException error) {
      result.put("failure", log + ":1: " + Limits.cause(error));
    }
    return result;
  }

  private void run(Path log, BufferedReader lines, ObjectNode result) {
    try {
      for (String text = lines.readLine(); text != null; text = lines.readLine()) {
        line++;
        replay(Json.parse(text));
      }
      if (!call.path("call").asText().equals("end")) {
        throw new Mismatch("the log is cut short: it has no end call");
      }
    } catch (Mismatch mismatch) {
      result.put("failure", report(log, mismatch.getMessage())).put("differs", !answer.isMissingNode());
    } catch (JsonProcessingException error) {
      result.put("failure", log + ":" + line + ": this is not JSON: " + error.getOriginalMessage());
    } catch (IOException | YarnException | RuntimeException error) {
      StringWriter trace = new StringWriter();
      error.printStackTrace(new PrintWriter(trace));
      result.put("failure", report(log, trace.toString()));
    }
    result.put("seconds", driver.secondsInHadoop());
    counts.forEach(result.putObject("counts")::put);
  }

  private void replay(JsonNode logged) throws IOException, YarnException {
    call = logged;
    rebuilt = false;
    for (JsonNode left = timetable.nextBefore(logged); left != null; left = timetable.nextBefore(logged)) {
      compare(left, true);
    }
    call = logged;
    rebuilt = false;
    timetable.pass(logged);
    compare(logged, false);
  }

  private void compare(JsonNode next, boolean leftOut) throws IOException, YarnException {
    call = next;
    rebuilt = leftOut;
    ObjectNode hadoops = driver.call(call);
    if (!Json.same(counted(loggedAnswer()), counted(hadoops))) {
      answer = hadoops;
      throw new Mismatch("Hadoop answers differently");
    }
    count((rebuilt ? "rebuilt " : "call ") + call.get("call").asText());
    tally(hadoops);
  }

  private ObjectNode loggedAnswer() {
    ObjectNode logged = Json.object();
    for (String field : List.of("leaf", "partition", "accepted", "lifetime_ms", "master_limit")) {
      if (call.has(field)) {
        logged.set(field, call.get(field));
      }
    }
    if (call.path("call").asText().equals("size")) {
      logged.set("size", call.get("size"));
    }
    return call.path("decisions").isEmpty() ? logged : logged.set("decisions", call.get("decisions"));
  }

  /** Under the default calculator, Hadoop fills the other amounts of a size with values that nothing reads. */
  private JsonNode counted(ObjectNode whole) {
    if (whole.isEmpty() || !driver.subject().countsOnlyMemory()) {
      return whole;
    }
    ObjectNode copy = whole.deepCopy();
    for (String field : List.of("size", "master_limit")) {
      for (JsonNode size : copy.findValues(field)) {
        while (size instanceof ArrayNode amounts && amounts.size() > 1) {
          amounts.remove(1);
        }
      }
    }
    return copy;
  }

  private void tally(JsonNode agreed) {
    if (agreed.has("size")) {
      count(agreed.get("size").isNull() ? "size refused" : "size rounded");
    }
    if (agreed.has("leaf")) {
      count(agreed.get("leaf").isNull() ? "placement refused" : "placement");
    }
    if (agreed.has("accepted")) {
      count(agreed.get("accepted").asBoolean() ? "application accepted" : "application rejected");
    }
    if (agreed.has("master_limit")) {
      count("AM limit");
    }
    JsonNode previous = MissingNode.getInstance();
    for (JsonNode decision : agreed.path("decisions")) {
      String kind = decision.get("kind").asText();
      if (kind.equals("grant")) {
        count("grant " + decision.get("locality").asText());
      } else if (kind.equals("unreserve")) {
        count(previous.has("locality") ? "unreserve traded" : "unreserve dropped");
      } else {
        count(kind);
      }
      previous = decision;
    }
  }

  private void count(String what) {
    counts.merge(what, 1L, Long::sum);
  }

  private String report(Path log, String problem) {
    List<String> lines = new ArrayList<>();
    lines.add(log + ":" + line + ": " + problem);
    JsonNode asked = call instanceof ObjectNode whole ? whole.deepCopy().without("decisions") : call;
    lines.add("call:    " + asked + (rebuilt ? " (rebuilt, and due before this line)" : ""));
    if (!answer.isMissingNode()) {
      lines.add("Yardage: " + loggedAnswer());
      lines.add("Hadoop:  " + answer);
    }
    lines.addAll(StateReport.describe(driver, List.of(call, answer)));
    return String.join("\n  ", lines);
  }
}
