package dev.varve.streams;

import static dev.varve.streams.Change.item;
import static org.assertj.core.api.Assertions.assertThat;

import dev.varve.testing.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Compaction leaves holes among the offsets, and after a while a delete leaves nothing else. */
@Tag("slow")
class CompactionTest extends BrokerTest {
  private static final Duration DAY = Duration.ofDays(1);

  @Test
  void aDeleteThatHasExpiredIsAGap() {
    String topic = compactedTopic(Duration.ofMillis(1));
    topics.send(topic, 0, item(1, "bolt", 1), item(2, "nut", 2));
    runCleanly();
    topics.send(topic, 0, Change.delete(2, 3), Change.tombstone(2));
    compactAway(topic, 3);

    assertThat(stops(pipeline.run()))
        .singleElement()
        .asString()
        .contains(
            "Compaction has removed offsets 2 to ",
            topic,
            "delete.retention.ms",
            "--accept-gap shop.items");
    assertThat(items()).containsExactly("1 | bolt", "2 | nut");

    acceptGap();
    runCleanly();
    assertThat(items()).contains("9 | filler");
  }

  /** The messages are old, so only the time of the last run shows that no delete has expired. */
  @Test
  void holesAreNoGapWithinTheRetentionOfDeletes() {
    String topic = compactedTopic(DAY);
    topics.send(List.of(aged(item(1, "bolt", 1), topic), aged(item(1, "screw", 2), topic)));
    compactAway(topic, 0);
    runCleanly();

    long next = topics.groupOffsets().get(topic + "-0");
    topics.send(List.of(aged(item(2, "nut", 3), topic), aged(item(2, "pin", 4), topic)));
    compactAway(topic, next);
    runCleanly();

    assertThat(items()).containsExactly("1 | screw", "2 | pin", "9 | filler");
  }

  @Test
  void theMarkerOfATransactionIsNoGap() {
    String topic =
        topics.create(
            "shop.items", 1, Map.of("cleanup.policy", "compact", "delete.retention.ms", "1"));
    topics.send(topic, 0, item(1, "bolt", 1));
    runCleanly();
    try (KafkaProducer<byte[], byte[]> producer =
        kafka.producer(Map.of("transactional.id", topic))) {
      producer.initTransactions();
      for (Change change : List.of(item(2, "nut", 2), item(3, "pin", 3))) {
        producer.beginTransaction();
        Future<?> unused = producer.send(change.in(topic, 0));
        producer.commitTransaction();
      }
    }
    Waiting.until(() -> assertThat(kafka.storedOffsets(topic)).hasSize(5));

    runCleanly();
    assertThat(items()).hasSize(3);
  }

  private String compactedTopic(Duration deleteRetention) {
    return topics.create(
        "shop.items",
        1,
        Map.of(
            "cleanup.policy",
            "compact",
            "delete.retention.ms",
            String.valueOf(deleteRetention.toMillis()),
            "segment.ms",
            "1",
            "min.cleanable.dirty.ratio",
            "0"));
  }

  /** The cleaner leaves the newest segment alone, and a new one begins only with a message. */
  private void compactAway(String topic, long offset) {
    Waiting.until(
        () -> {
          topics.send(topic, 0, item(9, "filler", 9));
          assertThat(kafka.storedOffsets(topic)).doesNotContain(offset);
        });
  }

  private static ProducerRecord<byte[], byte[]> aged(Change change, String topic) {
    ProducerRecord<byte[], byte[]> message = change.in(topic, 0);
    return new ProducerRecord<>(
        topic, 0, Change.START.toEpochMilli(), message.key(), message.value());
  }
}
