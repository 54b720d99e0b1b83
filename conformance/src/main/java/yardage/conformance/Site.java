package yardage.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.impl.MetricsSystemImpl;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.security.Groups;
import org.apache.hadoop.security.NullGroupsMapping;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ReflectionUtils;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ExecutionType;
import org.apache.hadoop.yarn.api.records.LogAggregationContext;
import org.apache.hadoop.yarn.api.records.NMToken;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.conf.ConfigurationProvider;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.Dispatcher;
import org.apache.hadoop.yarn.event.Event;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.api.ContainerType;
import org.apache.hadoop.yarn.server.resourcemanager.RMContextImpl;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.ahs.RMApplicationHistoryWriter;
import org.apache.hadoop.yarn.server.resourcemanager.metrics.NoOpSystemMetricPublisher;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.placement.PlacementManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.ContainerAllocationExpirer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacitySchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.constraint.AllocationTagsManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairSchedulerConfiguration;
import org.apache.hadoop.yarn.server.resourcemanager.security.NMTokenSecretManagerInRM;
import org.apache.hadoop.yarn.server.resourcemanager.security.RMContainerTokenSecretManager;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** As much of a ResourceManager as a scheduler needs. It is never started, so nothing runs or listens by itself. */
final class Site implements AutoCloseable {
  static final long CLUSTER_TIMESTAMP = 1_700_000_000_000L;

  // Real tokens need their node's address, and the hosts of a log do not exist.
  private static final RMContainerTokenSecretManager NO_CONTAINER_TOKENS =
      new RMContainerTokenSecretManager(new Configuration(false)) {
        @Override
        public Token createContainerToken(ContainerId id, int version, NodeId node, String user, Resource size,
            Priority priority, long created, LogAggregationContext logs, String label, ContainerType type,
            ExecutionType execution, long allocationId, Set<String> tags) {
          return null;
        }
      };
  private static final NMTokenSecretManagerInRM NO_NODE_TOKENS =
      new NMTokenSecretManagerInRM(new Configuration(false)) {
        @Override
        public NMToken createAndGetNMToken(String user, ApplicationAttemptId attempt, Container container) {
          return null;
        }
      };
  private static Set<String> firstResourceTypes;

  final RMContextImpl context;
  final Subject subject;
  final VirtualClock clock;
  final Stopwatch stopwatch;
  private final List<Event<?>> events = new ArrayList<>();

  /**
   * {@code header} gives the {@code scheduler}, and may give {@code begin_ms} and the path of its {@code allocations}.
   * Throws whatever Hadoop does if it refuses the configuration.
   */
  Site(Configuration conf, JsonNode header, Decisions decisions) throws IOException {
    stopwatch = decisions.stopwatch;
    pin(conf);
    resetStaticState(conf);
    clock = new VirtualClock(header.path("begin_ms").asLong());
    // Only now, since even a scheduler's constructor reads the resource types.
    subject = Subject.named(Json.text(header, "scheduler"), decisions, clock);
    decisions.countsOffers = subject.countsOffers();
    context = newContext(conf);
    AbstractYarnScheduler<?, ?> scheduler = subject.scheduler();
    Path written = header.hasNonNull("allocations") ? null : AllocationFile.write(conf);
    conf.set(FairSchedulerConfiguration.ALLOCATION_FILE,
        written != null ? written.toString() : header.path("allocations").asText("none"));
    ReflectionUtils.setConf(scheduler, conf);
    scheduler.setClock(clock);
    scheduler.setRMContext(context);
    context.setScheduler(scheduler);
    try {
      scheduler.init(conf);
    } finally {
      if (written != null) {
        Files.delete(written);
      }
    }
    // Otherwise the real clock decides when the largest node starts to cap requests.
    scheduler.getNodeTracker().setForceConfiguredMaxAllocation(false);
    subject.afterInit(events);
  }

  static Configuration configuration(JsonNode properties) {
    Configuration conf = new YarnConfiguration();
    properties.properties().forEach(entry -> conf.set(entry.getKey(), entry.getValue().asText()));
    return conf;
  }

