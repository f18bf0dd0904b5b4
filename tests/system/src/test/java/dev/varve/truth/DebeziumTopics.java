package dev.varve.truth;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Topics, and a sink that cuts each partition into files at random, named as by Kafka's S3 sink.
 */
final class DebeziumTopics {
  private record Partition(String topic, int number) {}

  private record Dump(String path, String text) {}

  private final Chance chance;
  private final int partitions;
  private final int percentOfCuts;
  private final Map<Partition, List<String>> open = new LinkedHashMap<>();
  private final Map<Partition, Integer> offsets = new HashMap<>();
  private final List<Dump> closed = new ArrayList<>();

  DebeziumTopics(Chance chance, int partitions) {
    this.chance = chance;
    this.partitions = partitions;
    percentOfCuts = chance.oneOf(2, 5, 10, 25);
  }

  /** A message without a key goes to any partition. */
  void send(String topic, @Nullable Long key, String line) {
    Partition partition =
        new Partition(
            topic, key == null ? chance.between(0, partitions - 1) : (int) (key % partitions));
    open.computeIfAbsent(partition, same -> new ArrayList<>()).add(line);
    if (chance.percent(percentOfCuts)) {
      close(partition);
    }
  }

  /** Writes all that was sent, in the order in which the files were closed or in any. */
  void dumpTo(Bucket bucket, boolean inAnyOrder) {
    List.copyOf(open.keySet()).forEach(this::close);
    while (!closed.isEmpty()) {
      Dump dump = closed.remove(inAnyOrder ? chance.between(0, closed.size() - 1) : 0);
      bucket.write(
          dump.path(),
          () -> dump.text().getBytes(UTF_8),
          dump.text().replaceAll("\\{\"schema\":\\{\"type\".*?\"payload\":", "{..."));
    }
  }

  private void close(Partition partition) {
    List<String> lines = open.getOrDefault(partition, List.of());
    open.remove(partition);
    closed.add(new Dump(openFile(partition), String.join("\n", lines) + "\n"));
    offsets.merge(partition, lines.size(), Integer::sum);
  }

  private String openFile(Partition partition) {
    return "%1$s/partition=%2$d/%1$s+%2$d+%3$010d.json"
        .formatted(partition.topic(), partition.number(), offsets.getOrDefault(partition, 0));
  }
}
