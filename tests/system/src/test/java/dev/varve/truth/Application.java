package dev.varve.truth;

import static java.util.Objects.requireNonNull;

import dev.varve.truth.Database.Tuple;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes random transactions. It favours a few keys, so that changes meet. */
final class Application {
  private static final int BUSY_IDS = 12;
  private static final long SPARE_ID = 99_999;
  private static final List<String> TEXTS =
      List.of(
          "Ada", "Leeds", "a,b", "a;b|c", "say \"hi\"", "two\nlines", "Åsa 名", " x ", "c:\\", "D");

  private final Database database;
  private final Chance chance;
  private final boolean updatesToNull;

  Application(Database database, Chance chance, boolean updatesToNull) {
    this.database = database;
    this.chance = chance;
    this.updatesToNull = updatesToNull;
  }

  /** Inserts rows under the lowest ids that are free. */
  void fill(int rows) {
    int left = rows;
    for (long id = 1; left > 0; id++) {
      Tuple row = newRow(id);
      if (!database.holdsKeyOf(row)) {
        database.insert(row);
        left--;
      }
    }
    database.commit();
  }

  void transact() {
    for (int statements = chance.between(1, 3); statements > 0; statements--) {
      Tuple fresh = newRow(chance.between(1, BUSY_IDS));
      List<Tuple> rows = busyRows();
      if (!database.holdsKeyOf(fresh) && (rows.size() < 2 || chance.percent(45))) {
        database.insert(fresh);
      } else if (rows.size() > 1 && chance.percent(25)) {
        database.delete(chance.among(rows));
      } else {
        Tuple row = chance.among(rows);
        database.update(List.of(row), List.of(altered(row)));
      }
    }
    database.commit();
  }

  /** Moves a row to a free key, and sometimes on to another, or gives its old key to a new row. */
  void changeKey() {
    Tuple row = chance.among(atLeastTwoRows());
    Tuple moved = move(row, freeId(row));
    if (chance.percent(30)) {
      move(moved, freeId(moved));
    } else if (chance.percent(30)) {
      database.insert(withKeyOf(row, newRow(0)));
    }
    database.commit();
  }

  void swapKeys() {
    List<Tuple> rows = new ArrayList<>(atLeastTwoRows());
    Tuple one = rows.remove(chance.between(0, rows.size() - 1));
    Tuple other = chance.among(rows);
    if (database.engine().checksKeysAfterEachStatement()) {
      database.update(List.of(one, other), List.of(withKeyOf(other, one), withKeyOf(one, other)));
    } else {
      Tuple aside = move(one, SPARE_ID);
      database.update(List.of(other), List.of(withKeyOf(one, other)));
      database.update(List.of(aside), List.of(withKeyOf(other, aside)));
    }
    database.commit();
  }

  /** {@code SET id = id + 1}, for all rows from some id on. */
  void shiftKeys() {
    atLeastTwoRows();
    List<Tuple> rows = new ArrayList<>(database.state().rows());
    rows.sort(Comparator.comparingLong(Application::id).reversed());
    long lowest = id(rows.get(Math.min(rows.size() - 1, chance.between(1, 4))));
    rows.removeIf(row -> id(row) < lowest);
    if (database.engine().checksKeysAfterEachStatement()) {
      rows.sort(Comparator.comparingLong(Application::id));
    }
    database.update(rows, rows.stream().map(row -> row.with(Column.ID, id(row) + 1)).toList());
    database.commit();
  }

  static long id(Tuple row) {
    return (Long) requireNonNull(row.get(Column.ID));
  }

  private List<Tuple> busyRows() {
    List<Tuple> rows = database.state().rows();
    List<Tuple> busy = rows.stream().filter(row -> id(row) <= 2 * BUSY_IDS).toList();
    return busy.size() < 2 ? rows : busy;
  }

  private List<Tuple> atLeastTwoRows() {
    if (database.state().rows().size() < 2) {
      fill(2);
    }
    return busyRows();
  }

  private long freeId(Tuple row) {
    long id = chance.between(1, BUSY_IDS);
    while (database.holdsKeyOf(row.with(Column.ID, id))) {
      id++;
    }
    return id;
  }

  private Tuple move(Tuple row, long id) {
    Tuple moved = (chance.percent(30) ? altered(row) : row).with(Column.ID, id);
    database.update(List.of(row), List.of(moved));
    return moved;
  }

  private Tuple withKeyOf(Tuple holder, Tuple row) {
    Tuple result = row;
    for (Column column : database.key()) {
      result = result.with(column, holder.get(column));
    }
    return result;
  }

  private Tuple newRow(long id) {
    Tuple row = new Tuple(Map.of(Column.ID, id));
    if (database.key().contains(Column.REGION)) {
      row = row.with(Column.REGION, chance.oneOf("north", "south"));
    }
    for (Column column : otherColumns()) {
      row = row.with(column, value(column, true));
    }
    return row;
  }

  private Tuple altered(Tuple row) {
    Tuple result = row;
    for (int columns = chance.between(1, 2); columns > 0; columns--) {
      Column column = chance.among(otherColumns());
      result = result.with(column, value(column, updatesToNull));
    }
    return result;
  }

  private List<Column> otherColumns() {
    return database.columns().stream().filter(column -> !database.key().contains(column)).toList();
  }

  private @Nullable Object value(Column column, boolean mayBeNull) {
    if (mayBeNull && chance.percent(15)) {
      return null;
    }
    int number = chance.between(1, 999);
    return switch (column.type()) {
      case INTEGER -> (long) number;
      case TEXT -> chance.percent(30) ? chance.among(TEXTS) : column.name() + number;
      case DECIMAL -> BigDecimal.valueOf(number * 5L - 500, 2);
      case DATE -> LocalDate.of(2020, 1, 1).plusDays(number);
      case TIMESTAMP -> LocalDateTime.of(2020, 1, 1, 0, 0).plusNanos(number * 7_654_321_987_000L);
    };
  }
}
