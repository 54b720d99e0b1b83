package yardage.conformance;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptMetrics;
import org.apache.hadoop.yarn.util.Records;

/** An application and its present attempt, as the scheduler sees them. */
final class StubApplication {
  final ApplicationId id;
  final String queue;
  final ResourceRequest masterAsk;
  final RMApp app;
  ApplicationAttemptId attemptId;
  Container masterContainer;
  boolean activated;

  /** {@code onNews} runs whenever the scheduler explains the wait for the master, which it does on activating it. */
  StubApplication(RMContext context, int number, long submitMs, String queue, ResourceRequest masterAsk,
      Consumer<StubApplication> onNews) {
    this.id = ApplicationId.newInstance(Site.CLUSTER_TIMESTAMP, number);
    this.attemptId = ApplicationAttemptId.newInstance(id, 1);
    this.queue = queue;
    this.masterAsk = masterAsk;
    RMAppAttempt attempt = new Stub<>(RMAppAttempt.class)
                               .constant("getRMAppAttemptMetrics", new RMAppAttemptMetrics(attemptId, context))
                               .answer("getMasterContainer", () -> masterContainer)
                               .on("updateAMLaunchDiagnostics", () -> onNews.accept(this))
                               .build();
    app = new Stub<>(RMApp.class)
              .constant("getApplicationSubmissionContext", Records.newRecord(ApplicationSubmissionContext.class))
              .constant("getApplicationSchedulingEnvs", Map.of())
              .constant("getAMResourceRequests", List.of(masterAsk))
              .constant("getCurrentAppAttempt", attempt)
              .constant("setQueue", null)
              .constant("getSubmitTime", submitMs)
              .build();
  }

  void nextAttempt() {
    attemptId = ApplicationAttemptId.newInstance(id, attemptId.getAttemptId() + 1);
    masterContainer = null;
    activated = false;
  }

  ContainerId container(long number) {
    return ContainerId.newContainerId(attemptId, number);
  }
}
