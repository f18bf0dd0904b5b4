package dev.varve.streams;

import static dev.varve.streams.Change.item;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.RetractOptions;
import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.Watch;
import dev.varve.faults.ChildRun;
import dev.varve.testing.Waiting;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A watch of topics. */
@Tag("slow")
class TopicWatchTest extends BrokerTest {
  @Test
  void takesUpNewTopicsAndPartitions() {
    pipeline.settings("interval: 200ms");
    String topic = topics.create("shop.items", 1);
    topics.send(topic, 0, item(1, "bolt", 1));
    List<RunReport> rounds = new CopyOnWriteArrayList<>();

    try (Watch unused = varve().watch(RunOptions.defaults(), rounds::add)) {
      Waiting.until(() -> assertThat(rounds).isNotEmpty());
      kafka.growTopic(topic, 2);
      topics.send(topic, 1, item(2, "nut", 2));
      topics.send(topics.create("shop.users", 1), 0, Change.of("users", 1, "ann", 3));
      Waiting.until(() -> assertThat(topics.groupOffsets().values()).containsExactly(1L, 1L, 1L));
    }

    assertThat(items()).containsExactly("1 | bolt", "2 | nut");
    assertThat(logged("shop.users")).hasSize(1);
    assertThat(rounds).allSatisfy(BrokerTest::assertDone);
  }

  @Test
  void servesMetricsAndCommitsWhatItHasReadOnSigterm(@TempDir Path marks) throws Exception {
    String topic = topics.create("shop.items", 1);
    topics.send(topic, 0, item(1, "bolt", 1), new Change(null, "not json"));
    pipeline
        .source(topics.sourceAt(kafka.address(), ReadMarks.properties(marks), ""))
        .settings("tuning: {batch_events: 2}");
    Endpoint endpoint = new Endpoint();

    try (ChildRun watch = ChildRun.start(pipeline, "--watch", "--interval=1h", endpoint.option())) {
      Waiting.until(
          () ->
              assertThat(endpoint.get("/metrics"))
                  .contains(
                      "varve_rows_total{fate=\"logged\",table=\"shop.items\"} 1.0",
                      "varve_rows_total{fate=\"rejected\",table=\"shop.items\"} 1.0",
                      "varve_keys_total{fate=\"inserted\",table=\"shop.items\"} 1.0",
                      "varve_table_stopped{table=\"shop.items\"} 0.0",
                      "varve_source_up 1.0",
                      "jvm_memory_used_bytes"));
      assertThat(endpoint.get("/health")).isEqualTo("200 ok");

      // The size bound ends a round long before its interval does.
      topics.send(topic, 0, item(2, "nut", 2), item(3, "pin", 3));
      Waiting.until(() -> assertThat(topics.groupOffsets()).containsValue(4L));
      topics.send(topic, 0, item(4, "rod", 4));
      Waiting.until(() -> assertThat(marks.resolve("4")).exists());
      assertThat(items()).hasSize(3);

      ChildRun.Exit exit = watch.terminate();
      assertThat(exit.status()).as(exit.output()).isZero();
    }
    assertThat(items()).containsExactly("1 | bolt", "2 | nut", "3 | pin", "4 | rod");
  }

  @Test
  void deliversExactlyOnceAcrossKills() throws Exception {
    String topic = topics.create("shop.items", 2);
    int count = 120;
    topics.send(
        IntStream.range(0, count)
            .mapToObj(n -> item(n % 10, "v" + n, n).in(topic, n % 2))
            .toList());
    pipeline
        .source(topics.sourceAt(kafka.address(), "max.poll.records: 10", ""))
        .settings("tuning: {batch_events: 10}");

    // The ledger is committed before the changelog, and that before the group's offsets.
    for (String table : List.of("varve.ledger", "shop.items__changes")) {
      int before = pipeline.lake().rows(table).size();
      try (ChildRun watch = ChildRun.start(pipeline, "--watch", "--metrics=off")) {
        Waiting.until(() -> assertThat(pipeline.lake().rows(table)).hasSizeGreaterThan(before));
        assertThat(watch.kill()).isEqualTo(137);
      }
    }
    pipeline.settings("");
    runCleanly();

    assertThat(logged("shop.items")).hasSize(count).doesNotHaveDuplicates();
    assertThat(pipeline.lake().rows("shop.items__history")).hasSize(count);
    assertThat(items()).hasSize(10).contains("0 | v110", "9 | v119");
    assertVerifies();
  }

  @Test
  void sumsUpTheLedgerOfManyBatchesAndStaysRight() {
    String topic = topics.create("shop.items", 1);
    int count = 55;
    topics.send(
        IntStream.range(0, count)
            .mapToObj(
                n ->
                    (n == 6 ? item(1, "v6", 60).withExtraField() : item(n % 5, "v" + n, 10 * n))
                        .in(topic, 0))
            .toList());
    pipeline
        .source(topics.sourceAt(kafka.address(), "max.poll.records: 1", ""))
        .settings("interval: 100ms\ntuning: {batch_events: 1}");
    try (Watch unused = varve().watch(RunOptions.defaults(), round -> {})) {
      for (long offset = 20; offset < count + 20; offset += 20) {
        long reached = Math.min(offset, count);
        Waiting.until(() -> assertThat(groupOffset(topic)).isGreaterThanOrEqualTo(reached));
      }
    }
    assertThat(pipeline.lake().rows("varve.ledger")).hasSizeLessThan(35);

    // This falls between two versions from batches that have been summed up.
    topics.send(topic, 0, item(0, "late", 75));
    runCleanly();

    assertThat(logged("shop.items")).hasSize(count + 1).doesNotHaveDuplicates();
    assertThat(pipeline.lake().lines("shop.items__history", "name", "_valid_from", "_valid_to"))
        .hasSize(count + 1)
        .contains("late | 2024-03-01T00:01:15Z | 2024-03-01T00:01:40Z");
    assertThat(varve().explain("shop.items", Map.of("id", "0")).steps()).hasSize(count / 5 + 1);
    assertVerifies();

    // The first takes its column along, so the second is looked for among rows logged again.
    for (String name : List.of("v6", "v9")) {
      long batch =
          pipeline.lake().rows("shop.items__changes").stream()
              .filter(row -> name.equals(row.get("name")))
              .mapToLong(row -> (Long) row.get("_batch"))
              .findFirst()
              .orElseThrow();
      assertDone(varve().retract("items", RetractOptions.of().withBatches(List.of(batch))));
    }
    assertThat(pipeline.lake().types("shop.items")).doesNotContainKey("extra");
    assertThat(pipeline.lake().lines("shop.items__history", "name"))
        .hasSize(count - 1)
        .doesNotContain("v6", "v9");
    assertVerifies();
  }

  private long groupOffset(String topic) {
    return topics.groupOffsets().getOrDefault(topic + "-0", 0L);
  }
}
