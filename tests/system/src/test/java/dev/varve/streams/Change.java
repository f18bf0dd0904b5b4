package dev.varve.streams;

import java.time.Instant;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** A message of Debezium's PostgreSQL connector, as JSON without a schema. */
record Change(@Nullable String key, @Nullable String value) {
  static final Instant START = Instant.parse("2024-03-01T00:00:00Z");
  static final int CAPTURE_DELAY_MILLIS = 250;

  /** A change to shop.items. The second after {@link #START} is also its log position. */
  static Change item(int id, String name, int second) {
    return of("items", id, name, second);
  }

  static Change of(String table, int id, String name, int second) {
    return event(table, "u", id, name, second, "false");
  }

  static Change snapshotRow(int id, String name, int second, String marker) {
    return event("items", "r", id, name, second, marker);
  }

  static Change delete(int id, int second) {
    return event("items", "d", id, "", second, "false");
  }

  static Change tombstone(int id) {
    return new Change(keyOf(id), null);
  }

  Change withExtraField() {
    return new Change(key, value.replace("\"after\":{", "\"after\":{\"extra\":1,"));
  }

  ProducerRecord<byte[], byte[]> in(String topic, int partition) {
    return Topics.message(topic, partition, key, value);
  }

  /** As a line of a file. */
  String line() {
    return key + "\t" + value + "\n";
  }

  private static Change event(
      String table, String op, int id, String name, int second, String snapshot) {
    long time = START.plusSeconds(second).toEpochMilli();
    String row = "{\"id\":%d,\"name\":\"%s\"}".formatted(id, name);
    return new Change(
        keyOf(id),
        """
        {"before":%s,"after":%s,"op":"%s","ts_ms":%d,"source":{"name":"db","schema":"shop",\
        "table":"%s","ts_ms":%d,"lsn":%d,"snapshot":"%s"}}\
        """
            .formatted(
                op.equals("d") ? row : null,
                op.equals("d") ? null : row,
                op,
                time + CAPTURE_DELAY_MILLIS,
                table,
                time,
                second,
                snapshot));
  }

  private static String keyOf(int id) {
    return "{\"id\":" + id + "}";
  }
}
