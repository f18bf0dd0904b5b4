package dev.varve.streams;

import static dev.varve.streams.Change.delete;
import static dev.varve.streams.Change.item;
import static dev.varve.streams.Change.snapshotRow;
import static dev.varve.streams.Change.tombstone;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.ExitStatus;
import dev.varve.RunOptions;
import dev.varve.RunReport;
import dev.varve.testing.Row;
import dev.varve.testing.Waiting;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What plain runs make of the messages in topics. */
@Tag("slow")
class TopicsTest extends BrokerTest {
  @Test
  void readsMatchingTopicsAndTakesUpNewOnesAndNewPartitions() {
    String items = topics.create("shop.items", 1);
    topics.send(items, 0, item(1, "bolt", 1));
    topics.send(topics.create("other.secrets", 1), 0, Change.of("secrets", 1, "x", 1));
    runCleanly();

    kafka.growTopic(items, 2);
    topics.send(items, 1, item(2, "nut", 2));
    topics.send(topics.create("shop.users", 1), 0, Change.of("users", 7, "ann", 3));
    runCleanly();

    assertThat(items()).containsExactly("1 | bolt", "2 | nut");
    assertThat(logged("shop.items")).containsExactly("0 | 0", "1 | 0");
    assertThat(pipeline.lake().lines("shop.users", "id", "name")).containsExactly("7 | ann");
    assertThat(pipeline.lake().exists("shop.secrets")).isFalse();
  }

  @Test
  void eachPartitionEntersTheRepeatedHoursSecondPassByItself() {
    pipeline.settings("defaults: {time: at, time_zone: Europe/Berlin}");
    String topic = topics.create("shop.items", 2);
    String value =
        """
        {"op":"u","source":{"schema":"shop","table":"items","ts_ms":1},\
        "after":{"id":%d,"at":"2024-10-27 %s"}}\
        """;
    for (String clock : List.of("02:50", "02:10")) {
      topics.send(List.of(Topics.message(topic, 0, "{\"id\":1}", value.formatted(1, clock))));
      topics.send(List.of(Topics.message(topic, 1, "{\"id\":2}", value.formatted(2, "02:05"))));
      runCleanly();
    }

    assertThat(pipeline.lake().lines("shop.items__changes", "id", "_changed_at"))
        .containsExactly(
            "1 | 2024-10-27T00:50:00Z",
            "1 | 2024-10-27T01:10:00Z",
            "2 | 2024-10-27T00:05:00Z",
            "2 | 2024-10-27T00:05:00Z");
  }

  @Test
  void saysSoWhenNoTopicMatches() {
    assertThat(pipeline.run().problems()).singleElement().asString().contains("No topic");
  }

  @Test
  void takesCommittedTransactionsOnly() throws Exception {
    String topic = topics.create("shop.items", 1);
    try (KafkaProducer<byte[], byte[]> producer =
        kafka.producer(Map.of("transactional.id", topic))) {
      producer.initTransactions();
      producer.beginTransaction();
      producer.send(item(1, "committed", 1).in(topic, 0)).get();
      producer.commitTransaction();
      producer.beginTransaction();
      producer.send(item(2, "aborted", 2).in(topic, 0)).get();
      producer.abortTransaction();
      producer.beginTransaction();
      producer.send(item(3, "open", 3).in(topic, 0)).get();
      runCleanly();
      assertThat(items()).containsExactly("1 | committed");
      producer.commitTransaction();
    }

    // The broker writes a transaction's marker after it has answered the producer.
    Waiting.until(
        () -> {
          runCleanly();
          assertThat(items()).containsExactly("1 | committed", "3 | open");
        });
  }

  @Test
  void goesByTheLedgerAndTellsTheGroup() {
    String topic = topics.create("shop.items", 2);
    topics.send(topic, 0, item(1, "bolt", 1), item(1, "screw", 2));
    topics.send(topic, 1, item(2, "nut", 3));
    assertDone(pipeline.run(RunOptions.defaults().withDryRun(true)));
    assertThat(topics.groupOffsets()).isEmpty();
    runCleanly();
    assertThat(topics.groupOffsets()).isEqualTo(Map.of(topic + "-0", 2L, topic + "-1", 1L));
    assertThat(pipeline.lake().lines("varve.ledger", "entry"))
        .singleElement()
        .asString()
        .contains(topic, "\"to\":2", "\"to\":1");

    topics.send(topic, 1, item(2, "washer", 4));
    pipeline.source(topics.source().replace("group.id: ", "group.id: fresh-"));
    runCleanly();

    assertThat(logged("shop.items")).containsExactly("0 | 0", "0 | 1", "1 | 0", "1 | 1");
    assertVerifies();
  }

