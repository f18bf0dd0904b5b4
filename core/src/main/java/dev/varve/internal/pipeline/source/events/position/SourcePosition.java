package dev.varve.internal.pipeline.source.events.position;

import com.fasterxml.jackson.databind.JsonNode;
import dev.varve.internal.pipeline.source.events.BadMessage;
import dev.varve.internal.pipeline.source.events.MessageLocation;
import dev.varve.internal.pipeline.source.events.values.Values;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * When and where in the source's log a change happened. Times are microseconds.
 *
 * @param capturedAt when the capture tool made the message, by its own clock
 * @param sequence numbers in decimal or hexadecimal, the most significant first, with spaces
 *     between them; see {@link LogPositions}
 * @param server whose log the position is in
 */
public record SourcePosition(
    @Nullable Long time,
    @Nullable Long capturedAt,
    @Nullable String sequence,
    String server,
    Snapshot snapshot) {
  public static final SourcePosition UNKNOWN =
      new SourcePosition(null, null, null, "", Snapshot.NO);

  private static final long LEAST_ZONE_OFFSET_MILLIS = Duration.ofMinutes(15).toMillis();

  private static final List<Map.Entry<String, TimeUnit>> TIME_FIELDS =
      List.of(
          Map.entry("ts_us", TimeUnit.MICROSECONDS),
          Map.entry("ts_ms", TimeUnit.MILLISECONDS),
          Map.entry("ts_usec", TimeUnit.MICROSECONDS),
          Map.entry("ts_sec", TimeUnit.SECONDS),
          Map.entry("ts_ns", TimeUnit.NANOSECONDS));

  /** A row's place in a snapshot. */
  public enum Snapshot {
    NO,
    FIRST,
    WITHIN,
    LAST,
    /** Read in chunks between changes, so it never states the whole table. */
    INCREMENTAL;

    public boolean isPartOfWhole() {
      return this != NO && this != INCREMENTAL;
    }

    static Snapshot of(String marker, boolean read) {
      return switch (marker) {
        case "first", "first_in_data_collection" -> FIRST;
        case "last", "last_in_data_collection" -> LAST;
        case "incremental" -> INCREMENTAL;
        case "true" -> WITHIN;
        default -> read ? WITHIN : NO;
      };
    }
  }

  /** Reads Debezium's {@code source} block, of which a flattened event has only some fields. */
  public static SourcePosition of(
      JsonNode source, JsonNode envelope, boolean read, MessageLocation place) {
    Snapshot snapshot = Snapshot.of(source.path("snapshot").asText(""), read);
    Long captured = micros(envelope);
    Long time =
        captured != null && isMisdated(source, snapshot, captured) ? captured : micros(source);
    return new SourcePosition(
        time,
        captured,
        LogPositions.of(source, time, place),
        LogPositions.server(source),
        snapshot);
  }

  /**
   * Whether the connector's time is the better. Older snapshots of MySQL are stamped 0. MongoDB's
   * have the time of their position, which may be long before they are read, and Oracle's a local
   * time. YugabyteDB's gRPC connector may write a negative time.
   */
  private static boolean isMisdated(JsonNode source, Snapshot snapshot, long captured) {
    long millis = source.path("ts_ms").asLong(Long.MAX_VALUE);
    return snapshot == Snapshot.NO
        ? millis < 0 && source.path("connector").asText("").equals("yugabytedb")
        : millis == 0
            || source.has("ord")
            || (source.has("scn") && millis < captured / 1000 - LEAST_ZONE_OFFSET_MILLIS);
  }

  private static @Nullable Long micros(JsonNode block) {
    for (Map.Entry<String, TimeUnit> field : TIME_FIELDS) {
      JsonNode value = block.get(field.getKey());
      if (value != null && !value.isNull()) {
        long micros = field.getValue().toMicros(value.asLong(-1));
        if (micros < 0 || micros > Values.LAST_MICROS) {
          throw new BadMessage("its time %s, '%s', is not a time", field.getKey(), value);
        }
        return micros;
      }
    }
    return null;
  }
}
