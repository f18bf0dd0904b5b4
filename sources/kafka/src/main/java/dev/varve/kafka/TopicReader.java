package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import dev.varve.VarveException;
import dev.varve.internal.format.TableName;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.StreamSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;

/** A pass through the topics from where the ledger says that they were left. */
final class TopicReader {
  private static final Duration POLL = Duration.ofMillis(100);

  private final Broker broker;
  private final Positions positions;
  private final SnapshotBarrier barrier;
  private final Predicate<TableName> wanted;
  private final Predicate<TableName> acceptsGap;
  private final Map<TopicPartition, String> topicIds = new HashMap<>();
  private final Map<TopicPartition, Long> current = new HashMap<>();

  /** Topics that cannot be read on without a gap, and why. */
  private final Map<String, String> gaps = new TreeMap<>();

  private final Set<String> acceptedGaps = new HashSet<>();

  TopicReader(
      Broker broker,
      Positions positions,
      Predicate<TableName> wanted,
      Predicate<TableName> acceptsGap) {
    this.broker = broker;
    this.positions = positions;
    this.barrier = new SnapshotBarrier(broker);
    this.wanted = wanted;
    this.acceptsGap = acceptsGap;
    broker.consumer().assign(List.of());
  }

  Positions positions() {
    return positions;
  }

  Map<TopicPartition, String> topicIds() {
    return topicIds;
  }

  Map<String, String> gaps() {
    return gaps;
  }

  /** The topics in which a gap has been passed over since the last call. */
  Set<String> drainAcceptedGaps() {
    Set<String> topics = Set.copyOf(acceptedGaps);
    acceptedGaps.clear();
    return topics;
  }

  /** The offset of the next message in each partition. */
  Map<TopicPartition, Long> current() {
    return Map.copyOf(current);
  }

  /** Takes up new topics and partitions, and lets go of those that are gone. */
  void refresh(Retry retry) {
    Map<TopicPartition, String> found = broker.partitions(retry);
    if (found.equals(topicIds)) {
      return;
    }
    current
        .keySet()
        .removeIf(partition -> !Objects.equals(found.get(partition), topicIds.get(partition)));
    topicIds.clear();
    topicIds.putAll(found);
    List<TopicPartition> fresh =
        found.keySet().stream().filter(partition -> !current.containsKey(partition)).toList();
    Map<TopicPartition, Long> ends = broker.ends(fresh, retry);
    broker
        .beginnings(fresh, retry)
        .forEach(
            (partition, beginning) ->
                current.put(
                    partition,
                    start(partition, beginning, ends.getOrDefault(partition, beginning))));
    current.keySet().removeIf(partition -> gaps.containsKey(partition.topic()));
    broker.consumer().assign(current.keySet());
    fresh.stream()
        .filter(current::containsKey)
        .forEach(
            partition -> broker.consumer().seek(partition, requireNonNull(current.get(partition))));
  }

  /** Adds what the broker has ready to the batch. Returns whether any position has moved. */
  boolean poll(RecordBatch batch, Retry retry) {
    if (current.isEmpty()) {
      retry.deadline().sleep(POLL);
      return false;
    }
    ConsumerRecords<byte[], byte[]> records =
        broker.call(retry, () -> broker.consumer().poll(POLL));
    List<ConsumerRecord<byte[], byte[]>> all =
        StreamSupport.stream(records.spliterator(), false).toList();
    Set<TopicPartition> paused = new HashSet<>();
    for (RecordBatch.Parsed parsed : batch.parse(all, retry)) {
      TopicPartition partition =
          new TopicPartition(parsed.record().topic(), parsed.record().partition());
      if (paused.contains(partition)
          || (parsed.endsSnapshot() && barrier.holds(partition, parsed.record().offset(), retry))) {
        paused.add(partition);
      } else {
        batch.add(parsed);
      }
    }
    // Positions also move past transaction markers and aborted messages.
    Map<TopicPartition, Long> before = current();
    current.replaceAll(
        (partition, old) ->
            broker.call(retry, () -> broker.consumer().position(partition, Broker.ONE_TRY)));
    barrier.releaseReady(current);
    return !current.equals(before);
  }

  boolean hasReached(Map<TopicPartition, Long> ends) {
    return ends.entrySet().stream()
        .allMatch(end -> current.getOrDefault(end.getKey(), Long.MAX_VALUE) >= end.getValue());
  }

  private long start(TopicPartition partition, long beginning, long end) {
    String id = requireNonNull(topicIds.get(partition));
    // A partition that was added to a known topic is wanted from its very first message.
    long resume =
        positions
            .resume(new Positions.Partition(id, partition.partition()), beginning, wanted)
            .orElse(positions.hasRead(partition.topic(), id) ? 0 : beginning);
    String gap = null;
    if (positions.isRecreated(partition, id)) {
      gap =
          "The topic %s has been deleted and made again, so messages may be missing."
              .formatted(partition.topic());
    } else if (resume < beginning) {
      gap =
          "Offsets %d to %d of the topic %s, partition %d, were removed from Kafka before Varve read them."
              .formatted(resume, beginning - 1, partition.topic(), partition.partition());
    } else if (resume > end) {
      throw VarveException.external(
          "The topic %s, partition %d, ends at offset %d, but Varve has read it up to %d. Kafka has"
              + " lost messages; make the topic again, and take a new snapshot.",
          partition.topic(), partition.partition(), end, resume);
    }
    if (gap != null && positions.tablesOf(partition.topic()).stream().allMatch(acceptsGap)) {
      acceptedGaps.add(partition.topic());
    } else if (gap != null) {
      gaps.put(partition.topic(), gap);
    }
    return Math.max(resume, beginning);
  }
}
