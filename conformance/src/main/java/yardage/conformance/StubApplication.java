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

/** An application and its only attempt, as the scheduler sees them. */
final class StubApplication {
  final ApplicationId id;
  final ApplicationAttemptId attemptId;
  final String queue;
  final RMApp app;
  Container masterContainer;
  boolean activated;

  /** {@code onNews} runs whenever the scheduler explains the wait for the master, which it does on activating it. */
  StubApplication(
      RMContext context, int number, String queue, ResourceRequest masterAsk, Consumer<StubApplication> onNews) {
    this.id = ApplicationId.newInstance(Site.CLUSTER_TIMESTAMP, number);
    this.attemptId = ApplicationAttemptId.newInstance(id, 1);
    this.queue = queue;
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
              .build();
  }

  ContainerId container(long number) {
    return ContainerId.newContainerId(attemptId, number);
  }
}
