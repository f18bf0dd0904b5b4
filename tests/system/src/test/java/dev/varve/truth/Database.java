package dev.varve.truth;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One table in plain maps, with a log that holds every state that it has had. */
final class Database {
  /** A row. It has no entry for NULL. */
  record Tuple(Map<Column, Object> values) {
    @Nullable Object get(Column column) {
      return values.get(column);
    }

    Tuple with(Column column, @Nullable Object value) {
      Map<Column, Object> changed = new HashMap<>(values);
      changed.compute(column, (same, old) -> value);
      return new Tuple(changed);
    }
  }

  record State(List<Column> columns, List<Tuple> rows) {}

  /** An insert has nothing before, and a delete nothing after. */
  record Change(@Nullable Tuple before, @Nullable Tuple after, long position) {}

  /**
   * @param stamp by the database's own clock
   */
  record Commit(Instant stamp, List<Change> changes, State after) {}

  private final Engine engine;
  private final Timeline timeline;
  private final List<Column> key;
  private final Map<List<Object>, Tuple> rows = new LinkedHashMap<>();
  private final List<Change> uncommitted = new ArrayList<>();
  private final List<Commit> log = new ArrayList<>();
  private List<Column> columns;
  private Duration clockError = Duration.ZERO;

  /** It starts a few changes before its hexadecimal form gains a digit. */
  private long position = 0xFFF - 200;

  Database(Engine engine, Timeline timeline, List<Column> key, List<Column> columns) {
    this.engine = engine;
    this.timeline = timeline;
    this.key = key;
    this.columns = columns;
  }

  Engine engine() {
    return engine;
  }

  List<Column> key() {
    return key;
  }

  List<Column> columns() {
    return columns;
  }

  List<Commit> log() {
    return log;
  }

  /** Includes what the open transaction has done. */
  State state() {
    return new State(columns, List.copyOf(rows.values()));
  }

  boolean holdsKeyOf(Tuple row) {
    return rows.containsKey(keyOf(row));
  }

  List<Object> keyOf(Tuple row) {
    return key.stream().map(column -> requireNonNull(row.get(column))).toList();
  }

  /** By its own clock. */
  Instant now() {
    return timeline.now().plus(clockError);
  }

  void shiftClock(Duration by) {
    clockError = clockError.plus(by);
    timeline.note("the database's clock is off by " + clockError);
  }

  void insert(Tuple row) {
    put(row);
    record(null, row);
  }

  void delete(Tuple row) {
    rows.remove(keyOf(row));
    record(row, null);
  }

  /** One statement, which turns each row of the first list into its like in the second. */
  void update(List<Tuple> before, List<Tuple> after) {
    boolean keysChange = !keyOf(before.get(0)).equals(keyOf(after.get(0)));
    if (keysChange && engine.logsKeyChangeAsDeleteAndInsert()) {
      before.forEach(this::delete);
      after.forEach(this::insert);
      return;
    }
    before.forEach(row -> rows.remove(keyOf(row)));
    after.forEach(this::put);
    for (int i = 0; i < before.size(); i++) {
      record(before.get(i), after.get(i));
    }
  }

  void commit() {
    Instant stamp = now().truncatedTo(engine.commitPrecision());
    log.add(new Commit(stamp, List.copyOf(uncommitted), state()));
    timeline.note("COMMIT of " + uncommitted.size() + " changes, stamped " + stamp);
    uncommitted.clear();
  }

  void truncate() {
    timeline.note("TRUNCATE");
    rows.clear();
    commit();
  }

  void addColumn(Column column) {
    timeline.note("ADD COLUMN " + column.name());
    List<Column> more = new ArrayList<>(columns);
    more.add(column);
    columns = List.copyOf(more);
    commit();
  }

  void dropColumn(Column column) {
    timeline.note("DROP COLUMN " + column.name());
    columns = columns.stream().filter(other -> !other.equals(column)).toList();
    rows.replaceAll((same, row) -> row.with(column, null));
    commit();
  }

  private void put(Tuple row) {
    if (rows.put(keyOf(row), row) != null) {
      throw new IllegalStateException("Two rows have the key " + keyOf(row));
    }
  }

  private void record(@Nullable Tuple before, @Nullable Tuple after) {
    position += 23;
    uncommitted.add(new Change(before, after, position));
  }
}
