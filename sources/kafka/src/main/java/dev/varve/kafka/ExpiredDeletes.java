package dev.varve.kafka;

import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds where a compacted topic may have lost a delete. Compaction leaves only the tombstone of a
 * deleted key, and removes that after {@code delete.retention.ms}. What is left is a hole among the
 * offsets, like that of any outdated message. So a hole is a gap if it may be older than that.
 */
final class ExpiredDeletes {
  private static final Logger LOG = LoggerFactory.getLogger(ExpiredDeletes.class);

  /** How far one partition's reading has come. */
  private static final class Progress {
    /** Null if the broker would not say whether the topic is compacted. */
    private final @Nullable Duration retention;

    private final String topicId;

    /** Holes before this offset are accepted, or every table with rows has passed them. */
    private final long neededFrom;

    /** No tombstone that is still to be read has begun to expire before this time. */
    private Instant safeSince;

    Progress(@Nullable Duration retention, String topicId, long neededFrom, Instant safeSince) {
      this.retention = retention;
      this.topicId = topicId;
      this.neededFrom = neededFrom;
      this.safeSince = safeSince;
    }

    void advance(Instant time) {
      if (time.isAfter(safeSince) && !time.isAfter(Instant.now())) {
        safeSince = time;
      }
    }
  }

  /**
   * Where a partition's reading starts.
   *
   * @param neededFrom the first offset that a table with rows has yet to take
   * @param first whether no table has read the topic yet, so that what has expired is not missed
   */
  record Start(
      String topicId, long neededFrom, boolean first, Optional<GapAcceptance.Backlog> accepted) {}

  private final Broker broker;
  private final Map<TopicPartition, Progress> partitions = new HashMap<>();
  private final Map<TopicPartition, Boolean> transactional = new HashMap<>();
  private final Set<String> warnedOf = new HashSet<>();

  ExpiredDeletes(Broker broker) {
    this.broker = broker;
  }

  void start(Map<TopicPartition, Start> starts, Retry retry) {
    partitions.keySet().removeAll(starts.keySet());
    Map<String, Optional<Duration>> retentions =
        broker.deleteRetentions(
            starts.keySet().stream().map(TopicPartition::topic).collect(toSet()), retry);
    Map<TopicPartition, OffsetAndMetadata> committed =
        broker.committed(
            starts.keySet().stream()
                .filter(
                    partition ->
                        retentions.getOrDefault(partition.topic(), Optional.empty()).isPresent())
                .collect(toSet()));
    starts.forEach(
        (partition, start) -> {
          Optional<Duration> retention = retentions.get(partition.topic());
          if (retention != null) {
            Progress progress =
                new Progress(
                    retention.orElse(null),
                    start.topicId(),
                    Math.max(
                        start.neededFrom(),
                        start.accepted().map(GapAcceptance.Backlog::end).orElse(0L)),
                    start.first() ? Instant.now() : noted(committed.get(partition), start));
            start.accepted().ifPresent(backlog -> progress.advance(backlog.time()));
            partitions.put(partition, progress);
          }
        });
  }

  /** Returns the first gap among the offsets that a poll has passed. */
  Optional<String> gapIn(
      TopicPartition partition,
      long from,
      long to,
      List<ConsumerRecord<byte[], byte[]>> records,
      Retry retry) {
    Progress progress = partitions.get(partition);
    if (progress == null) {
      return Optional.empty();
    }
    long expected = from;
    long latest = 0;
    for (ConsumerRecord<byte[], byte[]> record : records) {
      if (record.offset() >= to) {
        break;
      }
      if (record.offset() > expected) {
        progress.advance(Instant.ofEpochMilli(latest));
        Optional<String> gap = gap(partition, progress, expected, record.offset(), retry);
        if (gap.isPresent()) {
          return gap;
        }
      }
      expected = record.offset() + 1;
      latest = record.timestamp();
    }
    progress.advance(Instant.ofEpochMilli(latest));
    return expected < to ? gap(partition, progress, expected, to, retry) : Optional.empty();
  }

  /** Notes that a partition has been read to where it ended at some time. */
  void caughtUp(TopicPartition partition, Instant time) {
    Optional.ofNullable(partitions.get(partition)).ifPresent(progress -> progress.advance(time));
  }

  /**
   * What the next run needs to know, for the consumer group to keep beside the offset. The ledger
   * cannot, since a run that finds no message writes nothing there.
   */
  String note(TopicPartition partition) {
    Progress progress = partitions.get(partition);
    return progress == null || progress.retention == null
        ? ""
        : progress.topicId + " " + progress.safeSince.toEpochMilli();
  }

  private static Instant noted(@Nullable OffsetAndMetadata committed, Start start) {
    return committed != null
            && committed.offset() <= start.neededFrom()
            && committed.metadata().matches(Pattern.quote(start.topicId()) + " \\d{1,18}")
        ? Instant.ofEpochMilli(
            Long.parseLong(committed.metadata().substring(start.topicId().length() + 1)))
        : Instant.EPOCH;
  }

  private Optional<String> gap(
      TopicPartition partition, Progress progress, long from, long to, Retry retry) {
    Duration retention = progress.retention;
    if (to <= progress.neededFrom
        || (retention != null
            && Duration.between(progress.safeSince, Instant.now()).compareTo(retention) <= 0)
        || isMarker(partition, to - from, retry)) {
      return Optional.empty();
    }
    if (retention == null) {
      if (warnedOf.add(partition.topic())) {
        LOG.warn(
            "The topic {} lacks some offsets. Allow Varve to describe the topic's configuration, or"
                + " it cannot tell whether compaction has removed deletes.",
            partition.topic());
      }
      return Optional.empty();
    }
    return Optional.of(
        ("Compaction has removed offsets %d to %d of the topic %s, partition %d, and they may have"
             + " waited for longer than its delete.retention.ms (%d), so deletes may be missing.")
            .formatted(
                from, to - 1, partition.topic(), partition.partition(), retention.toMillis()));
  }

  /** The end of a transaction takes up one offset, and no consumer sees it. */
  private boolean isMarker(TopicPartition partition, long offsets, Retry retry) {
    return offsets == 1
        && transactional.computeIfAbsent(
            partition, same -> broker.hasTransactions(partition, retry));
  }
}
