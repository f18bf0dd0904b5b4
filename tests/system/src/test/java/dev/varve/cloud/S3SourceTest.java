package dev.varve.cloud;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.varve.ExitStatus;
import dev.varve.RetractOptions;
import dev.varve.Settings;
import dev.varve.TableReport;
import dev.varve.Varve;
import dev.varve.testing.Gateway;
import dev.varve.testing.Gateway.Reply;
import dev.varve.testing.LocalAws;
import dev.varve.testing.Pipeline;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.StorageClass;

/** Files in S3, into a lake on disk. */
@Tag("slow")
class S3SourceTest {
  private final LocalAws aws = LocalAws.get();
  private final String bucket = aws.newBucket();
  private Pipeline pipeline;

  @BeforeEach
  void pointAtTheBucket(@TempDir Path folder) {
    pipeline =
        Pipeline.in(folder)
            .source("{path: 's3://" + bucket + "/dms/'}")
            .settings("defaults: {key: id}");
  }

  @Test
  void takesEveryPageOnceAndFetchesSideBySide() {
    for (int id = 10; id < 55; id++) {
      put("shop/items/2024/03/01/20240301-0000" + id + "000.csv", change(id, "bolt"));
    }
    CountDownLatch together = new CountDownLatch(8);
    aws.gateway()
        .intercept(
            bucket,
            request ->
                request.isListing() || arrives(together)
                    ? null
                    : Reply.s3Error(403, "AccessDenied"));

    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE);

