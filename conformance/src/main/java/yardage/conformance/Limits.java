package yardage.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;

/** What Hadoop makes of a configuration: why it is {@code refused}, or the limits of its {@code queues}. */
final class Limits {
  /** These point to a fault in the harness, and must not pass for Hadoop refusing a setting. */
  private static final List<Class<?>> OWN_FAULTS = List.of(
      Mismatch.class, NullPointerException.class, IndexOutOfBoundsException.class, UnsupportedOperationException.class);

  private Limits() {}

  static ObjectNode load(JsonNode request) throws IOException {
    Configuration conf = Site.configuration(request.path("properties"));
    for (JsonNode file : request.path("files")) {
      conf.addResource(Path.of(file.asText()).toUri().toURL());
    }
    Site site;
    try {
      site = new Site(conf, request, new Decisions(new Sizes(Json.array())));
    } catch (RuntimeException error) {
      if (OWN_FAULTS.stream().anyMatch(type -> type.isInstance(rootOf(error)))) {
        throw error;
      }
      return Json.object().put("refused", cause(error));
    }
    try (site) {
      // Limits on applications follow capacities only once the cluster is not empty.
      site.send(new NodeAddedSchedulerEvent(
          new StubNode(site.context, "a", "/a", Resource.newInstance(1 << 20, 1000), "").node));
      ObjectNode answer = Json.object();
      site.subject.describeLimits(answer.putObject("queues"));
      return answer;
    }
  }

  static String cause(Throwable error) {
    return error instanceof Mismatch ? error.getMessage() : rootOf(error).toString();
  }

  private static Throwable rootOf(Throwable error) {
    return error.getCause() == null ? error : rootOf(error.getCause());
  }
}