  @Test
  void recordsTheTimeOfEachStage() {
    String topic = topics.create("shop.items", 1);
    Change change = item(1, "bolt", 5);
    Instant published = Instant.ofEpochMilli(System.currentTimeMillis() - 60_000);
    topics.send(
        List.of(
            new ProducerRecord<>(
                topic,
                0,
                published.toEpochMilli(),
                change.key().getBytes(UTF_8),
                change.value().getBytes(UTF_8))));
    runCleanly();

    Row row = pipeline.lake().rows("shop.items__changes").get(0);
    assertThat(row.line("_topic", "_changed_at", "_captured_at", "_published_at"))
        .isEqualTo(topic + " | 2024-03-01T00:00:05Z | 2024-03-01T00:00:05.250Z | " + published);
    assertThat((Instant) row.get("_ingested_at")).isAfter(published);
  }

  @Test
  void rejectsBadMessagesOnceAndPassesOverHeartbeats() {
    topics.send(
        topics.create("shop.items", 1),
        0,
        item(1, "bolt", 1),
        new Change("{\"id\":2}", "{\"broken\":"),
        new Change(null, "{\"ts_ms\":1709251200000}"),
        new Change(null, "\0\0\0\0\7framed"),
        item(3, "nut", 2));

    RunReport report = pipeline.run();
    runCleanly();

    assertThat(report.exitStatus()).isEqualTo(ExitStatus.DONE_WITH_REJECTS);
    assertThat(items()).containsExactly("1 | bolt", "3 | nut");
    assertThat(pipeline.lake().lines("varve.rejects", "reason", "raw", "message"))
        .satisfiesExactlyInAnyOrder(
            reject -> assertThat(reject).contains("not valid JSON", "items, 0, 1,", "{\"broken\":"),
            reject -> assertThat(reject).contains("registry", "items, 0, 3,", "base64:"));
  }

  @Test
  void aTombstoneDeletesItsKeyOnce() {
    String topic = topics.create("shop.items", 1);
    topics.send(topic, 0, item(1, "bolt", 1), item(2, "nut", 2), item(3, "pin", 3), delete(1, 4));
    runCleanly();
    topics.send(topic, 0, tombstone(1), tombstone(2), tombstone(9));
    runCleanly();

    assertThat(items()).containsExactly("3 | pin");
    assertThat(pipeline.lake().lines("shop.items__history", "id", "_ended_by"))
        .containsExactly("1 | delete", "2 | delete", "3 | NULL");
    assertThat(pipeline.lake().lines("shop.items__history", "id", "_valid_to"))
        .contains("1 | 2024-03-01T00:00:04Z");

    topics.send(topic, 0, item(2, "back", 5));
    runCleanly();
    assertThat(items()).containsExactly("2 | back", "3 | pin");
    assertVerifies();
  }

  @Test
  void aSnapshotOverSeveralPartitionsIsALoadOnlyWhenAllOfItIsRead() {
    String topic = topics.create("shop.items", 3);
    IntStream.rangeClosed(1, 7).forEach(id -> topics.send(topic, id % 3, item(id, "same", id)));
    runCleanly();
    topics.send(
        topic, 1, snapshotRow(1, "same", 100, "first"), snapshotRow(4, "same", 100, "true"));
    topics.send(topic, 2, snapshotRow(2, "same", 100, "true"), snapshotRow(5, "new", 100, "true"));
    topics.send(topic, 0, snapshotRow(3, "same", 100, "last"));
    pipeline
        .source(topics.sourceAt(kafka.address(), "max.poll.records: 1", ""))
        .settings("defaults: {snapshots: whole}\ntuning: {batch_events: 1}");

    runCleanly();

    assertThat(items()).containsExactly("1 | same", "2 | same", "3 | same", "4 | same", "5 | new");
    assertThat(pipeline.lake().lines("shop.items__history", "id", "_ended_by", "_valid_to"))
        .filteredOn(line -> line.contains("imputed"))
        .containsExactly(
            "6 | imputed | 2024-03-01T00:01:40Z", "7 | imputed | 2024-03-01T00:01:40Z");
    assertThat(pipeline.lake().rowsAtEachCommit("shop.items"))
        .allSatisfy(
            rows -> assertThat(rows).map(row -> row.line("id")).contains("1", "2", "4", "5"));
    assertVerifies();
  }
}
