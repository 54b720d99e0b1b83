package yardage.conformance;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.InvalidResourceRequestException;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMServerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;
import org.apache.hadoop.yarn.server.resourcemanager.placement.ApplicationPlacementContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainer;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerEventType;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerImpl;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.AbstractYarnScheduler;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.Allocation;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.ContainerUpdates;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplication;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerApplicationAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerNode;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerUtils;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppAttemptRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.AppRemovedSchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.NodeAddedSchedulerEvent;
import org.apache.hadoop.yarn.server.scheduler.SchedulerRequestKey;
import org.apache.hadoop.yarn.util.Records;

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
  private final Map<String, ApplicationPlacementContext> placements = new HashMap<>(); // The last, by leaf.

  Driver(JsonNode header) throws IOException {
    sizes = new Sizes(header.path("resources"));
    decisions = new Decisions(sizes);
    site = new Site(Site.configuration(header.path("properties")), header, decisions);
    subject = site.subject;
    scheduler = subject.scheduler();
  }

  /** Returns Hadoop's answer, under the names that the log uses. */
  ObjectNode call(JsonNode call) throws IOException, YarnException {
    ObjectNode answer = Json.object();
    String name = Json.text(call, "call");
    site.clock.nowMs = Json.number(call, "t");
    switch (name) {
      case "node" -> addNode(call);
      case "place" -> answer.put("leaf", place(call));
      case "size" -> size(call, answer);
      case "submit" -> submit(call, answer);
      case "heartbeat" -> heartbeat(call);
      case "start" -> start(application(Json.integer(call, "app")));
      case "allocate" -> allocate(call);
      case "finish" -> finish(call, answer);
      case "restart" -> restart(call, answer);
      case "tick" -> {
        site.stopwatch.start();
        subject.tick();
        site.stopwatch.stop();
      }
      case "stop", "end" -> {
      }
      default -> throw new Mismatch("there is no call named " + name);
    }
    if (name.equals("place") || name.equals("submit")) {
      subject.afterSubmission();
    }
    subject.afterCall();
    ArrayNode made = decisions.take();
    return made.isEmpty() ? answer : answer.set("decisions", made);
  }

  double secondsInHadoop() {
    return site.stopwatch.seconds();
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

  private void addNode(JsonNode call) throws IOException {
    String label = call.path("label").asText();
    StubNode node = new StubNode(
        site.context, Json.text(call, "host"), Json.text(call, "rack"), sizes.read(call.path("size")), label);
    if (!label.isEmpty()) {
      RMNodeLabelsManager labels = site.context.getNodeLabelManager();
      labels.addToCluserNodeLabels(List.of(NodeLabel.newInstance(label, call.path("exclusive").asBoolean())));
      labels.addLabelsToNode(Map.of(node.id, Set.of(label)));
    }
    nodes.add(node);
    decisions.addNode(node.id);
    site.send(new NodeAddedSchedulerEvent(node.node));
  }

  /** Null if the job is refused. */
  private String place(JsonNode call) {
    ApplicationSubmissionContext job = Records.newRecord(ApplicationSubmissionContext.class);
    job.setQueue(Json.text(call, "queue"));
    job.setApplicationName(Json.text(call, "name"));
    try {
      ApplicationPlacementContext placement =
          site.context.getQueuePlacementManager().placeApplication(job, Json.text(call, "user"));
      String leaf = subject.leafFor(job.getQueue(), placement);
      placements.put(leaf, placement);
      return leaf;
    } catch (YarnException refused) {
      return null;
    }
  }

  private void size(JsonNode call, ObjectNode answer) {
    String queue = Json.text(call, "queue");
    String forMasters = site.context.getYarnConfiguration().get(YarnConfiguration.AM_DEFAULT_NODE_LABEL);
    String label = call.path("label").asText(call.path("master").asBoolean() ? forMasters : null);
    ResourceRequest ask = ask(0, NO_ALLOCATION_ID, ResourceRequest.ANY, sizes.read(call.path("request")), 1, label);
    Resource queueMaximum = scheduler.getMaximumResourceCapability(queue);
    boolean labels = YarnConfiguration.areNodeLabelsEnabled(site.context.getYarnConfiguration());
    answer.putNull("size");
    try {
      RMServerUtils.normalizeAndValidateRequests(List.of(ask), queueMaximum, queue, scheduler, site.context, labels);
    } catch (InvalidResourceRequestException refused) {
      return;
    }
    // A master is rounded on submission, within its queue's maximum. A task is rounded by allocate, which only in the
    // Fair Scheduler knows more than the cluster's.
    boolean byQueue = call.path("master").asBoolean() || subject instanceof FairSubject;
    ask.setCapability(scheduler.getNormalizedResource(
        ask.getCapability(), byQueue ? queueMaximum : scheduler.getMaximumResourceCapability()));
    if (subject.allows(queue, ask)) {
      answer.set("size", sizes.write(ask.getCapability()));
      if (ask.getNodeLabelExpression() != null && !ask.getNodeLabelExpression().isEmpty()) {
        answer.put("partition", ask.getNodeLabelExpression());
      }
    }
  }

  private void submit(JsonNode call, ObjectNode answer) throws YarnException {
    int number = Json.integer(call, "app");
    String queue = Json.text(call, "queue");
    String user = Json.text(call, "user");
    ResourceRequest masterAsk =
        ask(0, NO_ALLOCATION_ID, ResourceRequest.ANY, sizes.read(call.path("master")), 1, call.path("label").asText());
    StubApplication application = new StubApplication(site.context, number, site.clock.nowMs, queue, masterAsk,
        news -> site.stopwatch.exclude(() -> noteActivation(news)));
    site.context.getRMApps().put(application.id, application.app);

    Priority wanted = call.path("priority").isNull() ? null : Priority.newInstance(Json.integer(call, "priority"));
    Priority priority = scheduler.checkAndGetApplicationPriority(
        wanted, UserGroupInformation.createRemoteUser(user), queue, application.id);
    boolean accepted =
        site.send(new AppAddedSchedulerEvent(application.id, queue, user, false, null, priority, placements.get(queue)))
            .stream()
            .anyMatch(event -> event.getType() == RMAppEventType.APP_ACCEPTED);
    answer.put("accepted", accepted);
    if (accepted) {
      applications.put(number, application);
      pinStartTimes(scheduler.getSchedulerApplications(), application.id);
      beginAttempt(application);
    }
    long lifetimeS = scheduler.checkAndGetApplicationLifetime(queue, -1, null);
    if (lifetimeS > 0) {
      answer.put("lifetime_ms", lifetimeS * 1000);
    }
    putMasterLimit(queue, answer);
  }

  private void beginAttempt(StubApplication application) {
    site.send(new AppAttemptAddedSchedulerEvent(application.attemptId, false));
    // Hadoop counts down the request that it is given.
    allocate(application, List.of(ResourceRequest.clone(application.masterAsk)), List.of());
  }

  /** An attempt reads the system clock as it is made. This corrects it before any queue has sorted by it. */
  private <T extends SchedulerApplicationAttempt> void pinStartTimes(
      Map<ApplicationId, SchedulerApplication<T>> all, ApplicationId id) {
    SchedulerApplication<T> added = all.get(id);
    all.put(
        id, new SchedulerApplication<T>(added.getQueue(), added.getUser(), added.getPriority(), added.isUnmanagedAM()) {
          @Override
          public void setCurrentAppAttempt(T attempt) {
            Inside.set(attempt, "startTime", site.clock.getTime());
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
      asks.add(ask(priority, allocationId, place, sizes.read(ask.path("size")), count, ask.path("label").asText()));
    });
  }

  private Allocation allocate(StubApplication application, List<ResourceRequest> asks, List<ContainerId> release) {
    site.stopwatch.start();
    Allocation answer =
        scheduler.allocate(application.attemptId, asks, null, release, null, null, new ContainerUpdates());
    site.stopwatch.stop();
    return answer;
  }

  private void finish(JsonNode call, ObjectNode answer) {
    StubApplication application = endAttempt(call);
    site.send(new AppRemovedSchedulerEvent(application.id, RMAppState.FINISHED));
    site.context.getRMApps().remove(application.id);
    applications.remove(application.id.getId());
    putMasterLimit(application.queue, answer);
  }

  private void restart(JsonNode call, ObjectNode answer) {
    StubApplication application = endAttempt(call);
    application.nextAttempt();
    beginAttempt(application);
    putMasterLimit(application.queue, answer);
  }

  /** Hadoop would free what is held in the order of a hash map, which shows only in the last bit of a sum. */
  private StubApplication endAttempt(JsonNode call) {
    int number = Json.integer(call, "app");
    StubApplication application = application(number);
    for (JsonNode held : call.path("held")) {
      RMContainer container = scheduler.getRMContainer(application.container(held.asLong()));
      if (container == null) {
        throw new Mismatch("in Hadoop this application does not hold container " + held);
      }
      ((RMContainerImpl) container).setContainerRequest(null);
      scheduler.completedContainer(container,
          SchedulerUtils.createAbnormalContainerStatus(container.getContainerId(), ""), RMContainerEventType.KILL);
    }
    if (!attempt(number).getLiveContainers().isEmpty()) {
      throw new Mismatch("in Hadoop this application still holds " + attempt(number).getLiveContainers());
    }
    subject.beforeRemoval(attempt(number));
    site.send(new AppAttemptRemovedSchedulerEvent(application.attemptId, RMAppAttemptState.FINISHED, false));
    return application;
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

  private static ResourceRequest ask(
      int priority, long allocationId, String place, Resource size, int count, String label) {
    return ResourceRequest.newBuilder()
        .priority(Priority.newInstance(priority))
        .allocationRequestId(allocationId)
        .resourceName(place)
        .capability(size)
        .numContainers(count)
        .nodeLabelExpression(label)
        .build();
  }
}
