package yardage.sls;

import java.io.File;
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.OpportunisticContainerAllocatorAMService;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.sls.SLSRunner;
import org.apache.hadoop.yarn.sls.appmaster.AMSimulator;

/**
 * Runs Hadoop's SLS on loopback, and prints each job's id, start and end. The first argument is a configuration file,
 * and the rest are SLSRunner's.
 *
 * <p>SLS writes jobruntime.csv only with its metrics on, and they come with a web server on every interface. So they
 * stay off, and the same two times are read from its masters.
 */
public final class Launcher {
  private static final long POLL_MS = 500;

  private Launcher() {}

  public static void main(String[] arguments) {
    int status = 1;
    try {
      run(arguments);
      status = 0;
    } catch (Exception | LinkageError error) {
      error.printStackTrace();
    } finally {
      Runtime.getRuntime().halt(status);
    }
  }

  private static void run(String[] arguments) throws Exception {
    Configuration conf = new YarnConfiguration();
    conf.addResource(new File(arguments[0]).toURI().toURL());
    conf.setBoolean("yarn.sls.metrics.switch", false);
    conf.set(YarnConfiguration.RM_HOSTNAME, "127.0.0.1");
    conf.set(YarnConfiguration.RM_BIND_HOST, "127.0.0.1");
    for (String service : new String[] {"", "scheduler.", "resource-tracker.", "admin.", "webapp."}) {
      conf.set(YarnConfiguration.RM_PREFIX + service + "address", "127.0.0.1:0");
    }
    // Tokens must name their nodes, which have no addresses.
    conf.setBoolean("hadoop.security.token.service.use_ip", false);
    SecurityUtil.setConfiguration(conf);
    SLSRunner runner = new SLSRunner(conf);
    runner.run(Arrays.copyOfRange(arguments, 1, arguments.length));

    Map<?, ?> masters = (Map<?, ?>) read(SLSRunner.class, runner, "amMap");
    for (Map.Entry<?, ?> master : masters.entrySet()) {
      while ((long) read(AMSimulator.class, master.getValue(), "simulateFinishTimeMS") <= 0) {
        openQueues((ResourceManager) read(SLSRunner.class, runner, "rm"));
        Thread.sleep(POLL_MS);
      }
      System.out.println(master.getKey() + "," + read(AMSimulator.class, master.getValue(), "simulateStartTimeMS") + ","
          + read(AMSimulator.class, master.getValue(), "simulateFinishTimeMS"));
    }
  }

  /** SLS's nodes never say that they can queue opportunistic containers, so without this they are given none. */
  private static void openQueues(ResourceManager manager) throws ReflectiveOperationException {
    if (manager.getApplicationMasterService() instanceof OpportunisticContainerAllocatorAMService service) {
      for (Object node : ((Map<?, ?>) read(service.getClass(), service, "nodeMonitor", "clusterNodes")).values()) {
        Field capacity = node.getClass().getDeclaredField("queueCapacity");
        capacity.setAccessible(true);
        capacity.setInt(node, Integer.MAX_VALUE);
      }
    }
  }

  /** Follows a chain of private fields, of which {@code type} declares the first. */
  private static Object read(Class<?> type, Object owner, String... names) throws ReflectiveOperationException {
    for (String name : names) {
      Field field = type.getDeclaredField(name);
      field.setAccessible(true);
      owner = field.get(owner);
      type = owner.getClass();
    }
    return owner;
  }
}
