package dev.varve.cloud;

import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.Settings;
import dev.varve.Varve;
import dev.varve.Watch;
import dev.varve.internal.base.util.Json;
import dev.varve.testing.Gateway;
import dev.varve.testing.LocalAws;
import dev.varve.testing.Pipeline;
import dev.varve.testing.Waiting;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.s3.model.Event;
import software.amazon.awssdk.services.sqs.model.QueueAttributeName;

/** A watch that hears of new files through SQS. */
@Tag("slow")
class QueueTest {
  private final LocalAws aws = LocalAws.get();
  private final String bucket = aws.newBucket();
  private final String queue =
      aws.sqs().createQueue(request -> request.queueName(bucket)).queueUrl();
  private final List<RunReport> rounds = new CopyOnWriteArrayList<>();
  @TempDir private Path folder;
  private Pipeline pipeline;

  @Test
  void takesFilesOfWhichItHearsWithoutListingAgain() {
    String arn =
        aws.sqs()
            .getQueueAttributes(
                request -> request.queueUrl(queue).attributeNames(QueueAttributeName.QUEUE_ARN))
            .attributes()
            .get(QueueAttributeName.QUEUE_ARN);
    aws.s3()
        .putBucketNotificationConfiguration(
            request ->
                request
                    .bucket(bucket)
                    .notificationConfiguration(
                        to ->
                            to.queueConfigurations(
                                q -> q.queueArn(arn).events(Event.S3_OBJECT_CREATED))));
    aws.put(bucket, "dms/items/a.csv", "Op,id,name\nI,1,bolt\n");
    // So S3 answers a role that may list only its own prefix.
    aws.gateway()
        .intercept(
            bucket,
            request ->
                request.path().endsWith("never-written.csv")
                    ? Gateway.Reply.s3Error(403, "AccessDenied")
                    : null);
    try (Watch unused = watch("6h")) {
      awaitNames("bolt");
      aws.put(bucket, "dms/items/b é+.csv", "Op,id,name\nI,2,nut\n");
      aws.put(bucket, "elsewhere/items/c.csv", "Op,id,name\nI,3,stray\n");
      send("not even JSON");
      send(direct("dms/items/a.csv"));
      send(direct("dms/items/never-written.csv"));
      awaitNames("bolt", "nut");
      Waiting.until(
          () ->
              assertThat(
                      aws.sqs()
                          .getQueueAttributes(
                              request ->
                                  request.queueUrl(queue).attributeNames(QueueAttributeName.ALL))
                          .attributes())
                  .containsEntry(QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES, "0")
                  .containsEntry(
                      QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE, "0"));
    }

    assertThat(pipeline.lake().rows("main.items__changes")).hasSize(2);
    assertThat(aws.gateway().takeRequests(bucket))
        .filteredOn(request -> request.isListing() && !request.query().contains("max-keys=1"))
        .hasSize(1);
    assertThat(rounds).allMatch(round -> round.exitStatus() == ExitStatus.DONE);
  }

  @Test
  void hearsThroughSnsAndEventBridge() {
    try (Watch unused = watch("6h")) {
      aws.put(bucket, "dms/items/a.csv", "Op,id,name\nI,1,bolt\n");
      aws.put(bucket, "dms/items/b+1.csv", "Op,id,name\nI,2,nut\n");
      send(Json.write(Map.of("Type", "Notification", "Message", direct("dms/items/a.csv"))));
      send(
          "{\"detail-type\": \"Object Created\", \"detail\": " + object("dms/items/b+1.csv") + "}");
      awaitNames("bolt", "nut");
    }
  }

  @Test
  void fileWhoseEventWasLostIsFoundByTheNextListing() {
    try (Watch unused = watch("2s")) {
      aws.put(bucket, "dms/items/a.csv", "Op,id,name\nI,1,bolt\n");
      awaitNames("bolt");
    }
  }

  @Test
  void partWhoseEventWasLostCausesNoDelete() {
    aws.put(bucket, "dms/items/2024-03-01/LOAD00000001.csv", "id,name\n1,bolt\n2,nut\n");
    try (Watch unused = watch("6h")) {
      awaitNames("bolt", "nut");
      aws.put(bucket, "dms/items/2024-03-02/LOAD00000001.csv", "id,name\n1,screw\n");
      aws.put(bucket, "dms/items/2024-03-02/LOAD00000002.csv", "id,name\n2,nut\n");
      send(direct("dms/items/2024-03-02/LOAD00000001.csv"));
      awaitNames("nut", "screw");
    }

    assertThat(rounds).flatMap(RunReport::tables).allMatch(table -> table.keys().imputed() == 0);
  }

  /** Returns once the first listing is over. */
  private Watch watch(String relist) {
    pipeline =
        Pipeline.in(folder)
            .source(
                "{path: 's3://%s/dms', queue: '%s', relist: %s}".formatted(bucket, queue, relist))
            .settings("interval: 100ms\ntables: {items: {key: id, settle: 0s}}");
    Watch watch =
        Varve.open(Settings.load(pipeline.settingsFile()))
            .watch(RunOptions.defaults(), rounds::add);
    Waiting.until(() -> assertThat(rounds).isNotEmpty());
    return watch;
  }

  private void awaitNames(String... names) {
    Waiting.until(
        () ->
            assertThat(pipeline.lake().lines("main.items", "name"))
                .as(rounds::toString)
                .containsExactly(names));
  }

  private void send(String body) {
    aws.sqs().sendMessage(request -> request.queueUrl(queue).messageBody(body));
  }

  private String direct(String key) {
    return "{\"Records\": [{\"s3\": " + object(key) + "}]}";
  }

  private String object(String key) {
    return Json.write(Map.of("bucket", Map.of("name", bucket), "object", Map.of("key", key)));
  }
}
