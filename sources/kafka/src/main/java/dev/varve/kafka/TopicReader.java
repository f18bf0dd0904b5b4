package dev.varve.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.varve.internal.format.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** A pass through the topics from where the ledger says that they were left. */
final class TopicReader {
  private static final Duration POLL = Duration.ofMillis(100);

  private final Broker broker;
  private final Positions positions;
  private final SnapshotBarrier barrier;
  private final Predicate<TableName> wanted;
  private final GapAcceptance acceptance;
  private final ExpiredDeletes expiredDeletes;

  /** The ids under which the ledger keeps the offsets. */
  private final Map<TopicPartition, String> topicIds = new HashMap<>();

  private final Map<TopicPartition, Long> current = new HashMap<>();

  /** Topics that cannot be read on without a gap, and why. */
  private final Map<String, String> gaps = new TreeMap<>();

  private final Set<String> acceptedGaps = new HashSet<>();
  private Map<TopicPartition, String> idsAtBroker = Map.of();

  TopicReader(
      Broker broker, Positions positions, Predicate<TableName> wanted, GapAcceptance acceptance) {
    this.broker = broker;
    this.positions = positions;
    this.barrier = new SnapshotBarrier(broker);
    this.wanted = wanted;
    this.acceptance = acceptance;
    this.expiredDeletes = new ExpiredDeletes(broker);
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
    if (!found.equals(idsAtBroker)) {
      topicIds
          .keySet()
          .removeIf(partition -> !Objects.equals(found.get(partition), idsAtBroker.get(partition)));
      current.keySet().retainAll(topicIds.keySet());
      idsAtBroker = found;
      start(
          found.keySet().stream().filter(partition -> !topicIds.containsKey(partition)).toList(),
          retry);
      leaveTopicsWithGaps();
    }
    acceptance.close();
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
    records
        .nextOffsets()
        .forEach(
            (partition, next) ->
                positions.noteRead(
                    placeOf(partition),
                    new Positions.Reach(next.offset(), next.leaderEpoch().orElse(null))));
    int knownGaps = gaps.size();
    current.forEach(
        (partition, offset) ->
            expiredDeletes
                .gapIn(
                    partition,
                    before.getOrDefault(partition, offset),
                    offset,
                    records.records(partition),
                    retry)
                .ifPresent(gap -> gaps.put(partition.topic(), gap)));
    if (gaps.size() > knownGaps) {
      leaveTopicsWithGaps();
    }
    return !current.equals(before);
  }

  /** Notes which partitions have been read to the ends that they had at some time. */
  void noteCaughtUp(Map<TopicPartition, Long> ends, Instant time) {
    ends.forEach(
        (partition, end) -> {
          if (current.getOrDefault(partition, -1L) >= end) {
            expiredDeletes.caughtUp(partition, time);
          }
        });
  }

  /** The offset of the next message in each partition, as the consumer group is to have it. */
  Map<TopicPartition, OffsetAndMetadata> forGroup() {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    current.forEach(
        (partition, offset) ->
            offsets.put(partition, new OffsetAndMetadata(offset, expiredDeletes.note(partition))));
    return offsets;
  }

  boolean hasReached(Map<TopicPartition, Long> ends) {
    return ends.entrySet().stream()
        .allMatch(end -> current.getOrDefault(end.getKey(), Long.MAX_VALUE) >= end.getValue());
  }

  /** Finds where to read on in partitions that are new to this reader, and the gaps before that. */
  private void start(List<TopicPartition> fresh, Retry retry) {
    Map<TopicPartition, Long> beginnings = broker.beginnings(fresh, retry);
    broker.consumer().assign(Stream.concat(current.keySet().stream(), fresh.stream()).toList());
    Map<TopicPartition, Positions.Reach> read = new HashMap<>();
    for (TopicPartition partition : fresh) {
      Positions.Partition place =
          positions.latest(requireNonNull(idsAtBroker.get(partition)), partition.partition());
      topicIds.put(partition, place.topicId());
      positions.reach(place).ifPresent(reach -> read.put(partition, reach));
      broker.consumer().seek(partition, beginnings.getOrDefault(partition, 0L));
    }
    Map<TopicPartition, Long> ends = broker.ends(fresh, retry);
    Map<TopicPartition, Long> truncated = Truncations.find(broker, read, ends, retry);
    // Without an id, a topic that was made again may show it in only one of its partitions.
    Set<String> madeAgain =
        truncated.keySet().stream()
            .filter(partition -> TopicIds.isByName(placeOf(partition).topicId()))
            .map(TopicPartition::topic)
            .collect(toSet());
    Map<TopicPartition, ExpiredDeletes.Start> starts = new HashMap<>();
    for (TopicPartition partition : fresh) {
      Long divergence =
          madeAgain.contains(partition.topic()) ? Long.valueOf(0) : truncated.get(partition);
      long start = start(partition, beginnings.getOrDefault(partition, 0L), divergence);
      current.put(partition, start);
      if (divergence != null
          || broker.call(retry, () -> broker.consumer().position(partition, Broker.ONE_TRY))
              != start) {
        broker.consumer().seek(partition, start);
      }
      Set<TableName> tables = positions.tablesOf(partition.topic());
      Positions.Partition place = placeOf(partition);
      starts.put(
          partition,
          new ExpiredDeletes.Start(
              place.topicId(),
              positions.resume(place, start, wanted.and(tables::contains)).orElse(start),
              tables.isEmpty(),
              acceptance.backlog(tables, place, ends.getOrDefault(partition, start))));
    }
    expiredDeletes.start(starts, retry);
  }

  /**
   * @param divergence the offset from which Kafka has lost what was read, if it has
   */
  private long start(TopicPartition partition, long beginning, @Nullable Long divergence) {
    Positions.Partition place = placeOf(partition);
    String topic = partition.topic();
    // A partition that was added to a known topic is wanted from its very first message.
    long resume =
        positions
            .resume(place, beginning, wanted)
            .orElse(positions.hasRead(topic, place.topicId()) ? 0 : beginning);
    String gap = null;
    if (positions.isRecreated(partition, place.topicId())) {
      gap =
          "The topic %s has been deleted and made again, so messages may be missing."
              .formatted(topic);
    } else if (divergence != null) {
      gap =
          ("Kafka has lost messages of the topic %s, partition %d, from offset %d on, which Varve"
               + " had read. Either a replica that was behind has become the leader, or the topic"
               + " was made again. Later messages may be missing too.")
              .formatted(topic, partition.partition(), divergence);
      topicIds.put(partition, TopicIds.next(place.topicId()));
    } else if (resume < beginning) {
      gap =
          "Offsets %d to %d of the topic %s, partition %d, were removed from Kafka before Varve read them."
              .formatted(resume, beginning - 1, topic, partition.partition());
    }
    if (gap != null
        && acceptance.accepts(
            positions.tablesOf(topic), new GapAcceptance.Gap(place, resume, beginning))) {
      acceptedGaps.add(topic);
    } else if (gap != null) {
      gaps.put(topic, gap);
    }
    return Math.max(divergence == null ? resume : Math.min(resume, divergence), beginning);
  }

  private void leaveTopicsWithGaps() {
    current.keySet().removeIf(partition -> gaps.containsKey(partition.topic()));
    broker.consumer().assign(current.keySet());
  }

  private Positions.Partition placeOf(TopicPartition partition) {
    return new Positions.Partition(requireNonNull(topicIds.get(partition)), partition.partition());
  }
}
