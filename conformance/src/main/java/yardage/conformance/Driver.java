package yardage.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMServerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.resource.DefaultResourceCalculator;

/** Makes each call of a log on Hadoop's scheduler, as the ResourceManager would. */
final class Driver implements AutoCloseable {
  private static final long NO_ALLOCATION_ID = -1;

  private final Sizes sizes;
  private final Decisions decisions;
  private final Subject subject;
  private final Site site;
  private final AbstractYarnScheduler<?, ?> scheduler;
  private final List<StubNode> nodes = new ArrayList<>();
  private final Map<Integer, StubApplication> applications = new HashMap<>();

  Driver(JsonNode header) {
    sizes = new Sizes(header.path("resources"));
    decisions = new Decisions(sizes);
    site = new Site(Site.configuration(header.path("properties")), Json.text(header, "scheduler"), decisions);
    subject = site.subject;
    scheduler = subject.scheduler();
  }

  /** Returns Hadoop's answer, under the names that the log uses. */
  ObjectNode call(JsonNode call) throws YarnException {
    ObjectNode answer = Json.object();
    String name = Json.text(call, "call");
    switch (name) {
      case "node" -> addNode(call);
      case "size" -> answer.set("size", sizes.write(roundedSize(call)));
      case "submit" -> submit(call, answer);
      case "heartbeat" -> heartbeat(call);
      case "start" -> start(application(Json.integer(call, "app")));
      case "allocate" -> allocate(call);
      case "finish" -> finish(Json.integer(call, "app"), answer);
      case "stop", "end" -> {
      }
      default -> throw new Mismatch("there is no call named " + name);
    }
    subject.afterCall();
    ArrayNode made = decisions.take();
    return made.isEmpty() ? answer : answer.set("decisions", made);
  }

  boolean countsOnlyMemory() {
    return scheduler.getResourceCalculator() instanceof DefaultResourceCalculator;
  }

  Subject subject() {
    return subject;
  }

  /** Null if there is no such node. */
  SchedulerNode node(int number) {
    return number >= 0 && number < nodes.size() ? scheduler.getSchedulerNode(nodes.get(number).id) : null;
  }

  /** Null unless the application is in the scheduler. */
  SchedulerApplicationAttempt attempt(int number) {
    StubApplication application = applications.get(number);
    return application == null ? null : scheduler.getApplicationAttempt(application.attemptId);
  }

  @Override
  public void close() {
    site.close();
  }

  private void addNode(JsonNode call) {
    StubNode node =
        new StubNode(site.context, Json.text(call, "host"), Json.text(call, "rack"), sizes.read(call.path("size")));
    nodes.add(node);
    decisions.addNode(node.id);
    site.send(new NodeAddedSchedulerEvent(node.node));
  }

  /** Null if the request is refused. */
  private Resource roundedSize(JsonNode call) {
    String queue = Json.text(call, "queue");
    ResourceRequest ask = ask(0, NO_ALLOCATION_ID, ResourceRequest.ANY, sizes.read(call.path("request")), 1);
    ask.setNodeLabelExpression(null);
    Resource queueMaximum = scheduler.getMaximumResourceCapability(queue);
    boolean labels = YarnConfiguration.areNodeLabelsEnabled(site.context.getYarnConfiguration());
    try {
      RMServerUtils.normalizeAndValidateRequests(List.of(ask), queueMaximum, queue, scheduler, site.context, labels);
    } catch (InvalidResourceRequestException refused) {
      return null;
    }
    // A master is rounded on submission, within its queue's maximum. A task is rounded by allocate, which knows only
    // the cluster's.
    Resource cap = call.path("master").asBoolean() ? queueMaximum : scheduler.getMaximumResourceCapability();
    return scheduler.getNormalizedResource(ask.getCapability(), cap);
  }

  private void submit(JsonNode call, ObjectNode answer) throws YarnException {
    int number = Json.integer(call, "app");
    String queue = Json.text(call, "queue");
    String user = Json.text(call, "user");
    ResourceRequest masterAsk = ask(0, NO_ALLOCATION_ID, ResourceRequest.ANY, sizes.read(call.path("master")), 1);
    StubApplication application = new StubApplication(site.context, number, queue, masterAsk, this::noteActivation);
    site.context.getRMApps().put(application.id, application.app);

    Priority wanted = call.path("priority").isNull() ? null : Priority.newInstance(Json.integer(call, "priority"));
    Priority priority = scheduler.checkAndGetApplicationPriority(
        wanted, UserGroupInformation.createRemoteUser(user), queue, application.id);
    boolean accepted = site.send(new AppAddedSchedulerEvent(application.id, queue, user, null, priority))
                           .stream()
                           .anyMatch(event -> event.getType() == RMAppEventType.APP_ACCEPTED);
    answer.put("accepted", accepted);
    if (accepted) {
      applications.put(number, application);
      pinStartTime(scheduler.getSchedulerApplications(), application.id, Json.number(call, "t"));
      site.send(new AppAttemptAddedSchedulerEvent(application.attemptId, false));
      allocate(application, List.of(masterAsk), List.of());
    }
    putMasterLimit(queue, answer);
  }

