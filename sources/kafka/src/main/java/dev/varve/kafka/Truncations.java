package dev.varve.kafka;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds the partitions that have lost messages which Varve has read, as in an unclean election. New
 * messages then get the same offsets, so only the leader epoch may show it.
 */
final class Truncations {
  private Truncations() {}

  /**
   * Leaves the consumer at the end of what has been read of each of the other partitions. There it
   * goes on looking out for truncation by itself.
   *
   * @param ends as they were after the partitions were assigned, which made the consumer learn
   *     their leaders
   * @return for each truncated partition, the first offset that may differ from what was read
   */
  static Map<TopicPartition, Long> find(
      Broker broker,
      Map<TopicPartition, Positions.Reach> read,
      Map<TopicPartition, Long> ends,
      Retry retry) {
    Map<TopicPartition, Long> truncated = new HashMap<>();
    Map<TopicPartition, Integer> leaders = broker.leaderEpochs(read.keySet(), retry);
    Set<TopicPartition> unsettled = new HashSet<>();
    read.forEach(
        (partition, reach) -> {
          Integer epoch = reach.leaderEpoch();
          Integer leader = leaders.get(partition);
          if (epoch == null || leader == null) {
            return;
          }
          if (leader < epoch) {
            // The consumer would wait for ever for that epoch to come.
            truncated.put(partition, 0L);
          } else {
            broker
                .consumer()
                .seek(partition, new OffsetAndMetadata(reach.offset(), Optional.of(epoch), ""));
            unsettled.add(partition);
          }
        });
    while (!unsettled.isEmpty()) {
      broker.call(retry, () -> settleOne(broker, unsettled)).forEach(truncated::put);
    }
    read.forEach(
        (partition, reach) -> {
          if (reach.offset() > ends.getOrDefault(partition, Long.MAX_VALUE)) {
            truncated.putIfAbsent(partition, 0L);
          }
        });
    return truncated;
  }

  /** Asking for a position makes the consumer compare its epochs with the leaders' logs. */
  private static Map<TopicPartition, Long> settleOne(Broker broker, Set<TopicPartition> unsettled) {
    Map<TopicPartition, Long> truncated = new HashMap<>();
    try {
      TopicPartition next = unsettled.iterator().next();
      broker.consumer().position(next, Broker.ONE_TRY);
      unsettled.remove(next);
    } catch (LogTruncationException e) {
      if (!unsettled.containsAll(e.partitions())) {
        throw e;
      }
      for (TopicPartition partition : e.partitions()) {
        OffsetAndMetadata divergence = e.divergentOffsets().get(partition);
        long offset = divergence == null ? 0 : divergence.offset();
        truncated.put(partition, offset);
        broker.consumer().seek(partition, offset);
        unsettled.remove(partition);
      }
    }
    return truncated;
  }
}
