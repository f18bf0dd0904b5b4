package dev.varve.internal.pipeline.source.events;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.apache.commons.lang3.CharUtils;
import org.jspecify.annotations.Nullable;

/**
 * When and where in the source's log a change happened. Times are microseconds.
 *
 * @param server whose log the position is in
 */
public record SourcePosition(
    @Nullable Long time,
    @Nullable Long capturedAt,
    @Nullable String sequence,
    String server,
    Snapshot snapshot) {
  static final SourcePosition UNKNOWN = new SourcePosition(null, null, null, "", Snapshot.NO);

  private static final List<Map.Entry<String, TimeUnit>> TIME_FIELDS =
      List.of(
          Map.entry("ts_us", TimeUnit.MICROSECONDS),
          Map.entry("ts_ms", TimeUnit.MILLISECONDS),
          Map.entry("ts_usec", TimeUnit.MICROSECONDS),
          Map.entry("ts_sec", TimeUnit.SECONDS));
  private static final Pattern WALL_TIME_VERSION =
      Pattern.compile("3\\.([4-9]|\\d\\d).*|([4-9]|\\d\\d)\\..*");

  /** A row's place in a snapshot. */
  public enum Snapshot {
    NO,
    FIRST,
    WITHIN,
    LAST,
    /** Read in chunks between changes, so it never states the whole table. */
    INCREMENTAL;

    boolean isPartOfWhole() {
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
  static SourcePosition of(
      JsonNode source, JsonNode envelope, boolean read, MessageLocation place) {
    String server =
        source.path("name").asText("")
            + (source.path("server_id").asLong() == 0
                ? ""
                : "/" + source.path("server_id").asText());
    return new SourcePosition(
        micros(source),
        micros(envelope),
        sequence(source, place),
        server,
        Snapshot.of(source.path("snapshot").asText(""), read));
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

  private static @Nullable String sequence(JsonNode source, MessageLocation place) {
    JsonNode lsn = source.get("lsn");
    if (lsn != null && !lsn.isNull()) {
      return postgres(source.path("sequence").asText(""), lsn.asText());
    }
    String file = source.path("file").asText("");
    if (!file.isEmpty()) {
      return file.substring(file.lastIndexOf('.') + 1)
          + " "
          + source.path("pos").asLong()
          + " "
          + source.path("row").asLong();
    }
    if (source.hasNonNull("ord")) {
      // From 3.4 the time is the wall clock's, and its seconds are no longer those that ord counts
      // in.
      return place.topic() != null
              && WALL_TIME_VERSION.matcher(source.path("version").asText("")).matches()
          ? null
          : source.path("ts_ms").asLong() / 1000 + " " + source.path("ord").asLong();
    }
    return null;
  }

  /** The previous commit's position, then the change's. The first is missing just after a start. */
  private static String postgres(String sequence, String lsn) {
    int from = 0;
    while (from < sequence.length()
        && !isDigit(sequence, from)
        && !sequence.startsWith("null", from)) {
      from++;
    }
    int to = from;
    while (to < sequence.length() && isDigit(sequence, to)) {
      to++;
    }
    return (to > from ? sequence.substring(from, to) : lsn) + " " + lsn;
  }

  private static boolean isDigit(String text, int index) {
    return CharUtils.isAsciiNumeric(text.charAt(index));
  }
}