  /** An attempt reads the system clock as it is made. This corrects it before any queue has sorted by it. */
  private static <T extends SchedulerApplicationAttempt> void pinStartTime(
      Map<ApplicationId, SchedulerApplication<T>> all, ApplicationId id, long timeMs) {
    SchedulerApplication<T> added = all.get(id);
    all.put(
        id, new SchedulerApplication<T>(added.getQueue(), added.getUser(), added.getPriority(), added.isUnmanagedAM()) {
          @Override
          public void setCurrentAppAttempt(T attempt) {
            Site.setField(SchedulerApplicationAttempt.class, "startTime", attempt, Site.CLUSTER_TIMESTAMP + timeMs);
            super.setCurrentAppAttempt(attempt);
          }
        });
  }

  private void noteActivation(StubApplication application) {
    if (!application.activated && subject.hasActivated(scheduler.getApplicationAttempt(application.attemptId))) {
      application.activated = true;
      decisions.activate(application.id.getId());
    }
  }

  private void heartbeat(JsonNode call) {
    StubNode node = nodes.get(Json.integer(call, "node"));
    List<ContainerId> finished = new ArrayList<>();
    for (JsonNode pair : call.path("finished")) {
      RMContainer container = fetchedContainer(application(pair.path(0).asInt()), pair.path(1).asLong());
      if (!container.getNodeId().equals(node.id)) {
        throw new Mismatch("container " + pair + " is on " + container.getNodeId());
      }
      finished.add(container.getContainerId());
    }
    site.send(node.heartbeat(finished));
  }

  private void start(StubApplication application) {
    List<Container> fetched = allocate(application, List.of(), List.of()).getContainers();
    if (fetched.size() != 1 || application.masterContainer != null) {
      throw new Mismatch("Hadoop has no new master's container for this application");
    }
    application.masterContainer = fetched.get(0);
    ((RMContainerImpl) scheduler.getRMContainer(fetched.get(0).getId())).setAMContainer(true);
  }

  private void allocate(JsonNode call) {
    StubApplication application = application(Json.integer(call, "app"));
    List<ResourceRequest> asks = new ArrayList<>();
    for (JsonNode ask : call.path("asks")) {
      addAsks(scheduler.getApplicationAttempt(application.attemptId), ask, asks);
    }
    List<ContainerId> release = new ArrayList<>();
    for (JsonNode number : call.path("release")) {
      release.add(fetchedContainer(application, number.asLong()).getContainerId());
    }
    allocate(application, asks, release);
  }

  /** Hadoop takes a new count for each place, where the log has changes. */
  private void addAsks(SchedulerApplicationAttempt attempt, JsonNode ask, List<ResourceRequest> asks) {
    int priority = Json.integer(ask, "priority");
    long allocationId = Json.number(ask, "allocation_id");
    SchedulerRequestKey key = new SchedulerRequestKey(Priority.newInstance(priority), allocationId, null);
    Map<String, Integer> counts = new LinkedHashMap<>();
    for (JsonNode change : ask.path("places")) {
      String place = change.path(0).asText();
      counts.putIfAbsent(place, attempt.getOutstandingAsksCount(key, place));
      counts.merge(place, change.path(1).asInt(), Integer::sum);
    }
    counts.put(ResourceRequest.ANY, Json.integer(ask, "count"));
    counts.forEach((place, count) -> {
      if (count < 0) {
        throw new Mismatch("this leaves " + count + " containers wanted at " + place);
      }
      asks.add(ask(priority, allocationId, place, sizes.read(ask.path("size")), count));
    });
  }

  private Allocation allocate(StubApplication application, List<ResourceRequest> asks, List<ContainerId> release) {
    return scheduler.allocate(application.attemptId, asks, null, release, null, null, new ContainerUpdates());
  }

  private void finish(int number, ObjectNode answer) {
    StubApplication application = application(number);
    if (!attempt(number).getLiveContainers().isEmpty()) {
      throw new Mismatch("in Hadoop this application still holds " + attempt(number).getLiveContainers());
    }
    site.send(new AppAttemptRemovedSchedulerEvent(application.attemptId, RMAppAttemptState.FINISHED, false));
    site.send(new AppRemovedSchedulerEvent(application.id, RMAppState.FINISHED));
    site.context.getRMApps().remove(application.id);
    applications.remove(number);
    putMasterLimit(application.queue, answer);
  }

  private void putMasterLimit(String queue, ObjectNode answer) {
    Resource limit = subject.masterLimit(queue);
    if (limit != null) {
      answer.set("master_limit", sizes.write(limit));
    }
  }

  private StubApplication application(int number) {
    StubApplication application = applications.get(number);
    if (application == null) {
      throw new Mismatch("application " + number + " is not in Hadoop's scheduler");
    }
    return application;
  }

  private RMContainer fetchedContainer(StubApplication application, long number) {
    RMContainer container = scheduler.getRMContainer(application.container(number));
    if (container == null || container.getState() != RMContainerState.ACQUIRED) {
      throw new Mismatch("application " + application.id.getId() + " has not fetched a live container " + number);
    }
    return container;
  }

  private static ResourceRequest ask(int priority, long allocationId, String place, Resource size, int count) {
    return ResourceRequest.newBuilder()
        .priority(Priority.newInstance(priority))
        .allocationRequestId(allocationId)
        .resourceName(place)
        .capability(size)
        .numContainers(count)
        .nodeLabelExpression(RMNodeLabelsManager.NO_LABEL)
        .build();
  }
}