    assertThat(pipeline.lake().rows("shop.items")).hasSize(45);
    assertThat(aws.gateway().takeRequests(bucket))
        .filteredOn(request -> !request.isListing())
        .hasSize(45);
    assertThat(pipeline.run().tables().get(0).files()).isZero();
    assertThat(aws.gateway().takeRequests(bucket)).hasSize(3).allMatch(Gateway.Request::isListing);
  }

  @Test
  void takesKeysOfAnySpellingAndPassesOverWhatIsNoData() {
    put("items/a b+c%20é*.csv", change(1, "bolt"));
    put("items//2024//b.csv", change(2, "nut"));
    put("items/", "");
    put("items/_SUCCESS", "");
    put("awsdms_status/a.csv", change(3, "noise"));
    aws.put(bucket, "dms2/items/a.csv", change(4, "beside the prefix"));

    assertThat(pipeline.run().tables()).map(TableReport::table).containsExactly("main.items");
    assertThat(pipeline.lake().lines("main.items__changes", "_source_file"))
        .containsExactly("items//2024//b.csv", "items/a b+c%20é*.csv");
  }

  @Test
  void objectThatIsPutAgainWithMoreIsReadOnAndAPendingOneCanBeSkipped() {
    put("items/a.csv", "id,name\n1,bolt\n2,nu");
    put("items/bad.csv", "id,name\n3,\"open");
    pipeline.run();
    put("items/a.csv", "id,name\n1,bolt\n2,nut\n");
    Varve.open(Settings.load(pipeline.settingsFile()))
        .retract("items", RetractOptions.of("items/bad.csv"));

    TableReport report = pipeline.run().tables().get(0);

    assertThat(report.problems()).isEmpty();
    assertThat(report.rowsRead()).isEqualTo(1);
    assertThat(pipeline.lake().lines("main.items__history", "name")).containsExactly("bolt", "nut");
  }

  @Test
  void sitsOutThrottling() {
    put("items/a.csv", change(1, "bolt"));
    AtomicInteger requests = new AtomicInteger();
    aws.gateway()
        .intercept(
            bucket,
            request -> requests.incrementAndGet() % 2 == 1 ? Reply.s3Error(503, "SlowDown") : null);

    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE);
    assertThat(pipeline.lake().lines("main.items", "name")).containsExactly("bolt");
    // The listing, the peek at the header and the download are each sent twice.
    assertThat(requests).hasValue(6);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eventsThatCouldNotBePeekedAtNeverReachTheTableOfTheirFolder(boolean inTasks) {
    if (inTasks) {
      pipeline.inTasksOf("1KB");
    }
    put(
        "items/part-1",
        """
        {"op":"c","after":{"id":1,"name":"bolt"},"source":{"schema":"shop","table":"parts","ts_ms":1}}
        """);
    AtomicInteger reads = new AtomicInteger();
    aws.gateway()
        .intercept(
            bucket,
            request ->
                request.path().endsWith("part-1") && reads.incrementAndGet() <= 2
                    ? Reply.s3Error(400, "InvalidRequest")
                    : null);

    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.FAILED);

    assertThat(pipeline.run().tables()).map(TableReport::table).containsExactly("shop.parts");
    assertThat(pipeline.lake().lines("shop.parts", "name")).containsExactly("bolt");
  }

  @Test
  void fileOverwrittenAfterItsListingWaitsForTheNextRun() {
    put("items/a.csv", change(1, "bolt"));
    put("items/b.csv", change(2, "nut"));
    aws.gateway()
        .intercept(
            bucket,
            request -> {
              if (request.path().endsWith("b.csv")) {
                put("items/b.csv", change(2, "cog"));
              }
              return null;
            });

    TableReport first = pipeline.run().tables().get(0);
    aws.gateway().intercept(bucket, request -> null);

    assertThat(first.problems()).isEmpty();
    assertThat(first.notes()).anyMatch(note -> note.contains("items/b.csv is still being written"));
    assertThat(pipeline.lake().lines("main.items", "name")).containsExactly("bolt");
    pipeline.run();
    assertThat(pipeline.lake().lines("main.items__changes", "name")).containsExactly("bolt", "cog");
  }

  @Test
  void archivedFileIsNamedAndStaysPending() {
    put("items/a.csv", change(1, "bolt"));
    aws.s3()
        .putObject(
            request ->
                request.bucket(bucket).key("dms/items/b.csv").storageClass(StorageClass.GLACIER),
            RequestBody.fromString(change(2, "nut")));

    TableReport report = pipeline.run().tables().get(0);

    assertThat(report.pendingFiles()).containsExactly("items/b.csv");
    assertThat(report.problems())
        .singleElement()
        .asString()
        .contains("dms/items/b.csv is archived", "Restore it");
    aws.s3()
        .restoreObject(
            request ->
                request
                    .bucket(bucket)
                    .key("dms/items/b.csv")
                    .restoreRequest(restore -> restore.days(1)));
    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE);
    assertThat(pipeline.lake().lines("main.items", "name")).containsExactly("bolt", "nut");
  }

  @Test
  void reloadWaitsForItsOtherParts() {
    put("items/LOAD00000001.csv", "id,name\n1,bolt\n2,nut\n");
    pipeline.run();
    put("items/LOAD00000001.csv", "id,name\n1,screw\n");

    assertThat(pipeline.run().tables().get(0).notes())
        .anyMatch(note -> note.contains("waits until its load is complete"));
    assertThat(pipeline.lake().lines("main.items", "name")).containsExactly("bolt", "nut");

    put("items/_SUCCESS", "");
    pipeline.run();
    assertThat(pipeline.lake().lines("main.items", "name")).containsExactly("screw");
  }

  @Test
  void backlogsLargerThanScratchSpaceGoInBatches() {
    pipeline.settings("defaults: {key: id}\nscratch: {limit: 120KB}\ntuning: {threads: 1}");
    String filler = "x".repeat(9000);
    for (int id = 1; id <= 6; id++) {
      put("items/" + id + ".csv", change(id, filler));
      // As Firehose names them: nothing says that they are JSON.
      put("stream/delivery-" + id, event(id, filler));
    }

    assertThat(pipeline.run().exitStatus()).isEqualTo(ExitStatus.DONE);

    assertThat(pipeline.lake().lines("main.items", "id")).hasSize(6);
    assertThat(pipeline.lake().lines("shop.parts__changes", "_batch"))
        .containsExactly("1", "1", "1", "2", "2", "2");
    aws.gateway().takeRequests(bucket);
    pipeline.run();
    assertThat(aws.gateway().takeRequests(bucket)).allMatch(Gateway.Request::isListing);
  }

  @Test
  void loadLargerThanScratchSpaceSaysHowMuchItNeeds() {
    pipeline.settings("defaults: {key: id}\nscratch: {limit: 30KB}");
    put("items/LOAD00000001.csv", "id,name\n1," + "x".repeat(20_470) + "\n");

    assertThat(pipeline.run().tables().get(0).problems())
        .singleElement()
        .asString()
        .contains("scratch.limit", "at least 60 KB");
  }

  @Test
  void settingsCanLieInTheBucket() {
    put("items/a.csv", change(1, "bolt"));
    aws.put(bucket, "etc/varve.yaml", "source: {path: ../dms}\ndefaults: {key: id}");

    Varve.open(Settings.load("s3://" + bucket + "/etc/varve.yaml").lake(pipeline.lakeFolder()))
        .run();

    assertThat(pipeline.lake().lines("main.items", "name")).containsExactly("bolt");
  }

  @Test
  void bucketThatIsNotThereIsNamed() {
    pipeline.source("{path: 's3://misspelt/dms'}");

    assertThatThrownBy(pipeline::run)
        .hasMessage("Cannot list s3://misspelt/dms: the bucket misspelt does not exist.");
  }

  private void put(String path, String text) {
    aws.put(bucket, "dms/" + path, text);
  }

  private static String change(int id, String name) {
    return "Op,id,name\nI," + id + "," + name + "\n";
  }

  private static String event(int id, String name) {
    return """
    {"op": "c", "after": {"id": %d, "name": "%s"}, "source": {"schema": "shop", "table": "parts", "ts_ms": 1709251200000}}
    """
        .formatted(id, name);
  }

  private static boolean arrives(CountDownLatch together) {
    together.countDown();
    try {
      return together.await(1, TimeUnit.MINUTES);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
