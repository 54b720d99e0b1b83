package yardage.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairSchedulerConfiguration;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.webapp.WebApp;

/**
 * Starts a whole ResourceManager on free ports of loopback. The first line of its input gives {@code properties}, and
 * {@code nodes} as pairs of memory and vcores. It prints its web port, and ends with its input.
 */
public final class LiveManager {
  private static final String LOOPBACK = "127.0.0.1";

  private LiveManager() {}

  public static void main(String[] arguments) {
    int status = 1;
    try {
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
      System.out.println(start(Json.parse(input.readLine())));
      input.readLine();
      status = 0;
    } catch (IOException | YarnException | RuntimeException | LinkageError error) {
      error.printStackTrace();
    } finally {
      Runtime.getRuntime().halt(status);
    }
  }

  private static int start(JsonNode site) throws IOException, YarnException {
    Configuration conf = Site.configuration(site.path("properties"));
    conf.set("yarn.resourcemanager.hostname", LOOPBACK);
    for (String service : new String[] {"", "scheduler.", "resource-tracker.", "admin.", "webapp."}) {
      conf.set("yarn.resourcemanager." + service + "address", LOOPBACK + ":0");
    }
    conf.set(YarnConfiguration.RM_CONFIGURATION_PROVIDER_CLASS, Site.NoFiles.class.getName());
    Path allocations = AllocationFile.write(conf);
    if (allocations != null) {
      conf.set(FairSchedulerConfiguration.ALLOCATION_FILE, allocations.toString());
    }
    ResourceManager manager = new ResourceManager();
    manager.init(conf);
    manager.start();
    int port = 0;
    for (JsonNode size : site.path("nodes")) {
      RegisterNodeManagerRequest node = Records.newRecord(RegisterNodeManagerRequest.class);
      node.setNodeId(NodeId.newInstance(LOOPBACK, ++port));
      node.setResource(Resource.newInstance(size.path(0).asLong(), size.path(1).asInt()));
      manager.getResourceTrackerService().registerNodeManager(node);
    }
    return Inside.<WebApp>get(manager, "webApp").port();
  }
}
