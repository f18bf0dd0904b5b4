package dev.varve.kafka;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * Holds a snapshot's last row back until the topic's other partitions have caught up. Taken early,
 * it would make the snapshot look whole, and the rows still to come would count as deleted.
 */
final class SnapshotBarrier {
  private record Held(long offset, Map<TopicPartition, Long> awaited) {}

  private final Broker broker;
  private final Map<TopicPartition, Held> held = new HashMap<>();
  private final Map<TopicPartition, Long> released = new HashMap<>();

  SnapshotBarrier(Broker broker) {
    this.broker = broker;
  }

  /** Returns whether the partition has been paused before this offset. */
  boolean holds(TopicPartition partition, long offset, Retry retry) {
    List<TopicPartition> others =
        broker.consumer().assignment().stream()
            .filter(other -> other.topic().equals(partition.topic()) && !other.equals(partition))
            .toList();
    if (others.isEmpty() || released.getOrDefault(partition, -1L) == offset) {
      return false;
    }
    held.put(partition, new Held(offset, broker.ends(others, retry)));
    broker.consumer().seek(partition, offset);
    broker.consumer().pause(List.of(partition));
    return true;
  }

  /**
   * Resumes each held partition once the others have caught up. One that is held itself counts as
   * caught up.
   */
  void releaseReady(Map<TopicPartition, Long> positions) {
    for (TopicPartition partition : List.copyOf(held.keySet())) {
      Held hold = requireNonNull(held.get(partition));
      if (hold.awaited().entrySet().stream()
          .allMatch(
              end ->
                  held.containsKey(end.getKey())
                      || positions.getOrDefault(end.getKey(), Long.MAX_VALUE) >= end.getValue())) {
        held.remove(partition);
        released.put(partition, hold.offset());
        broker.consumer().resume(List.of(partition));
      }
    }
  }
}