  /** Hands an event to the scheduler, and returns those that it sent in turn. */
  List<Event<?>> send(SchedulerEvent event) {
    events.clear();
    stopwatch.start();
    subject.scheduler().handle(event);
    stopwatch.stop();
    return events;
  }

  @Override
  public void close() {
    subject.scheduler().stop();
  }

  private static void pin(Configuration conf) {
    conf.setBoolean(CapacitySchedulerConfiguration.SCHEDULE_ASYNCHRONOUSLY_ENABLE, false);
    conf.setBoolean("yarn.scheduler.fair.continuous-scheduling-enabled", false);
    conf.setBoolean(YarnConfiguration.YARN_ACL_ENABLE, false);
    conf.set(YarnConfiguration.SCHEDULER_CONFIGURATION_STORE_CLASS, YarnConfiguration.FILE_CONFIGURATION_STORE);
    // A site's files may name a directory server or a remote file system, and a replay must contact neither.
    conf.set("hadoop.security.group.mapping", NullGroupsMapping.class.getName());
    conf.set(YarnConfiguration.RM_CONFIGURATION_PROVIDER_CLASS, NoFiles.class.getName());
    conf.unset(YarnConfiguration.YARN_AUTHORIZATION_PROVIDER);
  }

  private static void resetStaticState(Configuration conf) {
    Set<String> types = Set.copyOf(ResourceUtils.resetResourceTypes(conf).keySet());
    if (firstResourceTypes == null) {
      firstResourceTypes = types;
    } else if (!firstResourceTypes.equals(types)) {
      // Constants such as the empty assignment keep the types that they were made with.
      throw new Mismatch("this JVM has served " + firstResourceTypes + ", so " + types + " need another");
    }
    QueueMetrics.clearQueueMetrics();
    DefaultMetricsSystem.setMiniClusterMode(true);
    DefaultMetricsSystem.setInstance(new MetricsSystemImpl());
    YarnAuthorizationProvider.destroy();
    Inside.set(ResourceManager.class, "clusterTimeStamp", CLUSTER_TIMESTAMP);
    Configuration users = new Configuration(false);
    conf.getValByRegex("^hadoop.(security.group.mapping|user.group.static.mapping.overrides)$").forEach(users::set);
    Groups.getUserToGroupsMappingServiceWithLoadedConfiguration(users);
    UserGroupInformation.setConfiguration(users);
  }

  private RMContextImpl newContext(Configuration conf) {
    EventHandler<Event<?>> collector = events::add;
    Dispatcher dispatcher = new Stub<>(Dispatcher.class).constant("getEventHandler", collector).build();
    ContainerAllocationExpirer expirer = new ContainerAllocationExpirer(dispatcher);
    RMContextImpl context =
        new RMContextImpl(dispatcher, expirer, null, null, null, null, NO_CONTAINER_TOKENS, NO_NODE_TOKENS, null);
    RMNodeLabelsManager labels = new RMNodeLabelsManager();
    labels.init(conf);
    context.setYarnConfiguration(conf);
    context.setConfigurationProvider(new NoFiles());
    context.setNodeLabelManager(labels);
    context.setQueuePlacementManager(new PlacementManager());
    context.setAllocationTagsManager(new AllocationTagsManager(context));
    context.setSystemMetricsPublisher(new NoOpSystemMetricPublisher());
    context.setRMApplicationHistoryWriter(new RMApplicationHistoryWriter() {
      @Override
      public void containerStarted(RMContainer container) {
        stopwatch.exclude(() -> subject.containerCreated(container));
      }
    });
    return context;
  }

  /** Every setting is in the Configuration already, so each further file that Hadoop asks for is empty. */
  public static final class NoFiles extends ConfigurationProvider {
    @Override
    public InputStream getConfigurationInputStream(Configuration conf, String name) {
      return new ByteArrayInputStream("<configuration/>".getBytes(StandardCharsets.UTF_8));
    }

    @Override
    public void initInternal(Configuration conf) {}

    @Override
    public void closeInternal() {}
  }
}
