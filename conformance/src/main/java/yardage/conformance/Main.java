package yardage.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;

/**
 * Answers requests from standard input, one JSON object a line, with one line each: {@code {"replay": FILE}} replays a
 * call log, and {@code {"properties": {...}}} or {@code {"files": [...]}} loads a configuration for its {@code
 * scheduler}. Either may name the Fair Scheduler's {@code allocations} file. The exit status is 1 if any replay failed.
 */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    int status = 2;
    try {
      status = serve() ? 0 : 1;
    } catch (IOException | RuntimeException | LinkageError error) {
      error.printStackTrace();
    } finally {
      // Hadoop's token managers own timers that would keep the JVM alive.
      System.exit(status);
    }
  }

  private static boolean serve() throws IOException {
    boolean allPassed = true;
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      JsonNode request = Json.parse(line);
      ObjectNode answer = request.has("replay")
          ? Replay.run(Path.of(request.get("replay").asText()), request.get("allocations"))
          : Limits.load(request);
      allPassed &= !answer.has("failure");
      System.out.println(answer);
    }
    return allPassed;
  }
}
