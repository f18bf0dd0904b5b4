package dev.varve.origins;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.time.Instant;
import java.util.stream.IntStream;

/**
 * Writes the messages of one Debezium connector for one PostgreSQL table. Times are days of March
 * 2024.
 */
record Connector(String name, String database, String schema, String table) {
  static final Connector NORTH = of("north");
  static final Connector SOUTH = of("south");

  static Connector of(String database) {
    return new Connector(database, database, "public", "orders");
  }

  Connector forTable(String other) {
    return new Connector(name, database, schema, other);
  }

  String insert(int day, int id, String value) {
    return event("c", day, 0, day, "false", id, value);
  }

  String delete(int day, int id) {
    return event("d", day, 0, day, "false", id, "");
  }

  String truncate(int day) {
    return "{\"op\":\"t\",\"source\":%s}".formatted(source(day, 0, day, "false"));
  }

  /** A whole snapshot of at least two keys, whose rows all have one value. */
  String snapshot(int day, String value, int... ids) {
    return IntStream.range(0, ids.length)
        .mapToObj(
            i ->
                event(
                    "r",
                    day,
                    0,
                    day,
                    i == 0 ? "first" : i == ids.length - 1 ? "last" : "true",
                    ids[i],
                    value))
        .collect(joining("\n"));
  }

  String event(String op, int day, int seconds, long lsn, String snapshot, int id, String value) {
    String row = "{\"id\":%d,\"v\":\"%s\"}".formatted(id, value);
    return "{\"before\":%s,\"after\":%s,\"op\":\"%s\",\"source\":%s}"
        .formatted(
            op.equals("d") ? row : "null",
            op.equals("d") ? "null" : row,
            op,
            source(day, seconds, lsn, snapshot));
  }

  static long millis(int day) {
    return Instant.parse("2024-03-01T00:00:00Z").plus(Duration.ofDays(day - 1)).toEpochMilli();
  }

  private String source(int day, int seconds, long lsn, String snapshot) {
    return ("{'connector':'postgresql','name':'%s','db':'%s','schema':'%s','table':'%s','ts_ms':%d,"
            + "'lsn':%d,'snapshot':'%s'}")
        .formatted(name, database, schema, table, millis(day) + 1000L * seconds, lsn, snapshot)
        .replace('\'', '"');
  }
}
