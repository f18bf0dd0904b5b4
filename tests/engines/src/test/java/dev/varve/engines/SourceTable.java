package dev.varve.engines;

import static dev.varve.engines.Rows.concat;
import static dev.varve.engines.Rows.row;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A source table that writes DMS's files, a day apart, and remembers what the lake must then hold.
 * Values are given as Spark must return them. The first column is the key, id.
 */
final class SourceTable {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS").withZone(ZoneOffset.UTC);
  private static final DateTimeFormatter FILE_NAME =
      DateTimeFormatter.ofPattern("uuuuMMdd-HHmmssSSS'.parquet'").withZone(ZoneOffset.UTC);

  private record State(List<Object> values, Instant since) {}

  private record Ended(State state, Instant until, String cause) {}

  private final TestLake lake;
  private final String name;
  private final Map<String, String> types = new LinkedHashMap<>();
  private final Map<Object, State> live = new HashMap<>();
  private final List<Ended> ended = new ArrayList<>();
  private final List<State> received = new ArrayList<>();
  private Instant now = Instant.parse("2024-03-01T12:00:00.000001Z");

  /** Takes each column as its name, a space, and its DuckDB type. */
  SourceTable(TestLake lake, String name, String... columns) {
    this.lake = lake;
    this.name = name;
    for (String column : columns) {
      String[] nameAndType = column.split(" ", 2);
      types.put(nameAndType[0], nameAndType[1]);
    }
  }

  String name() {
    return name;
  }

  List<String> columns() {
    return List.copyOf(types.keySet());
  }

  void load(List<List<Object>> rows) throws IOException, SQLException {
    write("LOAD00000001.parquet", rows.stream().map(values -> upsert("I", values)).toList());
  }

  /** Writes one change file. It names a key once at most, and its updates must alter their rows. */
  void change(List<List<Object>> upserts, List<?> deletedKeys) throws IOException, SQLException {
    now = now.plus(Duration.ofDays(1));
    List<List<Object>> lines = new ArrayList<>();
    upserts.forEach(
        values -> lines.add(upsert(live.containsKey(values.get(0)) ? "U" : "I", values)));
    deletedKeys.forEach(key -> lines.add(delete(key)));
    write(FILE_NAME.format(now), lines);
  }

  /** Gives later files one more column, which is NULL in the rows so far. */
  void add(String column, String type) {
    types.put(column, type);
    received.forEach(state -> state.values.add(null));
  }

  /** Changes a column's type in later files; {@code convert} says what its older values become. */
  void retype(String column, String type, UnaryOperator<Object> convert) {
    types.put(column, type);
    int index = columns().indexOf(column);
    for (State state : received) {
      if (state.values.get(index) != null) {
        state.values.set(index, convert.apply(state.values.get(index)));
      }
    }
  }

  List<List<Object>> mirror() {
    return live.values().stream().map(State::values).toList();
  }

  /** The data columns, then _valid_from, _valid_to, _is_current and _ended_by. */
  List<List<Object>> history() {
    return Stream.concat(
            live.values().stream()
                .map(open -> concat(open.values, row(open.since, null, true, null))),
            ended.stream()
                .map(
                    old ->
                        concat(
                            old.state.values, row(old.state.since, old.until, false, old.cause))))
        .toList();
  }

  /** The data columns, then _changed_at. */
  List<List<Object>> changelog() {
    return received.stream().map(change -> concat(change.values, row(change.since))).toList();
  }

  private List<Object> upsert(String operation, List<Object> values) {
    State state = new State(new ArrayList<>(values), now);
    received.add(state);
    end(values.get(0), "update");
    live.put(values.get(0), state);
    return concat(row(operation, STAMP.format(now)), values);
  }

  private List<Object> delete(Object key) {
    List<Object> onlyKey = concat(row(key), Collections.nCopies(types.size() - 1, null));
    received.add(new State(onlyKey, now));
    end(key, "delete");
    return concat(row("D", STAMP.format(now)), onlyKey);
  }

  private void end(Object key, String cause) {
    State previous = live.remove(key);
    if (previous != null) {
      ended.add(new Ended(previous, now, cause));
    }
  }

  private void write(String file, List<List<Object>> lines) throws IOException, SQLException {
    Map<String, String> fields = new LinkedHashMap<>();
    fields.put("Op", "VARCHAR");
    fields.put("ts", "VARCHAR");
    fields.putAll(types);
    ParquetFiles.write(lake.sourceFile(name, file), fields, lines);
  }
}
