package dev.varve.model;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/**
 * A message of Debezium's about the table shop.items.
 *
 * @param oldId differs from {@code id} in a key change
 * @param note may be {@link #UNAVAILABLE}
 */
record Event(Kind kind, int id, int oldId, String name, String note, Source source) {
  static final String UNAVAILABLE = "__debezium_unavailable_value";

  enum Kind {
    UPSERT,
    DELETE,
    TOMBSTONE,
    TRUNCATE,
    SNAPSHOT_ROW
  }

  /**
   * @param snapshot numbers the snapshots; 0 outside them
   * @param captured when the connector made the message, if it says so
   * @param marker Debezium's word for a row's place in its snapshot
   */
  record Source(
      String server,
      Instant time,
      @Nullable Long position,
      int snapshot,
      String marker,
      @Nullable Instant captured) {}

  static Event withoutRow(Kind kind, int id, Source source) {
    return new Event(kind, id, id, "", "", source);
  }

  /** As made by a connector whose clock is ahead. It stamps snapshots by that clock. */
  Event onClock(Duration ahead, @Nullable Instant captured) {
    Instant time = kind == Kind.SNAPSHOT_ROW ? source.time().plus(ahead) : source.time();
    return new Event(
        kind,
        id,
        oldId,
        name,
        note,
        new Source(
            source.server(),
            time,
            source.position(),
            source.snapshot(),
            source.marker(),
            captured == null ? null : captured.plus(ahead)));
  }

  @Nullable String key() {
    return kind == Kind.TRUNCATE ? null : "{\"id\":" + id + "}";
  }

  @Nullable String value() {
    String row = "{\"id\":%d,\"name\":\"%s\",\"note\":\"%s\"}".formatted(id, name, note);
    return switch (kind) {
      case UPSERT -> envelope("u", oldId == id ? null : "{\"id\":" + oldId + "}", row);
      case DELETE -> envelope("d", key(), null);
      case TOMBSTONE -> null;
      case TRUNCATE -> envelope("t", null, null);
      case SNAPSHOT_ROW -> envelope("r", null, row);
    };
  }

  /** As Kafka's console consumer prints it. */
  String line() {
    return key() + "\t" + value() + "\n";
  }

  private String envelope(String op, @Nullable String before, @Nullable String after) {
    return """
    {"op":"%s","ts_us":%s,"before":%s,"after":%s,"source":{"name":"db","server_id":%s,"ts_ms":%d,"lsn":%s,\
    "snapshot":"%s","schema":"shop","table":"items"}}\
    """
        .formatted(
            op,
            source.captured() == null
                ? null
                : ChronoUnit.MICROS.between(Instant.EPOCH, source.captured()),
            before,
            after,
            source.server(),
            source.time().toEpochMilli(),
            source.position(),
            source.marker());
  }
}
